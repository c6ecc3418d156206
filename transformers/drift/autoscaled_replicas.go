package drift

import (
	"cmp"
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Without the field a workload starts with one pod, and client-side apply scales a live one down to that once.
// So the fix is only a suggestion.
var autoscaledReplicas = rule.Rule{ID: "autoscaled-replicas", Run: func(p *rule.Pass) {
	for _, scaler := range []struct {
		kind        kube.Kind
		least, most string
	}{
		{kube.Kind{Group: "autoscaling", Name: "HorizontalPodAutoscaler"}, "minReplicas", "maxReplicas"},
		{kube.Kind{Group: "keda.sh", Name: "ScaledObject"}, "minReplicaCount", "maxReplicaCount"},
	} {
		for _, o := range p.OfKind(scaler.kind) {
			spec, ref := o.Get("spec"), o.Get("spec", "scaleTargetRef")
			kind := kube.Kind{
				Group: manifest.Ref{APIVersion: cmp.Or(ref.Get("apiVersion").Str(), "apps/v1")}.Group(),
				Name:  cmp.Or(ref.Get("kind").Str(), kube.DeploymentKind.Name),
			}
			target := p.Find(kind, o.Namespace, ref.Get("name").Str())
			if target == nil {
				continue
			}
			replicas := target.Get("spec", "replicas")
			constant := replicas.Str() == cmp.Or(spec.Get(scaler.least).Str(), "1") && replicas.Str() == spec.Get(scaler.most).Str()
			if replicas.Type() != manifest.Int || replicas.Equal(0) || constant || p.UnitOf(target).Delivery.Comparison.MayIgnore(replicas) { // 0 switches it off
				continue
			}
			p.Report(rule.Finding{
				Severity: rule.Warning, At: replicas, Evidence: []*manifest.Object{o},
				Message: fmt.Sprintf("%s scales this workload, and each apply sets it back to %s", o, replicas.Str()),
				Remedy:  "remove replicas", Fix: []manifest.Edit{replicas.Delete()}, Suggestion: true,
			})
		}
	}
}}
