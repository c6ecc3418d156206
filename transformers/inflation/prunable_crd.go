package inflation

import (
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Helm never deletes a CRD of crds/. Once a chart is inflated, little tells those from the
// others, and a chart may move one in or out. In a repository, lost-data sees the deletion coming.
func prunableCRD(a applier) rule.Rule {
	return rule.Rule{
		ID: "prunable-crd",
		Each: func(p *rule.Pass, o *manifest.Object) {
			if !o.IsCRD() || p.Unit.Delivery.Repository {
				return
			}
			f := rule.Finding{
				Severity: rule.Warning,
				At:       o.Outline().Get("metadata", "name"),
				Message:  "if the chart drops this CRD, " + a.String() + " deletes it and every object of its kind",
			}
			switch {
			case a == flux && !hasPolicy(o, kube.FluxPruneKey):
				p.Report(withAnnotation(f, kube.FluxPruneKey, "disabled"))
			case a == argoCD && !hasSyncOption(o, "Prune"):
				p.Report(withSyncOption(f, "Prune=false"))
			}
		},
	}
}
