package kube

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
)

// GatewayGroup is the Gateway API's group.
const GatewayGroup = "gateway.networking.k8s.io"

// The kinds of the Gateway API.
var (
	GatewayKind        = Kind{GatewayGroup, "Gateway"}
	ListenerSetKind    = Kind{GatewayGroup, "ListenerSet"}
	ReferenceGrantKind = Kind{GatewayGroup, "ReferenceGrant"}
	HTTPRouteKind      = Kind{GatewayGroup, "HTTPRoute"}
	GRPCRouteKind      = Kind{GatewayGroup, "GRPCRoute"}
	TLSRouteKind       = Kind{GatewayGroup, "TLSRoute"}
	TCPRouteKind       = Kind{GatewayGroup, "TCPRoute"}
	UDPRouteKind       = Kind{GatewayGroup, "UDPRoute"}

	RouteKinds = []Kind{HTTPRouteKind, GRPCRouteKind, TLSRouteKind, TCPRouteKind, UDPRouteKind}
)

// IsRoute reports whether the object is one of the Gateway API's routes.
func IsRoute(o *manifest.Object) bool { return slices.Contains(RouteKinds, KindOf(o)) }

// Routes returns the Gateway API's routes, kind by kind.
func (x *Index) Routes() []*manifest.Object {
	var routes []*manifest.Object
	for _, kind := range RouteKinds {
		routes = append(routes, x.OfKind(kind)...)
	}
	return routes
}

// KindIn reads a reference's group and kind, each of which has a default.
func KindIn(ref manifest.Value, byDefault Kind) Kind {
	kind := Kind{byDefault.Group, cmp.Or(ref.Get("kind").Str(), byDefault.Name)}
	if ref.Has("group") {
		kind.Group = ref.Get("group").Str()
	}
	return kind
}

// A ParentRef is where a route or a ListenerSet asks to attach.
type ParentRef struct{ manifest.Value }

// ParentRefs returns those of a route, or the one of a ListenerSet.
func ParentRefs(o *manifest.Object) []ParentRef {
	if KindOf(o) == ListenerSetKind {
		return []ParentRef{{o.Get("spec", "parentRef")}}
	}
	var refs []ParentRef
	for _, item := range mapItems(o.Get("spec", "parentRefs")) {
		refs = append(refs, ParentRef{item})
	}
	return refs
}

// ServesOnlyAMesh reports whether a route has parents, and none of them has listeners.
func ServesOnlyAMesh(route *manifest.Object) bool {
	parents := ParentRefs(route)
	return len(parents) > 0 && !slices.ContainsFunc(parents, ParentRef.HasListeners)
}

// Kind returns the parent's kind.
func (r ParentRef) Kind() Kind { return KindIn(r.Value, GatewayKind) }

// HasListeners reports whether the parent is a Gateway or a ListenerSet, and not, say, a mesh's Service.
func (r ParentRef) HasListeners() bool { return r.Kind() == GatewayKind || r.Kind() == ListenerSetKind }

// Namespace returns the parent's namespace, or "" if that is unknown.
func (r ParentRef) Namespace() string { return cmp.Or(r.Get("namespace").Str(), r.Object().Namespace) }

// Selects reports whether the listener has the reference's sectionName and port, where it gives them.
// A variable may be anything.
func (r ParentRef) Selects(l Listener) bool {
	agree := func(want, have manifest.Value) bool {
		return want.Str() == "" || want.Str() == have.Str() || IsUnsettled(want) || IsUnsettled(have)
	}
	return agree(r.Get("sectionName"), l.Get("name")) && agree(r.Get("port"), l.Get("port"))
}

// ParentOf returns the Gateway or ListenerSet that a reference means, or nil.
func (x *Index) ParentOf(r ParentRef) *manifest.Object {
	if !r.HasListeners() || IsUnsettled(r.Get("namespace")) {
		return nil
	}
	return x.Find(r.Kind(), r.Namespace(), r.Get("name").Str())
}

// A Listener is an item of a Gateway's or a ListenerSet's listeners.
type Listener struct{ manifest.Value }

// Listeners returns those of a Gateway or a ListenerSet.
func Listeners(parent *manifest.Object) []Listener {
	var listeners []Listener
	for _, item := range mapItems(parent.Get("spec", "listeners")) {
		listeners = append(listeners, Listener{item})
	}
	return listeners
}

// Name returns the listener's name.
func (l Listener) Name() string { return l.Get("name").Str() }

// Number returns the listener's port, or 0 if that is unknown.
func (l Listener) Number() int { return PortRef{l.Get("port")}.Number() }

// Protocol returns the listener's protocol, such as HTTPS.
func (l Listener) Protocol() string { return l.Get("protocol").Str() }

// Socket returns what the listener binds.
func (l Listener) Socket() Socket {
	if l.Protocol() == UDP {
		return Socket{l.Number(), UDP}
	}
	return Socket{l.Number(), TCP}
}

// IsUnsettled reports whether a scalar holds a variable, or a placeholder that a later step fills in.
func IsUnsettled(v manifest.Value) bool { return v.Unknown() || IsPlaceholder(v.Str()) }

// HasUnsettledName reports whether the object may get another name or namespace in the cluster.
func HasUnsettledName(o *manifest.Object) bool {
	return IsUnsettled(o.Get("metadata", "name")) || IsUnsettled(o.Get("metadata", "namespace"))
}
