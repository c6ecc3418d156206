package websocket

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/websocket/internal/app"
)

// portsTo returns the ports of the Services that reach a port of the workload's pods.
func portsTo(services []kube.Service, w kube.Workload, port int) []kube.ServicePort {
	var found []kube.ServicePort
	for _, service := range services {
		for _, candidate := range service.Ports() {
			if candidate.Protocol() == kube.TCP && candidate.Reaches(w) == port {
				found = append(found, candidate)
			}
		}
	}
	return found
}

// addTo returns the edits that give the Service a port for the listener, and what they do.
func (s listener) addTo(service kube.Service, number int) (edits []manifest.Edit, remedy string) {
	edits = service.AddPort(kube.ServicePortSpec{Name: s.name, Port: number, TargetPort: s.id().Ref()}, s.usualNames()...)
	remedy = fmt.Sprintf("add port %d to %s", number, service)
	if len(edits) > 1 {
		remedy += ", and give its other port the name that it then needs"
	}
	return edits, remedy
}

// An unexposedPort is a listener that is on no Service, and should be.
type unexposedPort struct {
	listener
	pod      pod
	number   int                // for the Service's port
	evidence string             // why the container is known to listen
	sources  []*manifest.Object // that hold the evidence
	entry    string             // the entry of websockets that declares it, if any
}

// report adds the port to the pod's one ClusterIP Service, which opens nothing
// that the pod's address does not. In any other case it only suggests that.
func (u unexposedPort) report(p *rule.Pass) {
	w := u.pod.Workload
	// Clients of a headless Service dial the pod, on any port.
	services := slices.DeleteFunc(slices.Clone(p.ServicesOf(w)), kube.Service.Headless)
	if len(services) == 0 || u.container.Get("ports").Unknown() || slices.ContainsFunc(p.ServicesOf(w), hasUnknownPorts) {
		return
	}
	internal := slices.DeleteFunc(slices.Clone(services), kube.Service.External)
	if len(internal) > 0 {
		services = internal
	}
	service := services[max(slices.IndexFunc(services, func(s kube.Service) bool { return targets(s, u.container) }), 0)]
	f := rule.Finding{
		Severity: rule.Warning,
		At:       service.Get("spec", "ports"),
		Message:  fmt.Sprintf("no Service exposes websocket port %d of %s (%s)", u.Port, w, u.evidence),
		RestsOn:  rule.Absence,
		Evidence: append([]*manifest.Object{w.Object}, u.sources...),
	}
	setting := "add a websockets entry with service: " + service.Name
	if u.entry != "" {
		setting = fmt.Sprintf("in %s, set service: %s", u.entry, service.Name)
	}
	doubt := u.doubt(p, service, internal)
	if _, taken := service.PortOn(u.number, kube.TCP); taken {
		f.Message += cmp.Or(doubt, fmt.Sprintf(", and this Service's port %d has another target", u.number))
		f.Remedy = setting + " and a servicePort"
	} else if f.Fix, f.Remedy = u.addTo(service, u.number); doubt != "" {
		f.Message, f.Remedy, f.Suggestion = f.Message+doubt, f.Remedy+", or "+setting, true
	} else {
		f.Requested = u.entry != ""
	}
	if f.Requested {
		p.Report(f)
	} else {
		p.ReportSelected(w.Object, f)
	}
}

// doubt returns a clause on why the Service may be the wrong place for the port, or "".
func (u unexposedPort) doubt(p *rule.Pass, service kube.Service, internal []kube.Service) string {
	switch {
	case len(internal) == 0:
		return fmt.Sprintf(", but this %s Service is external", service.Type())
	case len(internal) > 1:
		return ", and several Services could: " + namesOf(internal)
	case u.name == "" && !u.pod.all.allListen(p, service, u.listener):
		return ", but this Service also selects other pods"
	}
	for _, c := range u.pod.others() {
		if u.entry == "" && u.pod.mentions(c, u.Port) && slices.ContainsFunc(p.ServicesOf(u.pod.Workload), func(s kube.Service) bool { return targets(s, c) }) {
			return fmt.Sprintf(", but container %s may be a proxy in front of it", c.Name())
		}
	}
	return ""
}

// targets reports whether a port of the Service leads to one that the container lists.
func targets(service kube.Service, c kube.Container) bool {
	return slices.ContainsFunc(service.Ports(), func(port kube.ServicePort) bool {
		_, listed := c.Ports().Numbered(port.Reaches(c.Workload))
		return listed
	})
}

func hasUnknownPorts(s kube.Service) bool { return s.Get("spec", "ports").Unknown() }

type serviceListener struct {
	service kube.Service
	app.Listener
}

// allListen matters to a numeric target, which sends traffic to every selected pod.
func (all *pods) allListen(p *rule.Pass, service kube.Service, l listener) bool {
	key := serviceListener{service, l.Listener}
	agree, ok := all.agree[key]
	if backends := p.Backends(service); !ok {
		agree = len(backends) == 1 || !slices.ContainsFunc(backends, func(w kube.Workload) bool {
			found, _ := all.of(w).listenerOn(l.Port)
			return found != l.Listener
		})
		all.agree[key] = agree
	}
	return agree
}

func namesOf(services []kube.Service) string {
	var names []string
	for _, s := range services {
		names = append(names, s.Name)
	}
	return strings.Join(names, ", ")
}
