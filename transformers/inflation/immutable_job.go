package inflation

import (
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// Unlike a hook, such a Job may be meant to run only once, so recreating it is for the user to ask.
func immutableJob(a applier) rule.Rule {
	return rule.Rule{
		ID: "immutable-job", Hint: true,
		Run: func(p *rule.Pass) {
			for _, o := range p.OfKind(kube.Kind{Group: "batch", Name: "Job"}) {
				if kube.IsHook(o) || o.Name == "" || p.Unit.Delivery.Force {
					continue
				}
				f := rule.Finding{
					Severity: rule.Info, At: o.Get("spec", "template"), Suggestion: true,
					Message: "a Job's pod is immutable, so " + a.String() + " will fail on an upgrade that changes it",
				}
				switch {
				case a == flux && !hasPolicy(o, kube.FluxForceKey) && !hasPolicy(o, kube.FluxApplyKey):
					f = withAnnotation(f, kube.FluxForceKey, "enabled")
				case a == argoCD && !hasSyncOption(o, "Force") && !hasSyncOption(o, "Replace"):
					f = withSyncOption(f, "Force=true,Replace=true")
				default:
					continue
				}
				f.Remedy += ", so that the Job is recreated and runs again"
				p.Report(f)
			}
		},
	}
}
