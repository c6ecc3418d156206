package ports

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A route names a port of the Service, which is easily confused with the pod's.
var unresolvedBackendPort = rule.Rule{
	ID: "unresolved-backend-port",
	Run: func(p *rule.Pass) {
		for _, b := range p.RouteBackends() {
			s, ok := p.ServiceOf(b)
			if kube.IsRoute(b.Object()) && !b.Port.Exists() && b.Service.Exists() {
				p.Report(absentBackendPort(b, s))
				continue
			}
			if !ok || !routesToService(b) || s.Type() == "ExternalName" || b.Port.Name() == "" && b.Port.Number() == 0 {
				continue
			}
			if f, ok := checkBackendPort(b, viewOf(p).service(s)); ok {
				p.Report(f)
			}
		}
	},
}

func checkBackendPort(b kube.RouteBackend, s *service) (rule.Finding, bool) {
	f := rule.Finding{Severity: rule.Error, At: b.Port.Value}
	use := func(port kube.ServicePort) (rule.Finding, bool) {
		f.Remedy = "use the Service's port " + kube.Describe(port)
		f.Fix = []manifest.Edit{pointBackend(b.Port, kube.PortID{Name: port.Name(), Number: port.Number()}), port.Get("port").Require()}
		if b.Port.Name() != "" {
			f.Fix = append(f.Fix, port.Get("name").Require())
		}
		return f, port.Number() != 0
	}
	if port, ok := s.port(b.Port); ok {
		if _, carried := s.ports.lookup(b.Port, b.Protocol()); !carried && !s.unknown && kube.IsRoute(b.Object()) {
			f.Severity, f.RestsOn, f.Evidence = rule.Warning, rule.Absence, []*manifest.Object{s.Object}
			f.Message = fmt.Sprintf("port %s of %s is for %s, and this route needs %s", kube.Describe(port), s, port.Protocol(), b.Protocol())
			f.Remedy = "use or add a Service port for " + b.Protocol()
			return f, true
		}
		if f.Message = backendSpellingFault(b.Port); f.Message == "" {
			return f, false
		}
		return use(port)
	}
	if s.unknown || len(s.ports.all) == 0 && s.Headless() {
		return f, false
	}
	f.RestsOn, f.Evidence = rule.Absence, []*manifest.Object{s.Object}
	f.Message = fmt.Sprintf("%s has no port %s", s, kube.PortID{Name: b.Port.Name(), Number: b.Port.Number()})
	if meant := portsLeadingTo(b, s); len(meant) == 1 {
		f.Message += "; that is the target of its port " + kube.Describe(meant[0])
		if assumed := kube.AssumedNamespace(b.Namespace, s.Object); assumed != "" {
			f.Severity, f.Suggestion, f.Message = rule.Warning, true, f.Message+", but "+assumed
		}
		return use(meant[0])
	}
	f.Severity, f.Message = rule.Warning, f.Message+", so this route has no backend"
	switch only, ok := s.onlyPort(); {
	case ok && otherProtocol(only) != "" && carriesHTTP(b):
		f.Remedy = fmt.Sprintf("add an HTTP port to the Service, or remove the route: its only port, %d, is for %s", only.Number(), otherProtocol(only))
		return f, true
	case ok && b.Protocol() == kube.TCP && !isForOperators(only.Name()):
		f.Suggestion = true
		return use(only)
	}
	f.Remedy = "add the port to the Service, or use one that it has: " + kube.DescribeAll(s.ports.all)
	return f, true
}

func carriesHTTP(b kube.RouteBackend) bool {
	return slices.Contains([]kube.Kind{kube.IngressKind, kube.HTTPRouteKind, kube.GRPCRouteKind}, kube.KindOf(b.Object()))
}

// portsLeadingTo returns the Service's ports whose target is the port that the backend names.
func portsLeadingTo(b kube.RouteBackend, s *service) []kube.ServicePort {
	if b.Protocol() == kube.TCP {
		return portsTargeting(b.Port.Str(), s)
	}
	pods := s.view.podSet(s.view.SelectionOf(s.Service)).pods
	return slices.DeleteFunc(slices.Clone(s.ports.all), func(port kube.ServicePort) bool {
		elsewhere := func(p *pod) bool { return p.reach(port) != b.Port.Number() }
		reaches := port.Target().Str() == b.Port.Str() || b.Port.Number() != 0 && len(pods) > 0 && !slices.ContainsFunc(pods, elsewhere)
		return port.Protocol() != b.Protocol() || !reaches
	})
}

// absentBackendPort repairs a backendRef that has no port, if its Service has just one. s is empty if that is not in the input.
func absentBackendPort(b kube.RouteBackend, s kube.Service) rule.Finding {
	f := rule.Finding{
		Severity: rule.Error, At: b.Port.Value,
		Message: "the API server refuses a backendRef to a Service without a port",
		Remedy:  "set it to a port of the Service",
	}
	if s.Object == nil || !routesToService(b) || s.Get("spec", "ports").Unknown() {
		return f
	}
	ports := s.Ports()
	if len(ports) != 1 || ports[0].Number() == 0 || ports[0].Protocol() != b.Protocol() || isForOperators(ports[0].Name()) ||
		carriesHTTP(b) && otherProtocol(ports[0]) != "" {
		f.Remedy += ", which has: " + kube.DescribeAll(ports)
		return f
	}
	f.RestsOn, f.Evidence, f.Suggestion = rule.Absence, []*manifest.Object{s.Object}, kube.AssumedNamespace(b.Namespace, s.Object) != ""
	f.Remedy, f.Fix = "use the Service's only port, "+kube.Describe(ports[0]), []manifest.Edit{b.Port.Set(ports[0].Number())}
	return f
}

// backendSpellingFault says why the API server refuses a reference to a port that exists, or returns "".
func backendSpellingFault(ref kube.PortRef) string {
	switch name := ref.Name(); {
	case name == "" && ref.Key() == "name":
		return fmt.Sprintf("the API server refuses the number %d as a port's name", ref.Number())
	case name == "":
		return ""
	case ref.Key() == "number" || ref.Key() == "port":
		return fmt.Sprintf("the API server refuses the name %q as a port's number", name)
	case kube.PortName.Fault(name) != "":
		return fmt.Sprintf("the name %q %s, which the API server refuses in an Ingress", name, kube.PortName.Fault(name))
	}
	return ""
}

// pointBackend makes a backend refer to a Service port. A name stays a name
// where the field can hold it, and anything else becomes the number.
func pointBackend(ref kube.PortRef, port kube.PortID) manifest.Edit {
	type backendPort struct {
		Name   string `json:"name,omitempty"`
		Number int    `json:"number,omitempty"`
	}
	if ref.Name() == "" || ref.Key() == "port" || kube.PortName.Fault(port.Name) != "" {
		port.Name = ""
	}
	switch {
	case ref.Key() != "name" && ref.Key() != "number":
		return ref.Set(port.Ref())
	case port.Name != "":
		return ref.Parent().Set(backendPort{Name: port.Name})
	}
	return ref.Parent().Set(backendPort{Number: port.Number})
}
