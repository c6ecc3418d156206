package ports

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// A numeric target need not be declared. It is suspect only if the pod never mentions
// the number, while its probes dial a port to which no Service leads.
var deadTargetPort = rule.Rule{
	ID: "dead-target-port",
	Run: func(p *rule.Pass) {
		viewOf(p).eachBacked(func(b backed) {
			pod := b.pods.pods[0]
			if b.pods.workloads > 1 || b.Headless() || b.unknown || pod.onHostNetwork() {
				return
			}
			dead := slices.DeleteFunc(slices.Clone(b.ports.all), func(port kube.ServicePort) bool {
				number := port.Target().Number()
				return port.Protocol() != kube.TCP || !pod.ports.lacksNumber(number, anyProtocol) ||
					slices.Contains(pod.probedNumbers(), number) || b.mentions().Has(number) || b.mentions().Hidden() != ""
			})
			if len(dead) != 1 {
				return
			}
			live, ok := pod.unservedPort()
			if !ok {
				return
			}
			port := dead[0]
			p.ReportSelected(pod.Object, match{
				id:       pod.ports.id(live, kube.TCP),
				because:  fmt.Sprintf("its probes dial %s, to which no Service leads", kube.Describe(live)),
				evidence: b.pods.evidence(),
			}.conclude(rule.Finding{
				At:      port.Get("targetPort"),
				RestsOn: rule.AllPods,
				Message: fmt.Sprintf("port %d leads to %d, which %s neither declares nor mentions", port.Number(), port.Target().Number(), pod),
			}))
		})
	},
}

// unservedPort returns the declared port that the probes dial and no Service leads to, if there is just one.
func (p *pod) unservedPort() (kube.ContainerPort, bool) {
	var found []kube.ContainerPort
	for _, number := range p.probedNumbers() {
		port, declared := p.ports.numbered(number, kube.TCP)
		if declared && !isForOperators(port.Name()) && !p.traffic().reached[kube.Socket{Number: number, Protocol: kube.TCP}] {
			found = append(found, port)
		}
	}
	if len(found) != 1 {
		return kube.ContainerPort{}, false
	}
	return found[0], true
}
