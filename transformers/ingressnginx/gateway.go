package ingressnginx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A gateway is a Gateway of the Gateway API. A port takes a listener, a route beside
// the Gateway, and a grant if the backend is in another namespace.
type gateway struct{ *manifest.Object }

func isGateway(o *manifest.Object) bool { return kube.KindOf(o) == kube.GatewayKind }

// A listenerSpec leaves out allowedRoutes, whose default admits only the Gateway's own namespace.
type listenerSpec struct {
	Name     string `json:"name"`
	Port     int    `json:"port"`
	Protocol string `json:"protocol"`
}

// scale has nothing to do: the entry is valid, and so asks for no replicas.
func (gateway) scale(opening) {}

func (g gateway) wire(o opening) ([]manifest.Edit, []string, *refusal) {
	b, r := o.numberedBackend()
	if r != nil {
		return nil, nil, r
	}
	namespace := cmp.Or(g.Namespace, g.File().Namespace, o.Target.Namespace)
	if !kube.DNSLabel.Valid(namespace) {
		return nil, nil, refuse(g.Get("metadata", "namespace"), "give --namespace, or set the namespace on the Gateway or in the target",
			"a ReferenceGrant may have to name the Gateway's namespace, which is not known")
	}
	l := link{opening: o, gateway: g, namespace: namespace, backend: b}

	var edits []manifest.Edit
	var places []string
	listener, exists := g.listenerOn(o)
	switch ours := slices.Contains(openedOn(g.Object), o.socket().String()); {
	case !exists:
		if l.listener, edits, r = g.addListener(o); r != nil {
			return nil, nil, r
		}
		places = append(places, "listener "+l.listener)
	case listener.Object() != g.Object || listener.Protocol() != o.socket().Protocol:
		return nil, nil, o.takenBy(listener.Value, describe(listener))
	default:
		l.listener = listener.Name()
		if other := l.otherRoute(listener); other != nil && l.leadsToBackend(other) {
			return nil, nil, nil // it is open already
		} else if other != nil {
			return nil, nil, o.takenBy(listener.Value, other.String())
		} else if !ours {
			return nil, nil, o.takenBy(listener.Value, describe(listener))
		}
	}

	for _, ensure := range []func() ([]manifest.Edit, manifest.Ref, *refusal){l.ensureRoute, l.ensureGrant} {
		more, ref, r := ensure()
		if r != nil {
			return nil, nil, r
		}
		if edits = append(edits, more...); len(more) > 0 {
			places = append(places, ref.String())
		}
	}
	return edits, places, nil
}

func describe(l kube.Listener) string {
	return fmt.Sprintf("the %s listener %q of %s", l.Protocol(), l.Name(), l.Object())
}

// listenerOn returns the listener that binds the port, in the Gateway or in a ListenerSet of it.
func (g gateway) listenerOn(o opening) (kube.Listener, bool) {
	listeners := kube.Listeners(g.Object)
	for _, set := range o.pass.OfKind(kube.ListenerSetKind) {
		if o.pass.ParentOf(kube.ParentRefs(set)[0]) == g.Object {
			listeners = append(listeners, kube.Listeners(set)...)
		}
	}
	if i := slices.IndexFunc(listeners, func(l kube.Listener) bool { return l.Socket() == o.socket() }); i >= 0 {
		return listeners[i], true
	}
	return kube.Listener{}, false
}

func (g gateway) addListener(o opening) (name string, edits []manifest.Edit, r *refusal) {
	const most = 64
	list, listeners := g.Get("spec", "listeners"), kube.Listeners(g.Object)
	if len(listeners) >= most {
		return "", nil, refuse(list, "use another Gateway", "a Gateway has at most %d listeners", most)
	}
	for _, l := range listeners {
		if l.Number() == 0 {
			return "", nil, refuse(l.Get("port"), "write that port as a number", "the port of listener %q is not known, and may be %d", l.Name(), o.Port)
		}
	}
	name = kube.DNSLabel.Free(func(name string) bool { _, taken := kube.Named(list, name); return taken }, fmt.Sprintf("%s-%d", o.key(), o.Port))
	spec := listenerSpec{name, o.Port, o.socket().Protocol}

	// A route that names no listener attaches to every one that takes its kind, and the oldest gets the traffic.
	added, _ := manifest.ValueOf(spec) // it cannot fail
	if other := (link{opening: o, gateway: g}).otherRoute(kube.Listener{Value: added}); other != nil {
		return "", nil, refuse(other.Get("spec", "parentRefs"), "give that route the sectionName of its own listener",
			"%s would attach to the new listener too, and take its traffic", other)
	}
	return name, append(o.markOpened(), list.Append(spec)), nil
}

// numberedBackend returns the backend with its port's number, which is all that a backendRef takes.
func (o opening) numberedBackend() (backend, *refusal) {
	b, _ := parseBackend(o.Backend) // the entry is valid
	if r := o.checkService(b); r != nil || b.port.Number != 0 {
		return b, r
	}
	if s := o.pass.Find(kube.ServiceKind, b.namespace, b.service); s != nil {
		port, _ := kube.Named(s.Get("spec", "ports"), b.port.Name)
		b.port.Number = kube.ServicePort{Value: port}.Number()
	}
	if b.port.Number == 0 {
		return b, refuse(o.controller.Get("metadata", "name"), "give the backend's port as a number",
			"a route needs the number of port %q, and the input does not show it for Service %s/%s", b.port.Name, b.namespace, b.service)
	}
	return b, nil
}

// apiVersionOf returns the version in which to write a kind: one that its CRD in the input serves,
// else one that the input uses, else the default.
func (o opening) apiVersionOf(kind kube.Kind, byDefault string) string {
	version := byDefault
	crd := o.pass.Find(kube.CRDKind, "", strings.ToLower(kind.Name)+"s."+kind.Group)
	if crd == nil {
		if i := slices.IndexFunc(o.pass.OfKind(kind), func(other *manifest.Object) bool { return !isOurs(other) }); i >= 0 {
			return o.pass.OfKind(kind)[i].APIVersion
		}
		return kind.Group + "/" + version
	}
	for _, v := range crd.Outline().Get("spec", "versions").All {
		if v.Get("storage").IsTrue() && v.Get("served").IsTrue() {
			version = v.Get("name").Str()
		}
	}
	return kind.Group + "/" + version
}
