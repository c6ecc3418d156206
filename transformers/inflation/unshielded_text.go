package inflation

import (
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/subst"
)

// Flux's postBuild substitution reads the $ of a chart's scripts and dashboards as its own.
func unshieldedText(a applier, variables []string) rule.Rule {
	var withVariables sync.Map // the CRDs that must wait until the user's variables are known
	ofUnit := once(func(p *rule.Pass) *substitution { return substitutionOf(p, a, variables) })
	return rule.Rule{
		ID: "unshielded-text",
		// The rules on CRDs have dealt with all that changes a CRD's meaning. On request the prose is kept too.
		Each: func(p *rule.Pass, o *manifest.Object) {
			if !o.IsCRD() || a != flux || p.Unit.Delivery.Repository || !mayShield(o) {
				return
			}
			texts := appendTexts(nil, o.Root())
			if o.Annotation(subst.MarkKey) != "" || holds(texts, func(_ text, h subst.Hazard) bool { return h.Kind == subst.Variable }) {
				withVariables.Store(o, true)
			} else {
				(&owners{substitution: &substitution{listed: variables != nil, repair: true}, pass: p}).shield(o, texts, false)
			}
		},
		Run: func(p *rule.Pass) {
			s := ofUnit(p)
			if s == nil {
				return
			}
			texts := map[*manifest.Object][]text{}
			for _, o := range p.All() {
				if s.repair && !s.live && subst.OptedOut(o) && o.Annotation(subst.MarkKey) == subst.MarkEscaped {
					unshield(p, o, appendTexts(nil, o.Root()), "the object is now opted out of substitution, so its doubled dollar signs would stay doubled")
				}
				if _, waiting := withVariables.Load(o); o.IsCRD() && !waiting || !mayShield(o) {
					continue
				}
				if may, _ := s.reaches(o); may {
					texts[o] = appendTexts(nil, o.Root())
				}
			}
			w := newOwners(p, s, texts)
			for _, o := range p.All() {
				if all, reached := texts[o]; len(all) > 0 || reached && o.Annotation(subst.MarkKey) != "" {
					_, certain := s.reaches(o)
					w.shield(o, all, certain)
				}
			}
		},
	}
}

// isFluxObject reports whether o is a HelmRelease or the like, whose text is always written for Flux.
func isFluxObject(o *manifest.Object) bool { return strings.HasSuffix(o.Group(), ".toolkit.fluxcd.io") }

func mayShield(o *manifest.Object) bool {
	return !o.Encrypted() && (!subst.OptedOut(o) || o.Annotation(subst.MarkKey) == subst.MarkOptOut)
}

// shield protects the text that is shown to be the chart's, and suggests the same for text that may be.
func (w *owners) shield(o *manifest.Object, written []text, certain bool) {
	mark, texts := o.Annotation(subst.MarkKey), written
	if w.allListed() { // which brings an earlier shielding up to date
		texts = slices.Clone(written)
		for i, value := range unshielded(o, written) {
			texts[i].value = value
		}
	} else if mark == subst.MarkOptOut {
		return
	}
	ownerOf := w.in(o, texts)
	own := escapeTexts(texts, func(t text, h subst.Hazard) bool { return ownerOf(t, h) == chart })
	all := escapeTexts(texts, func(t text, h subst.Hazard) bool { return ownerOf(t, h) != user })
	// A doubled dollar sign is wrong unless Flux halves it. Outside a repository a later run must also know it as ours.
	mayDouble := (w.runs || len(w.fluxFills) > 0 || !canOptOut(o)) && (w.live || mark != "" || !own.dollarsLeft)
	switch {
	case !all.needed():
		if mark != "" && w.allListed() {
			unshield(w.pass, o, written, "the object no longer has $ text to protect from Flux")
		}
	case isFluxObject(o): // a release's values are the user's own text, and pass through a chart afterwards
		f := w.finding(all, certain)
		f.Remedy = "define each variable in postBuild, or write $${ where the text is not meant for Flux"
		w.pass.Report(f)
	case w.repair && own.needed() && (!own.left && canOptOut(o) || mayDouble):
		w.pass.Report(w.withShield(w.finding(own, certain), written, texts, own))
	default:
		f := w.withShield(w.finding(all, certain), written, texts, all)
		if f.Suggestion = true; !w.live && !w.listed {
			f.Remedy += ", or list your own variables in flux.variables"
		} else if w.found && !w.runs && all.left {
			f.Remedy += ", but only if an optional source of variables exists"
		} else if w.complete() && all.required {
			f.Remedy += ", or define it in postBuild"
		}
		w.pass.Report(f)
	}
}

// withShield gives a finding the edits that turn the written texts into shielded ones.
func (w *owners) withShield(f rule.Finding, written, texts []text, e escape) rule.Finding {
	o := f.At.Object()
	if !e.left && canOptOut(o) {
		values := make([]string, len(texts))
		for i, t := range texts {
			values[i] = t.value
		}
		f.Remedy, f.Fix = "opt the object out of substitution", append(rewrite(written, values), setMark(o, subst.MarkOptOut)...)
		return f
	}
	f.Remedy, f.Fix = "escape the text by doubling its dollar signs", rewrite(written, e.values)
	if !w.live || e.dollars {
		f.Fix = append(f.Fix, setMark(o, subst.MarkEscaped)...)
	}
	return f
}

// unshielded returns the values that the texts had before an earlier run shielded them.
func unshielded(o *manifest.Object, texts []text) []string {
	values, escaped := make([]string, len(texts)), o.Annotation(subst.MarkKey) == subst.MarkEscaped
	for i, t := range texts {
		if values[i] = t.value; escaped {
			values[i] = subst.Unescape(t.value)
		}
	}
	return values
}

func unshield(p *rule.Pass, o *manifest.Object, texts []text, why string) {
	p.Report(rule.Finding{
		Severity: rule.Info, At: annotation(o, subst.MarkKey), Message: why,
		Remedy: "remove chartmend's protection", Fix: append(rewrite(texts, unshielded(o, texts)), setMark(o, "")...),
	})
}

func (w *owners) finding(e escape, certain bool) rule.Finding {
	f := rule.Finding{Severity: rule.Warning, At: e.at, Message: e.effect()}
	undefined := e.required && w.found && w.complete()
	switch {
	case undefined && w.lenient:
		f.Message += ", and replaces an undefined one with nothing"
	case undefined && e.unparsable == "":
		f.Message += ", and fails on an undefined one"
	}
	if certain && e.unparsable != "" {
		f.Severity = rule.Error
	}
	return f
}

// canOptOut reports whether the annotation is free, or ours.
func canOptOut(o *manifest.Object) bool {
	return !hasPolicy(o, subst.OptOutKey) || o.Annotation(subst.MarkKey) == subst.MarkOptOut
}

// setMark returns the edits that give the object the annotations of one way of shielding, or of none.
func setMark(o *manifest.Object, mark string) []manifest.Edit {
	var edits []manifest.Edit
	if mark == subst.MarkOptOut {
		edits = append(edits, annotation(o, subst.OptOutKey).Set(subst.OptOutValue))
	} else if o.Annotation(subst.MarkKey) == subst.MarkOptOut {
		edits = append(edits, annotation(o, subst.OptOutKey).Delete())
	}
	if mark == "" {
		return append(edits, annotation(o, subst.MarkKey).Delete())
	}
	return append(edits, annotation(o, subst.MarkKey).Set(mark))
}
