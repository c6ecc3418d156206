package kube

import (
	"cmp"

	"github.com/chartmend/chartmend/internal/manifest"
)

// A RouteBackend is a place where an Ingress or a Gateway API route sends traffic
// to a Service. Its Value is the backend or the backendRef.
type RouteBackend struct {
	manifest.Value

	// Rule is the Ingress's path or the route's rule; missing for a default backend.
	Rule manifest.Value

	// Namespace and Service name the Service.
	Namespace string
	Service   manifest.Value

	// Port names the Service's port. In a v1 Ingress it is port.name or port.number.
	Port PortRef
}

// Protocol returns the protocol that the Service's port must have.
func (b RouteBackend) Protocol() string {
	if KindOf(b.Object()) == UDPRouteKind {
		return UDP
	}
	return TCP
}

// IsMirror reports whether the backend gets only copies of requests.
func (b RouteBackend) IsMirror() bool { return b.Parent().Key() == "requestMirror" }

// RouteBackends returns the backends of every Ingress and every route, of any version.
func (x *Index) RouteBackends() []RouteBackend {
	var backends []RouteBackend
	for _, kind := range append([]Kind{IngressKind}, RouteKinds...) {
		for _, o := range x.OfKind(kind) {
			backends = append(backends, RouteBackendsOf(o)...)
		}
	}
	return backends
}

// RouteBackendsOf returns the backends of one Ingress or route, mirrors included.
func RouteBackendsOf(o *manifest.Object) []RouteBackend {
	if IsRoute(o) {
		return gatewayBackends(o)
	}
	return ingressBackends(o)
}

// ServiceOf returns the backend's Service, if exactly one in the input can be meant.
func (x *Index) ServiceOf(b RouteBackend) (Service, bool) {
	o := x.Find(ServiceKind, b.Namespace, b.Service.Str())
	return Service{o}, o != nil
}

func ingressBackends(o *manifest.Object) []RouteBackend {
	var backends []RouteBackend
	add := func(rule, backend manifest.Value) {
		name, port := backend.Get("serviceName"), backend.Get("servicePort")
		if service := backend.Get("service"); service.Exists() {
			name, port = service.Get("name"), service.Get("port", "number")
			if named := service.Get("port", "name"); named.Str() != "" {
				port = named
			}
		}
		if name.Exists() {
			backends = append(backends, RouteBackend{backend, rule, o.Namespace, name, PortRef{port}})
		}
	}
	add(manifest.Value{}, o.Get("spec", "defaultBackend"))
	add(manifest.Value{}, o.Get("spec", "backend"))
	for _, rule := range o.Get("spec", "rules").Items() {
		for _, path := range rule.Get("http", "paths").Items() {
			add(path, path.Get("backend"))
		}
	}
	return backends
}

func gatewayBackends(route *manifest.Object) []RouteBackend {
	var backends []RouteBackend
	add := func(rule, ref manifest.Value) {
		if ref.Type() == manifest.Map && KindIn(ref, ServiceKind) == ServiceKind {
			namespace := cmp.Or(ref.Get("namespace").Str(), route.Namespace)
			backends = append(backends, RouteBackend{ref, rule, namespace, ref.Get("name"), PortRef{ref.Get("port")}})
		}
	}
	addMirrors := func(rule, filters manifest.Value) {
		for _, filter := range filters.All {
			add(rule, filter.Get("requestMirror", "backendRef"))
		}
	}
	for _, rule := range route.Get("spec", "rules").All {
		for _, ref := range rule.Get("backendRefs").All {
			add(rule, ref)
			addMirrors(rule, ref.Get("filters"))
		}
		addMirrors(rule, rule.Get("filters"))
	}
	return backends
}

// HasNamespace reports whether the input creates the namespace, and so can be expected to hold what is in it.
func (x *Index) HasNamespace(name string) bool { return len(x.Candidates(NamespaceKind, "", name)) > 0 }
