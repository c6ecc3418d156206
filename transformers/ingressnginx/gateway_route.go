package ingressnginx

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A link is the way from a Gateway's listener to a backend.
type link struct {
	opening
	gateway   gateway
	namespace string // the Gateway's
	listener  string
	backend   backend
}

type routeSpec struct {
	ParentRefs []parentRefSpec `json:"parentRefs"`
	Rules      []routeRuleSpec `json:"rules"`
}

type parentRefSpec struct {
	Name        string `json:"name"`
	SectionName string `json:"sectionName"`
}

type routeRuleSpec struct {
	BackendRefs []backendRefSpec `json:"backendRefs"`
}

type backendRefSpec struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	Port      int    `json:"port"`
}

type grantSpec struct {
	From []grantPeerSpec `json:"from"`
	To   []grantPeerSpec `json:"to"`
}

type grantPeerSpec struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

func isOurs(o *manifest.Object) bool { return o.Annotation(kube.GeneratedByAnnotation) == openPortID }

func (l link) routeKind() kube.Kind {
	if l.socket().Protocol == kube.UDP {
		return kube.UDPRouteKind
	}
	return kube.TCPRouteKind
}

func (l link) routeName() string { return fmt.Sprintf("%s-%s-%d", l.gateway.Name, l.key(), l.Port) }

// grantName has a dot, which no namespace has, so that two Gateways never share it.
func (l link) grantName() string { return l.namespace + "." + l.routeName() }

// otherRoute returns a route that is not ours and attaches to the listener, or nil.
func (l link) otherRoute(listener kube.Listener) *manifest.Object {
	foreign := listener.Get("allowedRoutes", "namespaces", "from").Str()
	for _, route := range l.pass.OfKind(l.routeKind()) {
		if isOurs(route) || !kube.MayBeOneNamespace(route.Namespace, l.gateway.Namespace) && (foreign == "" || foreign == "Same") {
			continue
		}
		if slices.ContainsFunc(kube.ParentRefs(route), func(ref kube.ParentRef) bool {
			return l.pass.ParentOf(ref) == l.gateway.Object && ref.Selects(listener)
		}) {
			return route
		}
	}
	return nil
}

func (l link) leadsToBackend(route *manifest.Object) bool {
	backends := kube.RouteBackendsOf(route)
	return len(backends) == 1 && kube.MayBeOneNamespace(backends[0].Namespace, l.backend.namespace) &&
		backends[0].Service.Str() == l.backend.service && backends[0].Port.Number() == l.backend.port.Number
}

func (l link) ensureRoute() ([]manifest.Edit, manifest.Ref, *refusal) {
	to := backendRefSpec{Name: l.backend.service, Port: l.backend.port.Number}
	if l.backend.namespace != l.namespace {
		to.Namespace = l.backend.namespace
	}
	spec := routeSpec{[]parentRefSpec{{l.gateway.Name, l.listener}}, []routeRuleSpec{{[]backendRefSpec{to}}}}
	return l.ensure(l.routeKind(), "v1", l.gateway.Namespace, l.routeName(), spec)
}

// ensureGrant lets this kind of route reach this one Service, unless another grant does.
// It takes back what we granted for a former backend.
func (l link) ensureGrant() ([]manifest.Edit, manifest.Ref, *refusal) {
	c := kube.Crossing{From: l.routeKind(), FromNamespace: l.namespace, To: kube.ServiceKind, ToNamespace: l.backend.namespace, ToName: l.backend.service}
	others := slices.DeleteFunc(slices.Clone(l.pass.OfKind(kube.ReferenceGrantKind)), isOurs)
	needed := c.FromNamespace != c.ToNamespace && !kube.NewGrants(others).Permit(c)

	var removals []manifest.Edit
	var removed manifest.Ref
	for _, grant := range l.pass.Candidates(kube.ReferenceGrantKind, "", l.grantName()) {
		if isOurs(grant) && (!needed || grant.Namespace != c.ToNamespace) {
			removals, removed = append(removals, grant.Remove()), grant.Ref
		}
	}
	if !needed {
		return removals, removed, nil
	}
	edits, ref, r := l.ensure(kube.ReferenceGrantKind, "v1beta1", c.ToNamespace, l.grantName(), grantSpec{
		From: []grantPeerSpec{{Group: c.From.Group, Kind: c.From.Name, Namespace: c.FromNamespace}},
		To:   []grantPeerSpec{{Kind: c.To.Name, Name: c.ToName}},
	})
	return append(edits, removals...), ref, r
}

// ensure adds an object beside the Gateway, or updates the one from an earlier run.
func (l link) ensure(kind kube.Kind, version, namespace, name string, spec any) ([]manifest.Edit, manifest.Ref, *refusal) {
	ref := manifest.Ref{APIVersion: l.apiVersionOf(kind, version), Kind: kind.Name, Namespace: namespace, Name: name}
	switch existing := l.pass.Find(kind, namespace, name); {
	case existing == nil || existing.Namespace != namespace:
		return []manifest.Edit{l.gateway.AddBeside(kube.Generated(openPortID, ref, spec))}, ref, nil
	case isOurs(existing):
		return []manifest.Edit{existing.Get("apiVersion").Set(ref.APIVersion), existing.Get("spec").Set(spec)}, ref, nil
	default:
		return nil, ref, refuse(existing.Get("metadata", "name"), "rename it", "it needs %s, and the input has one that chartmend did not add", ref)
	}
}
