package ports

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// The kubelet looks a probe's port name up in the probe's own container only.
var unresolvedProbePort = rule.Rule{
	ID: "unresolved-probe-port",
	Run: func(p *rule.Pass) {
		viewOf(p).eachProbe(func(pod *pod, own *portList, probe kube.Probe) {
			name := probe.Port().Name()
			// A gRPC probe takes no name, not even one that the container has.
			if port, ok := own.named(name, anyProtocol); ok && isGRPC(probe) {
				p.Report(match{id: kube.PortID{Number: port.Number()}, confidence: proven}.conclude(rule.Finding{
					At:      probe.Port().Value,
					RestsOn: rule.Absence, // an overlay may give the name another number
					Message: fmt.Sprintf("a gRPC probe takes only a number, so the API server refuses the name %q", name),
					Remedy:  "write the port's number",
				}))
			}
			if !own.lacks(name, anyProtocol) || pod.ports.opaque {
				return
			}
			m, ok := matchProbe(pod, own, probe)
			if !ok {
				return
			}
			if isGRPC(probe) {
				m.id.Name = ""
			}
			f := m.conclude(rule.Finding{
				At:      probe.Port().Value,
				RestsOn: rule.AllPods,
				Message: fmt.Sprintf("container %s has no port named %q, so the kubelet cannot run its %s", probe.Container.Name(), name, probe.Key()),
				Remedy:  "declare the port in this container, or write its number",
			})
			if f.Fix != nil && probe.Key() == "livenessProbe" {
				f.Remedy += ", which switches on a probe that the kubelet ignores now"
			}
			p.Report(f)
		})
	},
}

// eachProbe visits every probe, with its pod and the ports of its own container.
func (v *view) eachProbe(visit func(pod *pod, own *portList, probe kube.Probe)) {
	for _, w := range v.Workloads() {
		var p *pod
		for _, c := range w.Running() {
			probes := c.Probes()
			if len(probes) == 0 {
				continue
			}
			if p == nil {
				p = v.pod(w)
			}
			own := portsOf(c)
			for _, probe := range probes {
				visit(p, own, probe)
			}
		}
	}
}

func isGRPC(probe kube.Probe) bool { return probe.Handler().Key() == "grpc" }

// matchProbe returns false for a probe that dials something else than its container,
// unless the name is plainly another container's.
func matchProbe(pod *pod, own *portList, probe kube.Probe) (match, bool) {
	name := probe.Port().Name()
	if port, ok := pod.ports.named(name, anyProtocol); ok {
		return match{id: kube.PortID{Number: port.Number()}, because: fmt.Sprintf("container %s has it, as %d", port.Container.Name(), port.Number())}, true
	}
	if !probe.Direct() {
		return match{}, false
	}
	stale := pod.resolve(name, kube.TCP)
	_, isOwn := own.numbered(stale.port.Number(), anyProtocol)
	if stale.confidence < likely && (stale.because == "" || stale.port.Exists() && !isOwn) {
		stale = guess(kube.PortID{Name: name, Protocol: kube.TCP}, own.all, nil)
	}
	if stale.id = own.id(stale.port, anyProtocol); stale.confidence < likely {
		return stale.match, true
	}
	switch {
	case !isOwn:
		return stale.doubt("that is in container " + stale.port.Container.Name()), true
	case pod.ports.variableName:
		return stale.doubt("another container may have the name, from a variable"), true
	}
	stale.confidence = proven // the probe and a Service use one name, which is the tie
	return stale.match, true
}
