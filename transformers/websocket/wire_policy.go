package websocket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// wirePolicies admits the port from the peers that may reach its nearest sibling.
// It never adds a rule, since that would mean choosing who may connect.
func (d declaredPort) wirePolicies(p *rule.Pass) {
	w := d.pod.Workload
	policies := p.PoliciesOf(w)
	if len(policies) == 0 || slices.ContainsFunc(policies, func(n kube.NetworkPolicy) bool { return n.Admits(w, d.Port, kube.TCP) }) {
		return
	}
	message := fmt.Sprintf("%s of %s, which no NetworkPolicy admits", d.statement(), w)
	for _, sibling := range d.siblings(p) {
		found := false
		for _, policy := range policies {
			rules := policy.Rules()
			if i := slices.IndexFunc(rules, func(r kube.PolicyRule) bool { return r.Admits(w, sibling, kube.TCP) }); i >= 0 {
				found = true
				fix, _ := p.ExtendPolicy(policy, w, d.id(), sibling)
				d.request(p, rules[i].Get("ports"), message, fmt.Sprintf("admit it from the same peers as port %d", sibling), fix...)
			}
		}
		if found {
			return
		}
	}
	d.warnMissing(p, w.Namespace, policies[0].Get("spec", "ingress"), message+", and the allowed peers are unknown",
		fmt.Sprintf("add an ingress rule for port %d", d.Port))
}

// siblings returns the pod's other ports, those with the most similar clients first.
func (d declaredPort) siblings(p *rule.Pass) []int {
	var websocketPorts, others []int
	for _, service := range d.services(p) {
		for _, port := range service.Ports() {
			if port.Protocol() == kube.TCP && !strings.Contains(port.Name(), "metrics") {
				others = append(others, port.Reaches(d.pod.Workload))
			}
		}
	}
	s, _ := d.pod.serverOf(d.container)
	for _, l := range s.Listeners {
		websocketPorts = append(websocketPorts, l.Port)
	}
	for _, port := range d.container.Ports().Of(kube.TCP) {
		if d.isNamedForWebsockets(port.Number()) {
			websocketPorts = append(websocketPorts, port.Number())
		} else if !strings.Contains(port.Name(), "metrics") {
			others = append(others, port.Number())
		}
	}
	return append(websocketPorts, others...)
}
