package ports

import (
	"fmt"
	"slices"
	"sync"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A name that no selected pod declares leaves the Service port without endpoints.
var unresolvedTargetPort = rule.Rule{
	ID: "unresolved-target-port",
	Run: func(p *rule.Pass) {
		viewOf(p).eachBacked(func(b backed) {
			for _, port := range b.ports.all {
				if port.Has("targetPort") && !port.Get("protocol").Unknown() && b.pods.ports.lacks(port.Target().Name(), port.Protocol()) {
					b.reportStale(p, port)
				}
			}
		})
	},
}

// backed is a Service with the pods that it selects.
type backed struct {
	*service
	pods *podSet

	// mentions are those of the first pod.
	mentions func() *container.Mentions

	// works reports whether some port leads to the first pod.
	works func() bool
}

// eachBacked visits the Services that select pods in the input.
func (v *view) eachBacked(visit func(backed)) {
	for _, selection := range v.ServiceSelections() {
		pods, services := v.podSet(selection), v.ServicesWith(selection)
		if len(pods.pods) == 0 || hasVariableSelector(services[0]) {
			continue
		}
		mentions := sync.OnceValue(func() *container.Mentions { return v.reader.PodMentions(pods.pods[0].Workload) })
		for _, s := range services {
			s := v.service(s)
			visit(backed{s, pods, mentions, sync.OnceValue(func() bool {
				return slices.ContainsFunc(s.ports.all, func(p kube.ServicePort) bool { return pods.pods[0].reach(p) != 0 })
			})})
		}
	}
}

func (b backed) reportStale(p *rule.Pass, port kube.ServicePort) {
	name := port.Target().Name()
	f := rule.Finding{
		At:      port.Target().Value,
		RestsOn: rule.AllPods,
		Message: fmt.Sprintf("no selected pod has a %s port named %q, so port %d has no endpoints", port.Protocol(), name, port.Number()),
		Remedy:  fmt.Sprintf("add that name to a port of %s, or correct targetPort, or remove this Service port", b.pods.pods[0]),
	}
	stale := b.pods.resolve(name, port.Protocol())
	if stale.confidence == likely && stale.from.Exists() && stale.from.Service.Object == port.Service.Object && stale.from.Number() == port.Number() {
		stale.because = likeness(port, stale.port) // the finding is on that very port
	}
	m := stale.weighed()
	switch other, mismatch := b.pods.ports.named(name, anyProtocol); {
	case stale.confidence == likely && b.External():
		m = stale.doubt("the repair would expose it outside the cluster")
	case stale.confidence == likely:
	case mismatch:
		p.ReportSelected(b.pods.pods[0].Object, b.protocolMismatch(f, port, other))
		return
	case b.Headless() && b.works():
		return // clients dial the pods directly, whatever the other ports target
	case m.because == "" && b.pods.ports.lacksNumber(port.Number(), anyProtocol) && b.mentions().Has(port.Number()):
		m.id, m.because = kube.PortID{Number: port.Number()}, fmt.Sprintf("the pod or its config mentions port %d", port.Number())
	}
	p.ReportSelected(b.pods.pods[0].Object, m.conclude(f))
}

// protocolMismatch completes the finding on a name that the pod has for another protocol.
func (b backed) protocolMismatch(f rule.Finding, port kube.ServicePort, declared kube.ContainerPort) rule.Finding {
	m := match{because: fmt.Sprintf("the pod declares %s as %s", kube.Describe(declared), declared.Protocol()), evidence: b.pods.evidence()}
	if _, both := b.ports.numbered(port.Number(), declared.Protocol()); both || port.Protocol() != kube.TCP {
		m.id.Number = declared.Number() // a number needs no declaration
		m.requires = b.pods.requires(m.id, declared.Protocol())
		return m.conclude(f)
	}
	return suggestProtocol(m.conclude(f), port, declared)
}

func suggestProtocol(f rule.Finding, port kube.ServicePort, declared kube.ContainerPort) rule.Finding {
	protocol := declared.Protocol()
	f.Remedy, f.Suggestion = "set the Service port's protocol to "+protocol, true
	f.Fix = []manifest.Edit{port.Get("protocol").Set(protocol), declared.Get("protocol").Require()}
	return f
}
