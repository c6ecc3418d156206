package inflation

import (
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// Helm deletes a hook and creates it anew. An applier updates it, which a Job does not allow.
func immutableHook(a applier, hooks Hooks) rule.Rule {
	return rule.Rule{
		ID: "immutable-hook",
		Run: func(p *rule.Pass) {
			if a != flux && a != kubectl {
				return
			}
			for _, w := range p.Workloads() {
				o := w.Object
				if !runsToCompletion(o) || len(eventsOf(o)) == 0 || hooks.removes(o, a) {
					continue
				}
				f := rule.Finding{
					Severity: rule.Warning,
					At:       annotation(o, hookKey),
					Message:  "Helm recreates this hook, but " + a.String() + " would update it, which fails because its pod is immutable",
					Remedy:   "delete the " + o.Kind + " before you apply a new version of the chart",
				}
				if a == kubectl {
					p.Report(f)
				} else if !hasPolicy(o, kube.FluxForceKey) {
					p.Report(precaution(p, withAnnotation(f, kube.FluxForceKey, "enabled")))
				}
			}
		},
	}
}
