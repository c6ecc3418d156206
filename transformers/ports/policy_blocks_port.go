package ports

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Admitting traffic is a decision on security, so this never repairs by default.
var policyBlocksPort = rule.Rule{
	ID: "policy-blocks-port",
	Run: func(p *rule.Pass) {
		for _, w := range p.Workloads() {
			firewall := p.FirewallOf(w)
			policy := firewall.Policy
			if policy.Object == nil {
				continue
			}
			pod := viewOf(p).pod(w)
			if !pod.serves() || pod.onHostNetwork() {
				continue
			}
			for _, a := range pod.traffic().arrivals {
				if firewall.Admits(a.at, pod.names(a.at)) {
					continue
				}
				f := rule.Finding{
					Severity: rule.Warning,
					At:       policy.Get("spec", "ingress"),
					RestsOn:  rule.Absence,
					Evidence: []*manifest.Object{w.Object, a.from.Service.Object},
					Message:  fmt.Sprintf("port %s of Service %s leads to %s in %s, which no NetworkPolicy admits", kube.Describe(a.from), a.from.Service.Name, a.at, w),
					Remedy:   "add that port to the rule for its clients, or remove it from the Service",
				}
				// With more rules or more workloads, it is not plain whom to admit to what.
				if f.At.Len() == 1 && len(p.Governed(policy)) == 1 {
					f.Remedy = fmt.Sprintf("admit %s from the peers of the policy's one rule", a.at)
					f.Fix, f.Suggestion = []manifest.Edit{kube.PolicyRule{Value: f.At.Index(0)}.AddPort(kube.PortID{Number: a.at.Number, Protocol: a.at.Protocol})}, true
				}
				p.ReportMissing(w.Namespace, f)
			}
		}
	},
}
