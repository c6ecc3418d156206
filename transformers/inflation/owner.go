package inflation

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/subst"
)

// An owner is who wrote a $$ or ${. Helm's labels do not tell, since people put
// Flux's variables into a chart's values and edit inflated charts.
type owner int

const (
	unknown owner = iota
	chart         // it must reach the cluster as it is
	user          // it is meant for Flux
)

// owners decides whose the $ text of one view's objects is.
type owners struct {
	*substitution
	pass      *rule.Pass
	fluxFills map[string]bool // the variables that stand somewhere that only Flux could fill them
	pods      podVariables
}

func newOwners(p *rule.Pass, s *substitution, texts map[*manifest.Object][]text) *owners {
	w := &owners{substitution: s, pass: p, fluxFills: map[string]bool{}, pods: podVariables{index: p.Index}}
	for _, name := range s.elsewhere {
		w.fluxFills[name] = true
	}
	for _, all := range texts {
		for _, t := range all {
			if !onlyFluxFills(t) {
				continue
			}
			for _, h := range subst.References(t.value) {
				if h.Kind == subst.Variable && subst.ValidName(h.Names[0]) {
					w.fluxFills[h.Names[0]] = true
				}
			}
		}
	}
	return w
}

// in returns the function that decides for the texts of one object.
func (w *owners) in(o *manifest.Object, texts []text) func(text, subst.Hazard) owner {
	marked := o.Annotation(subst.MarkKey) != ""
	listed := w.listed && !isFluxObject(o)
	if o.IsCRD() && !marked { // the rules on CRDs would have opted it out, had it not shown them a variable
		listed = listed && holds(texts, func(_ text, h subst.Hazard) bool { return h.Kind == subst.Variable && w.variables[h.Names[0]] })
	}
	// $$ goes by the whole object, so that one mark can say that all of them are doubled.
	dollars := unknown
	switch {
	case isFluxObject(o), marked && !w.allListed():
		dollars = user
	case w.live:
	case w.listed:
		dollars = chart
	case holds(texts, func(_ text, h subst.Hazard) bool { return h.Kind == subst.EscapedVariable }):
	case holds(texts, func(t text, h subst.Hazard) bool {
		return isDollars(h) && t.isCode() || !isDollars(h) && w.ofReference(t, h, false) == chart
	}):
		dollars = chart
	}
	return func(t text, h subst.Hazard) owner {
		switch {
		case !isDollars(h):
			return w.ofReference(t, h, listed)
		case w.live && (h.Kind == subst.EscapedVariable || !kube.FromChart(o) || !t.isCode()):
			return user
		}
		return dollars
	}
}

// ofReference decides for a ${.
func (w *owners) ofReference(t text, h subst.Hazard, listed bool) owner {
	if h.Kind == subst.Malformed || !subst.ValidName(h.Names[0]) {
		return chart
	}
	o, name := t.at.Object(), h.Names[0]
	hasValue := func(name string) bool { return w.variables[name] }
	switch {
	case hasValue(name), w.fluxFills[name], !w.allListed() && slices.ContainsFunc(h.Names, hasValue), w.fromOverlay(t, name):
		return user
	case listed && w.allListed():
		return chart
	}
	shown := !isFluxObject(o) && (t.isCode() || t.assigns(name) || w.pods.define(o, name))
	switch works := w.unseen || w.live && !h.Fatal; {
	case works && w.live && (!shown || !kube.FromChart(o)), isFluxObject(o) && (!h.Fatal || !w.complete()):
		return user
	case !works && (shown || listed):
		return chart
	}
	return unknown
}

// fromOverlay reports whether a patch has put the variable into the text.
func (w *owners) fromOverlay(t text, name string) bool {
	delivery := w.pass.Unit.Delivery
	if !delivery.Repository || t.isKey {
		return false
	}
	written := delivery.Written(t.at)
	return written.Object() != nil && written.Str() != t.value && !strings.Contains(written.Str(), name)
}
