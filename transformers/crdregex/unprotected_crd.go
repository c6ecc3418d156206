package crdregex

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/subst"
)

// Prose, defaults and enums have no other spelling, so their CRD must skip substitution.
func unprotectedCRD(flux Flux, variables *variables) rule.Rule {
	requested := protectedOnRequest(flux)
	return rule.Rule{
		ID:           "unprotected-crd",
		Substitution: true,
		Each: eachCRD(variables, func(p *rule.Pass, o *manifest.Object, c *crd) {
			if !c.mayBeSubstituted() || requested(o) || o.Annotation(subst.MarkKey) == subst.MarkEscaped {
				return
			}
			if subst.OptedOut(o) {
				// An earlier run may have added the annotation, but nothing tells ours from the user's.
				c.warnOfSkippedVariables(p, "let the CRD be substituted again", optIn(o))
				return
			}
			hazards := c.hazards(roleSetting, roleDescription, roleData, rolePattern, roleCEL)
			if len(hazards) == 0 {
				return
			}
			reason := c.whyNoOptOut(o)
			if reason == "" {
				annotate(p, o, hazards, c.mayBeSkipped())
				return
			}
			for _, h := range hazards {
				p.Report(suggesting(rule.Finding{
					Severity: rule.Warning,
					At:       h.at,
					Message:  fmt.Sprintf("%s; the CRD cannot opt out, as %s", h.effect(), reason),
					Remedy:   h.manualRemedy() + h.unlessIntended(),
				}, c.escaped(h)))
			}
		}),
	}
}

func annotate(p *rule.Pass, o *manifest.Object, hazards []hazard, suggestion bool) {
	worst := hazards[max(0, slices.IndexFunc(hazards, func(h hazard) bool { return h.Fatal }))]
	message := worst.effect()
	if len(hazards) > 1 {
		message += fmt.Sprintf(" (one of %d texts at risk)", len(hazards))
	}
	p.Report(rule.Finding{
		Severity:   rule.Warning,
		At:         worst.at,
		Message:    message,
		Remedy:     optOutRemedy + worst.unlessIntended(),
		Fix:        optOut(o),
		Suggestion: suggestion,
	})
}

// whyNoOptOut says why the CRD must not be opted out, or returns "".
func (c *crd) whyNoOptOut(o *manifest.Object) string {
	if value := cmp.Or(o.Annotation(subst.OptOutKey), o.Label(subst.OptOutKey)); value != "" {
		return fmt.Sprintf("it sets %s to %q", subst.OptOutKey, value)
	}
	if h, ok := c.intended(); ok {
		return fmt.Sprintf("its %s field uses %s", cmp.Or(h.at.Key(), h.at.Parent().Key()), h.construct())
	}
	return ""
}

func (h hazard) manualRemedy() string {
	switch h.Kind {
	case subst.Backslash, subst.QuotedBackslash:
		return "use Flux 2.3 or later, or opt the CRD out and set its values with patches"
	case subst.Dollars, subst.EscapedVariable:
		return "list your variables in flux.variables and pass --for flux, which escapes the rest"
	}
	return "write $${ instead of ${"
}

// escaped returns the hazard's text with $${ for each unintended ${, or "" if that is no remedy.
func (c *crd) escaped(h hazard) string {
	if isKey := h.at.Str() != h.value; isKey || h.Kind != subst.Variable && h.Kind != subst.Malformed {
		return ""
	}
	return subst.Escape(h.value, func(h subst.Hazard) bool {
		return h.Kind == subst.Malformed || h.Kind == subst.Variable && !c.intent.Covers(h)
	})
}

// protectedOnRequest returns a test for the objects that flux.protect selects.
func protectedOnRequest(flux Flux) func(*manifest.Object) bool {
	var targets []kube.Target
	for _, selector := range flux.Protect {
		if target, err := kube.NewTarget(selector); err == nil { // unprotected-object reports the error
			targets = append(targets, target)
		}
	}
	return func(o *manifest.Object) bool {
		return slices.ContainsFunc(targets, func(t kube.Target) bool { return t.Matches(o) })
	}
}
