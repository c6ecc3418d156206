package gitops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// Flux and Helm check all of a unit's objects before they apply any. A unit that fails so never brings what its CRD waits for.
var resourceBeforeCRD = rule.Rule{ID: "resource-before-crd", Repository: true, Run: func(p *rule.Pass) {
	crds := map[kube.Kind][]*manifest.Object{}
	for _, o := range p.All() {
		if o.IsCRD() {
			kind := kube.DefinedKind(o)
			crds[kind] = append(crds[kind], o)
		}
	}
	type use struct {
		unit *source.Unit
		kind kube.Kind
	}
	seen := map[use]bool{}
	for _, o := range p.All() {
		u, own := p.UnitOf(o), crds[kube.KindOf(o)]
		if len(own) == 0 || seen[use{u, kube.KindOf(o)}] || kube.IsHook(o) && u.Delivery.Applier == source.Helm || strings.HasSuffix(o.Group(), "fluxcd.io") || strings.HasPrefix(o.Group(), "fluxcd.") {
			continue // Flux's own CRDs are there before it can apply anything
		}
		seen[use{u, kube.KindOf(o)}] = true
		if slices.ContainsFunc(own, func(crd *manifest.Object) bool { return !comesAfter(p, crd, u) }) {
			continue
		}
		f := rule.Finding{
			Severity: rule.Warning, At: o.Get("kind"),
			Message: fmt.Sprintf("its CRD comes from %s, which starts only after %s has applied this", p.UnitOf(own[0]).ID.Ref, u.ID.Ref),
			Remedy:  "unless a fresh cluster gets the CRD from a script, move this to a Kustomization that depends on it",
		}
		if p.UnitOf(own[0]) == u {
			f.Message = "its CRD is among the same chart's templates, so Helm refuses the first install on a fresh cluster"
			f.Remedy = "install the CRD first, in a release or a Kustomization of its own"
		}
		if i := slices.IndexFunc(p.Units, mayBringCRDs); i >= 0 {
			f.Severity, f.Message = rule.Info, f.Message+" (not certain: "+p.Units[i].ID.Ref.String()+" was not inspected)"
		}
		p.Report(f)
	}
}}

// mayBringCRDs reports whether a unit that we could not see may install another's CRDs in advance.
func mayBringCRDs(u *source.Unit) bool {
	return len(u.Files) == 0 && u.Definition != nil && (kube.KindOf(u.Definition) == kube.FluxKustomizationKind || strings.Contains(u.ID.Name, "crd"))
}

// comesAfter reports whether a CRD cannot exist until a unit has been applied.
func comesAfter(p *rule.Pass, crd *manifest.Object, u *source.Unit) bool {
	provider, o := p.UnitOf(crd), orderOf(p)
	if provider == u { // Flux applies a Kustomization's CRDs first, and Helm those in crds/
		return u.Delivery.Applier == source.Helm && !kube.FromCRDs(crd.Template())
	}
	if o.definition[provider] == nil || o.definition[u] == nil {
		return false
	}
	_, waits := o.awaited(step{o.definition[provider], false})[step{o.definition[u], false}]
	return waits
}
