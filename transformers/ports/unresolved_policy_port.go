package ports

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// A NetworkPolicy names the pod's port, not the Service's. A name that the pod lacks admits nothing.
var unresolvedPolicyPort = rule.Rule{
	ID: "unresolved-policy-port",
	Run: func(p *rule.Pass) {
		for _, policy := range p.NetworkPolicies() {
			// A policy for a whole namespace also serves pods that are not in the input.
			selector := kube.Selector{Value: policy.Get("spec", "podSelector")}
			if selector.Empty() || selector.Unknown() || !policy.RestrictsIngress() {
				continue
			}
			pods := viewOf(p).podSet(p.GovernedBy(policy))
			for _, r := range policy.Rules() {
				for _, ref := range refsAt(r.Get("ports").Items(), "port") {
					name, protocol := ref.Name(), kube.ProtocolOf(ref.Parent())
					if !pods.ports.lacks(name, protocol) || ref.Parent().Get("protocol").Unknown() {
						continue
					}
					p.ReportSelected(pods.pods[0].Object, matchPolicyPort(pods, name, protocol).conclude(rule.Finding{
						At:      ref.Value,
						RestsOn: rule.AllPods,
						Message: fmt.Sprintf("no selected pod has a %s port named %q, so this entry admits nothing", protocol, name),
						Remedy:  fmt.Sprintf("declare the name in %s, use a port that it has, or remove the entry", pods.pods[0]),
					}))
				}
			}
		}
	},
}

// matchPolicyPort is never more than a suggestion, since it admits traffic.
func matchPolicyPort(pods *podSet, name, protocol string) match {
	key := kube.PortID{Name: name, Protocol: protocol}
	id := pods.agreed(func(p *pod) kube.PortID {
		number := p.traffic().named[key].at.Number
		port, _ := p.ports.numbered(number, protocol)
		return kube.PortID{Name: p.ports.id(port, protocol).Name, Number: number}
	})
	if !id.IsZero() {
		because := fmt.Sprintf("Service %s has a port of that name, which leads to %s", pods.pods[0].traffic().named[key].from.Service.Name, id)
		return match{id: id, because: because, evidence: pods.evidence(), requires: pods.requires(id, protocol)}
	}
	return pods.resolve(name, protocol).match
}
