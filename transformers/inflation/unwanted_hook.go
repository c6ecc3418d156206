package inflation

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

// To Flux and kubectl a hook is an object like any other, so an uninstall Job runs at install.
func unwantedHook(a applier, hooks Hooks) rule.Rule {
	return rule.Rule{
		ID: "unwanted-hook",
		Run: func(p *rule.Pass) {
			if a == "" && len(hooks.Drop) == 0 {
				return
			}
			unwanted := slices.DeleteFunc(slices.Clone(p.All()), func(o *manifest.Object) bool { return !hooks.removes(o, a) })
			needed := stillNeeded(p, unwanted)
			for _, o := range unwanted {
				f := rule.Finding{Severity: rule.Warning, At: annotation(o, hookKey), Remedy: "remove the object", Fix: []manifest.Edit{o.Remove()}}
				when := phrase.List(slices.Compact(eventsOf(o)))
				f.Message = fmt.Sprintf("Helm does not create a %s hook at install, but %s does", when, a)
				if _, byName := hooks.unwanted(o, a); byName {
					f.Severity, f.Requested, f.Message = rule.Info, true, "hooks.drop selects this "+when+" hook"
				}
				if why := needed[o]; why != "" {
					f.Severity, f.Fix = rule.Warning, nil
					f.Message += "; it stays because " + why
					f.Remedy = "remove it yourself, or list its event in hooks.keep"
				}
				p.Report(precaution(p, f))
			}
		},
	}
}

// removes reports whether o is a hook that is wanted at none of its events.
func (h Hooks) removes(o *manifest.Object, a applier) bool {
	unwanted, _ := h.unwanted(o, a)
	return unwanted
}

// unwanted is removes, and also says whether hooks.drop has a part in that.
func (h Hooks) unwanted(o *manifest.Object, a applier) (unwanted, byName bool) {
	named := eventsOf(o)
	for _, event := range named {
		keep, drop := h.choice(event)
		step := stepOf(event)
		if keep || !drop && (step == install || step == upgrade || step == uninstall && a == argoCD) {
			return false, false
		}
		byName = byName || drop
	}
	// Argo CD passes over the hooks that it has no event for.
	return byName || len(named) > 0 && (a == flux || a == kubectl), byName
}
