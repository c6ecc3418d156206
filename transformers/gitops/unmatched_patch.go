package gitops

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/suggest"
)

// kustomize passes over a patch whose target matches nothing, and says nothing.
var unmatchedPatch = rule.Rule{ID: "unmatched-patch", Repository: true, Run: func(p *rule.Pass) {
	for _, u := range p.Units {
		if u.IdlePatches == nil {
			continue
		}
		for _, patch := range u.IdlePatches() {
			target, _ := kube.NewTarget(patch.Target)
			p.Report(rule.Finding{
				Severity: rule.Warning, Unit: u, Location: patch.Location,
				Message: fmt.Sprintf("the patch does nothing: its target %s matches no object", target),
				Remedy:  likelyTarget(u, patch.Target),
			})
		}
	}
}}

func likelyTarget(u *source.Unit, wanted types.Selector) string {
	var names, kinds []string
	for _, o := range u.Objects() {
		sameKind, sameName := wanted.Kind == "" || o.Kind == wanted.Kind, wanted.Name == "" || o.Name == wanted.Name
		switch {
		case sameKind && sameName && kube.FromCRDs(o.Template()) && u.Delivery.Applier == source.Helm:
			return "post-renderers never see a chart's crds/ folder, so apply that CRD through a Kustomization"
		case sameKind && sameName && kube.IsHook(o) && u.Delivery.Applier == source.Helm:
			return "this release's post-renderers do not get hooks, so change the hook through the chart's values"
		case sameKind && sameName && wanted.Version != "" && path.Base(o.APIVersion) != wanted.Version:
			return "leave out the target's version, since the object is in " + o.APIVersion
		case sameKind && sameName && wanted.Namespace != "":
			return "leave out the target's namespace, which the object does not have when the patch runs"
		case sameKind && !sameName:
			names = append(names, o.Name)
		case !sameKind && o.Name == wanted.Name && o.Get("spec").Has("template"): // as when a Deployment has become a StatefulSet
			kinds = append(kinds, o.Kind)
		}
	}
	name, _ := suggest.Closest(wanted.Name, names)
	if len(names) == 1 {
		name = cmp.Or(name, names[0])
	}
	switch {
	case len(slices.Compact(kinds)) == 1 && name == "":
		return "set its kind to " + kinds[0] + ", or remove the patch"
	case name != "":
		return "set its name to " + name + ", or remove the patch"
	}
	return "correct the target, or remove the patch"
}
