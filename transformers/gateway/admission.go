package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
)

// few is how many names a message lists.
const few = 5

// A check is one of the tests that a listener puts a route to, in their order.
type check int

const (
	byKind check = iota
	byNamespace
	byHostname
)

// A refusal is why a listener does not take a route.
type refusal struct {
	check          check
	reason, remedy string
}

// refusalOf returns why the listener certainly refuses the route that ref is part of, or nil.
func refusalOf(x *kube.Index, l kube.Listener, ref kube.ParentRef) *refusal {
	route := ref.Object()
	if reason := refusesKind(l, kube.KindOf(route)); reason != "" {
		return &refusal{byKind, reason, "attach the route to a listener for its kind"}
	}
	if reason := refusesNamespace(x, l.Get("allowedRoutes", "namespaces"), "Same", ref); reason != "" {
		return &refusal{byNamespace, "admits routes " + reason, fmt.Sprintf("admit %s in the listener's allowedRoutes.namespaces, or move the route", route.Namespace)}
	}
	if hostnames := route.Get("spec", "hostnames"); !sharesHostname(l.Get("hostname"), hostnames) {
		reason := fmt.Sprintf("serves only %s, and the route asks for %s", l.Get("hostname").Str(), phrase.ListUpTo(few, hostnames.Strings()))
		return &refusal{byHostname, reason, "correct the route's hostnames, or add a listener for them"}
	}
	return nil
}

// kindsByProtocol gives the routes that some controller takes for each standard protocol.
var kindsByProtocol = map[string][]kube.Kind{
	"HTTP":   {kube.HTTPRouteKind, kube.GRPCRouteKind},
	"HTTPS":  {kube.HTTPRouteKind, kube.GRPCRouteKind},
	"TLS":    {kube.TLSRouteKind, kube.TCPRouteKind},
	kube.TCP: {kube.TCPRouteKind},
	kube.UDP: {kube.UDPRouteKind},
}

func refusesKind(l kube.Listener, kind kube.Kind) string {
	if kinds, standard := kindsByProtocol[l.Protocol()]; standard && !slices.Contains(kinds, kind) {
		return fmt.Sprintf("has the protocol %s, which carries no %s", l.Protocol(), kind.Name)
	}
	allowed := l.Get("allowedRoutes", "kinds")
	isKind := func(item manifest.Value) bool { return kube.KindIn(item, kube.Kind{Group: kube.GatewayGroup}) == kind }
	if allowed.Len() == 0 || allowed.Unknown() || slices.ContainsFunc(allowed.Items(), isKind) {
		return ""
	}
	return fmt.Sprintf("does not list %s in allowedRoutes.kinds", kind.Name)
}

// refusesNamespace reads the namespaces of allowedRoutes or allowedListeners. If they certainly
// leave out the object that ref is part of, it says which they admit: "only from ...".
func refusesNamespace(x *kube.Index, allowed manifest.Value, byDefault string, ref kube.ParentRef) string {
	from := cmp.Or(allowed.Get("from").Str(), byDefault)
	namespace := ref.Object().Namespace
	switch {
	case from == "None":
		return "from no namespace"
	case namespace == "" || kube.IsUnsettled(ref.Object().Get("metadata", "namespace")) || allowed.Unknown():
		return ""
	case from == "Same" && ref.Namespace() != namespace:
		return "only from its own namespace"
	case from == "Selector" && !maySelect(x, kube.Selector{Value: allowed.Get("selector")}, namespace):
		return fmt.Sprintf("only from namespaces that match its selector, which %s does not", namespace)
	}
	return ""
}

// nameLabel is on every Namespace. It is all that is known of one that is not in the input.
const nameLabel = "kubernetes.io/metadata.name"

func maySelect(x *kube.Index, selector kube.Selector, namespace string) bool {
	labels := map[string]string{nameLabel: namespace}
	definitions := x.Candidates(kube.NamespaceKind, "", namespace)
	for _, o := range definitions {
		if o.Get("metadata", "labels").Unknown() {
			return true
		}
		for key, value := range o.Labels() {
			labels[key] = cmp.Or(labels[key], value)
		}
	}
	if len(definitions) > 1 || len(definitions) == 0 && !asksOnlyForName(selector) {
		return true
	}
	return selector.Matches(labels)
}

func asksOnlyForName(selector kube.Selector) bool {
	for key := range selector.Get("matchLabels").Fields() {
		if key != nameLabel {
			return false
		}
	}
	return !slices.ContainsFunc(selector.Get("matchExpressions").Items(), func(e manifest.Value) bool { return e.Get("key").Str() != nameLabel })
}

// sharesHostname reports whether some request can match both a listener's hostname and one of a route's.
func sharesHostname(listener, route manifest.Value) bool {
	if listener.Str() == "" || route.Len() == 0 || kube.IsUnsettled(listener) {
		return true
	}
	return slices.ContainsFunc(route.Items(), func(host manifest.Value) bool {
		return kube.IsUnsettled(host) || covers(listener.Str(), host.Str()) || covers(host.Str(), listener.Str())
	})
}

// covers reports whether a hostname is the pattern or lies under its wildcard, at any depth.
func covers(pattern, host string) bool {
	suffix, wild := strings.CutPrefix(pattern, "*")
	return pattern == host || wild && strings.HasSuffix(host, suffix)
}
