package websocket

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

func (d declaredPort) wireProbes(p *rule.Pass) {
	for _, probe := range d.container.Probes() {
		if !isCheckable(probe) {
			continue
		}
		if !d.moves(probe) {
			d.warnOfUnknownPort(p, probe)
			continue
		}
		right := d.forProbe(probe)
		d.request(p, probe.Handler(), fmt.Sprintf("%s, but %s", spellProbe(probe), d.statement()), right.probeRemedy(probe), right.probeEdits(probe)...)
	}
}

// forProbe returns the listener with the probe's own scheme, unless the right one is known.
func (d declaredPort) forProbe(probe kube.Probe) listener {
	if !d.schemeKnown {
		d.TLS = probe.Scheme() == "HTTPS"
	}
	return d.listener
}

// moves reports whether the probe belongs on the declared port. One on a port of
// its own, such as a health port, contradicts nothing and stays.
func (d declaredPort) moves(probe kube.Probe) bool {
	port := probe.Number()
	_, listens := d.pod.listenerOn(port)
	s, known := d.pod.serverOf(d.container)
	switch {
	case d.entry.Probes == ProbesNone:
		return false
	case port == d.Port:
		return true
	case d.all.has(d.container, port):
		return false
	case d.entry.Probes == ProbesAll:
		return true
	case listens || d.pod.usedByOther(d.container, port):
		return false
	case known && !s.NoOtherPorts && d.pod.mentions(d.container, port): // such as the monitoring port of NATS
		return false
	}
	return port == 0 || d.isNamedForWebsockets(port) || d.schemeKnown && !d.TLS && probe.Scheme() == "HTTPS"
}

// warnOfUnknownPort warns of a probe on a port that nothing else speaks of. It may be an
// undeclared health port, and moving it could then stop a working pod.
func (d declaredPort) warnOfUnknownPort(p *rule.Pass, probe kube.Probe) {
	port, w := probe.Number(), d.pod.Workload
	_, listed := w.Ports().Numbered(port)
	s, _ := d.pod.serverOf(d.container)
	known := s.NoOtherPorts || s.Serves(probe.Handler().Get("path").Str()) // probe-tls-mismatch can tell
	if d.entry.Probes == ProbesNone || listed || known || d.all.has(d.container, port) || len(portsTo(p.ServicesOf(w), w, port)) > 0 ||
		slices.ContainsFunc(w.Running(), func(c kube.Container) bool { return d.pod.mentions(c, port) }) {
		return
	}
	p.Report(rule.Finding{
		Severity:   rule.Warning,
		At:         probe.Handler(),
		Message:    fmt.Sprintf("%s, which nothing else in the pod names, while %s", spellProbe(probe), d.statement()),
		Remedy:     d.forProbe(probe).probeRemedy(probe) + ", as probes: all in the entry would; if the probe is right, add probes: none",
		Fix:        d.forProbe(probe).probeEdits(probe),
		Suggestion: true,
		RestsOn:    rule.AllPods,
	})
}

// isNamedForWebsockets reports whether the container has another port for websockets, by its
// name. That proves nothing by default, but the user has said which port is real.
func (d declaredPort) isNamedForWebsockets(port int) bool {
	declared, _ := d.container.Ports().Of(kube.TCP).Numbered(port)
	return namesWebsockets(declared.Name())
}
