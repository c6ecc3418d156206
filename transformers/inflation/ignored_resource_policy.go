package inflation

import (
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Helm keeps such an object at an uninstall, and also when an upgrade drops it. Argo CD
// reads the annotation only for the first, and kubectl deletes nothing unasked.
func ignoredResourcePolicy(a applier) rule.Rule {
	return rule.Rule{
		ID: "ignored-resource-policy",
		Each: func(p *rule.Pass, o *manifest.Object) {
			if a != flux && a != argoCD || !isKept(o) {
				return
			}
			f := rule.Finding{
				Severity: rule.Warning,
				At:       annotation(o, kube.ResourcePolicyKey),
				Message:  "Helm never deletes this object, but " + a.String() + " would prune it once the chart drops it",
			}
			switch {
			case a == flux && !hasPolicy(o, kube.FluxPruneKey):
				p.Report(precaution(p, withAnnotation(f, kube.FluxPruneKey, "disabled")))
			case a == argoCD && !hasSyncOption(o, "Prune") && (p.Unit.Delivery.Prune || !p.Unit.Delivery.Repository):
				p.Report(precaution(p, withSyncOption(f, "Prune=false")))
			}
		},
	}
}

func isKept(o *manifest.Object) bool {
	return strings.EqualFold(strings.TrimSpace(o.Annotation(kube.ResourcePolicyKey)), "keep")
}
