package websocket

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// services returns the Service that the entry names or, with none, all of the pod's.
func (d declaredPort) services(p *rule.Pass) []kube.Service {
	return slices.DeleteFunc(slices.Clone(p.ServicesOf(d.pod.Workload)), func(s kube.Service) bool {
		return d.entry.Service != "" && !d.names(s)
	})
}

func (d declaredPort) names(s kube.Service) bool {
	return d.entry.Service == s.Name || slices.Contains(kube.FormerNames(s.Object), d.entry.Service)
}

// servicePorts returns the ports of those Services that lead to the listener.
func (d declaredPort) servicePorts(p *rule.Pass) []kube.ServicePort {
	return slices.DeleteFunc(portsTo(d.services(p), d.pod.Workload, d.Port), func(port kube.ServicePort) bool {
		return d.entry.ServicePort != 0 && port.Number() != d.entry.ServicePort
	})
}

func (d declaredPort) wireService(p *rule.Pass) {
	number := cmp.Or(d.entry.ServicePort, d.Port)
	switch services := d.services(p); {
	case len(d.servicePorts(p)) > 0:
	case d.entry.Service == "":
		unexposedPort{listener: d.listener, pod: d.pod, number: number, evidence: d.setting + " says so", entry: d.setting}.report(p)
	case len(services) == 0:
		d.refuseService(p)
	default:
		d.exposeOn(p, services[0], number)
	}
}

func (d declaredPort) refuseService(p *rule.Pass) {
	names := namesOf(p.ServicesOf(d.pod.Workload))
	remedy := "leave service out, since none does"
	if names != "" {
		remedy = "name one that does: " + names
	}
	p.Refuse(d.setting, d.pod.Pod().Get("metadata", "labels"), fmt.Sprintf("no Service named %q selects these pods", d.entry.Service), remedy)
}

func (d declaredPort) exposeOn(p *rule.Pass, service kube.Service, number int) {
	existing, taken := service.PortOn(number, kube.TCP)
	switch {
	case !taken:
		fix, remedy := d.addTo(service, number)
		d.request(p, service.Get("spec", "ports"), fmt.Sprintf("%s of %s, and no port of this Service targets it", d.statement(), d.pod), remedy, fix...)
	case d.isStale(p, existing):
		target := existing.Get("targetPort")
		d.request(p, target, fmt.Sprintf("port %d targets %s, but %s", number, existing.Target().Str(), d.statement()),
			"target "+d.String(), target.Set(d.id().Ref()))
	default:
		p.Refuse(d.setting, existing.Value, fmt.Sprintf("port %d of %s already targets %s", number, service, existing.Target().Str()),
			"choose another number with servicePort")
	}
}

// isStale reports whether a Service port with the wanted number serves nothing else.
func (d declaredPort) isStale(p *rule.Pass, existing kube.ServicePort) bool {
	if existing.Target().Unknown() {
		return false
	}
	target := existing.Reaches(d.pod.Workload)
	if target == 0 {
		return !slices.ContainsFunc(p.Backends(existing.Service), func(w kube.Workload) bool { return existing.Reaches(w) != 0 })
	}
	_, listens := d.pod.listenerOn(target)
	_, listed := d.pod.Ports().Of(kube.TCP).Numbered(target)
	return !listens && !d.all.has(d.container, target) && (d.isNamedForWebsockets(target) || !listed && d.entry.ServicePort != 0)
}

func (d declaredPort) wireAppProtocol(p *rule.Pass) {
	if !d.entry.AppProtocol {
		return
	}
	ports := d.servicePorts(p)
	switch {
	case len(ports) == 0:
		p.Refuse(d.setting, d.container.Value, fmt.Sprintf("appProtocol needs a Service port that targets %d", d.Port), "name the Service under service")
		return
	case d.TLS && d.entry.Edge == EdgeContour:
		p.Refuse(d.setting, d.container.Value, "Contour refuses the appProtocol kubernetes.io/wss", "remove appProtocol from the entry")
		return
	}
	protocol := "kubernetes.io/ws"
	if d.TLS {
		protocol += "s"
	}
	for _, port := range ports {
		at := port.Get("appProtocol")
		if reason, remedy := d.rejectsAppProtocol(p, port); reason == "" {
			d.fill(p, at, protocol)
		} else if !at.Exists() {
			d.warn(p, at, fmt.Sprintf("%s is not set: %s, so a controller may reject the backend", protocol, reason), remedy)
		}
	}
}
