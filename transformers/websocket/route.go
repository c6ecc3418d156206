package websocket

import (
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A route is a backend that leads to a declared port.
type route struct {
	kube.RouteBackend
	port kube.ServicePort
}

var httpProxyKind = kube.Kind{Group: "projectcontour.io", Name: "HTTPProxy"}

// A routeIndex holds the backends of every Ingress, Gateway API route and HTTPProxy.
type routeIndex struct {
	byService map[kube.Service][]kube.RouteBackend
	byObject  map[*manifest.Object][]kube.RouteBackend
}

func routesOf(p *rule.Pass) routeIndex {
	return rule.Shared(p, func() routeIndex {
		r := routeIndex{map[kube.Service][]kube.RouteBackend{}, map[*manifest.Object][]kube.RouteBackend{}}
		for _, b := range append(p.RouteBackends(), httpProxyBackends(p)...) {
			r.byObject[b.Object()] = append(r.byObject[b.Object()], b)
			if service, ok := p.ServiceOf(b); ok {
				r.byService[service] = append(r.byService[service], b)
			}
		}
		return r
	})
}

func httpProxyBackends(p *rule.Pass) []kube.RouteBackend {
	var backends []kube.RouteBackend
	for _, o := range p.OfKind(httpProxyKind) {
		for _, route := range o.Get("spec", "routes").Items() {
			for _, service := range route.Get("services").Items() {
				backends = append(backends, kube.RouteBackend{
					Value: service, Rule: route, Namespace: o.Namespace,
					Service: service.Get("name"), Port: kube.PortRef{Value: service.Get("port")},
				})
			}
		}
	}
	return backends
}

func (d declaredPort) routes(p *rule.Pass) []route {
	var found []route
	for _, port := range d.servicePorts(p) {
		for _, b := range routesOf(p).byService[port.Service] {
			if meant, ok := port.Service.Port(b.Port); ok && meant.Number() == port.Number() {
				found = append(found, route{b, port})
			}
		}
	}
	return found
}

// backendSpeaksTLS reports whether every pod behind a route's backend is known to.
func (all *declaredPorts) backendSpeaksTLS(p *rule.Pass, b kube.RouteBackend) bool {
	service, ok := p.ServiceOf(b)
	if !ok {
		return false
	}
	port, ok := service.Port(b.Port)
	plain := func(w kube.Workload) bool { return !all.speaksTLS(w, port.Reaches(w)) }
	return ok && len(p.Backends(service)) > 0 && !slices.ContainsFunc(p.Backends(service), plain)
}
