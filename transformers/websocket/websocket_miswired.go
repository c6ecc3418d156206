package websocket

import (
	"cmp"
	"fmt"

	"github.com/chartmend/chartmend/internal/capacity"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/websocket/internal/app"
)

// A declaration is the evidence that the input lacks: all that refers to its port follows it.
func (f family) websocketMiswired() rule.Rule {
	// It runs among the repairs, and ahead of those that read the same ports from an app's config.
	return rule.Rule{ID: "websocket-miswired", Phase: rule.Repair, Serial: true, Run: func(p *rule.Pass) {
		for i, entry := range f.declarations {
			setting := fmt.Sprintf("websockets[%d]", i)
			for _, o := range p.Targets(setting+".target", entry.Target, "workload", isWorkload) {
				f.declaredPorts(p).find(o, setting).wire(p)
			}
		}
	}}
}

func (d declaredPort) wire(p *rule.Pass) {
	if err := cmp.Or(d.err, d.conflict()); err != nil {
		p.Refuse(d.setting, d.pod.PodSpec().Get("containers"), err.Error(), "correct the entry")
		return
	}
	d.checkAgainstApp(p)
	d.wireContainerPort(p)
	d.wireProbes(p)
	d.wireService(p)
	d.wirePolicies(p)
	capacity.Request{Replicas: d.entry.Replicas, KeepCapacity: d.entry.KeepCapacity}.Apply(p, d.pod.Workload, d.setting)
	d.wireAppProtocol(p)
	d.wireEdge(p)
	d.wireGateway(p)
}

func isWorkload(o *manifest.Object) bool {
	_, ok := kube.AsWorkload(o)
	return ok
}

// conflict refuses entries that would undo each other's work on every run.
func (d declaredPort) conflict() error {
	for _, other := range d.all.valid[d.pod.Object] {
		if other.Port == d.Port && other.schemeKnown && d.schemeKnown && other.TLS != d.TLS {
			return fmt.Errorf("port %d is declared both with and without TLS", d.Port)
		}
		if other.entry.Replicas > 0 && d.entry.Replicas > 0 && other.entry.Replicas != d.entry.Replicas {
			return fmt.Errorf("another entry asks for %d replicas", other.entry.Replicas)
		}
	}
	return nil
}

// request reports a change that the declaration asks for.
func (d declaredPort) request(p *rule.Pass, at manifest.Value, message, remedy string, fix ...manifest.Edit) {
	if len(fix) > 0 {
		p.Report(rule.Finding{Severity: rule.Info, Requested: true, At: d.reportedAt(p, at), Message: message, Remedy: remedy, Fix: fix})
	}
}

// warn reports what the declaration cannot bring about by itself.
func (d declaredPort) warn(p *rule.Pass, at manifest.Value, message, remedy string) {
	p.Report(rule.Finding{Severity: rule.Warning, At: d.reportedAt(p, at), Message: message, Remedy: remedy})
}

// warnMissing is warn for an object that the namespace lacks.
func (d declaredPort) warnMissing(p *rule.Pass, namespace string, at manifest.Value, message, remedy string) {
	p.ReportMissing(namespace, rule.Finding{Severity: rule.Warning, At: d.reportedAt(p, at), Message: message, Remedy: remedy})
}

// reportedAt lets the workload stand in for an excluded object. A finding about that
// would be dropped, and the request would fail silently.
func (d declaredPort) reportedAt(p *rule.Pass, at manifest.Value) manifest.Value {
	if p.Excluded(at.Object()) {
		return d.container.Value
	}
	return at
}

// statement states the declaration, for a message.
func (d declaredPort) statement() string {
	what := "websockets"
	if d.schemeKnown && d.TLS {
		what += " with TLS"
	} else if d.schemeKnown {
		what += " without TLS"
	}
	return fmt.Sprintf("%s declares %s on port %d", d.setting, what, d.Port)
}

// checkAgainstApp only warns: the user may know of config that we misread.
func (d declaredPort) checkAgainstApp(p *rule.Pass) {
	s, known := d.pod.serverOf(d.container)
	var actual string
	switch l, listens := s.On(d.Port); {
	case known && (!listens || l != d.Listener):
		actual = s.String()
	case known && s.Websockets == app.WebsocketsOff:
		actual = fmt.Sprintf("%s has websockets off: %s", s.Name, s.WebsocketEvidence)
	default:
		return
	}
	p.Report(rule.Finding{
		Severity: rule.Warning,
		At:       d.container.Value,
		Message:  d.statement() + ", but " + actual,
		Remedy:   "correct the entry or the app's config; until then chartmend follows the entry",
		RestsOn:  rule.Absence,
		Evidence: s.Sources,
	})
}

func (d declaredPort) wireContainerPort(p *rule.Pass) {
	if _, listed := d.container.Ports().Of(kube.TCP).Numbered(d.Port); !listed {
		ports := d.container.Get("ports")
		d.request(p, ports, fmt.Sprintf("%s, which container %s does not list", d.statement(), d.container.Name()),
			"list it as "+d.name, ports.Append(kube.ContainerPortSpec{Name: d.name, ContainerPort: d.Port}))
	}
}
