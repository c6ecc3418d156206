package websocket

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// noTimeout switches a timeout off. Left unset, it is the controller's: 15 seconds in Envoy Gateway.
const noTimeout = "0s"

// wireGateway makes an HTTPRoute reach the port, and keeps its timeouts from closing websockets.
// Controllers pass the upgrade on by themselves.
func (d declaredPort) wireGateway(p *rule.Pass) {
	all := d.routes(p)
	switch routes := slices.DeleteFunc(slices.Clone(all), func(r route) bool { return !isHTTPRouteBackend(r.RouteBackend) }); {
	case len(routes) > 0:
		routes = slices.DeleteFunc(routes, func(r route) bool { return p.Excluded(r.Object()) })
		d.wireTimeouts(p, routes)
		d.checkBackendTLS(p, routes)
	case len(all) > 0 && d.entry.Edge != EdgeGatewayAPI: // clients may come another way, as through an Ingress
	case !d.reroute(p, d.servicePorts(p)) && d.entry.Edge == EdgeGatewayAPI:
		d.warnMissing(p, d.pod.Namespace, d.container.Value, fmt.Sprintf("%s sets edge: %s, but no HTTPRoute in the input can lead to port %d", d.setting, d.entry.Edge, d.Port),
			"add a rule for the port to an HTTPRoute, or remove edge from the entry")
	}
}

func isHTTPRouteBackend(b kube.RouteBackend) bool {
	return kube.KindOf(b.Object()) == kube.HTTPRouteKind && !b.IsMirror()
}

// wireTimeouts goes by the rules that are for websockets. If a route marks none, any rule may carry them.
func (d declaredPort) wireTimeouts(p *rule.Pass, routes []route) {
	marked, rules := map[*manifest.Object]bool{}, map[*manifest.Object]int{}
	for _, r := range routes {
		marked[r.Object()] = marked[r.Object()] || isForWebsockets(r.Rule)
		rules[r.Object()]++
	}
	for _, r := range routes {
		if marked[r.Object()] && !isForWebsockets(r.Rule) {
			continue
		}
		for _, key := range []string{"request", "backendRequest"} {
			at := r.Rule.Get("timeouts", key)
			switch limit, err := time.ParseDuration(at.Str()); {
			case !at.Exists() && key == "request":
				d.request(p, at, d.statement()+", and the controller's default timeout may close them", "set it to "+noTimeout, at.Set(noTimeout))
			case !at.Exists(), err == nil && limit == 0:
			case err != nil:
				d.keep(p, at, noTimeout)
			case marked[r.Object()] || rules[r.Object()] == 1:
				d.request(p, at, fmt.Sprintf("%s, and this timeout may close them after %s", d.statement(), at.Str()), "set it to "+noTimeout, at.Set(noTimeout))
			default:
				p.Report(rule.Finding{
					Severity: rule.Warning, At: at, Suggestion: true, Fix: []manifest.Edit{at.Set(noTimeout)},
					Message: fmt.Sprintf("%s, and if they take this rule, its timeout may close them after %s", d.statement(), at.Str()),
					Remedy:  "set it to " + noTimeout,
				})
			}
		}
	}
}

// isForWebsockets reports whether a rule matches the Upgrade header, or a path that is named for websockets.
func isForWebsockets(routeRule manifest.Value) bool {
	return slices.ContainsFunc(routeRule.Get("matches").Items(), matchesWebsockets)
}

func matchesWebsockets(match manifest.Value) bool {
	return namesWebsockets(match.Get("path", "value").Str()) || slices.ContainsFunc(match.Get("headers").Items(), func(header manifest.Value) bool {
		return strings.EqualFold(header.Get("name").Str(), "Upgrade")
	})
}

func namesWebsockets(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '/' }), func(word string) bool {
		return word == "ws" || word == "wss" || word == "socket.io" || strings.HasPrefix(word, "websocket")
	})
}

var backendTLSPolicyKind = kube.Kind{Group: kube.GatewayGroup, Name: "BackendTLSPolicy"}

// A tlsTarget is a Service's port that a BackendTLSPolicy covers; with no name, all of them.
type tlsTarget struct {
	service *manifest.Object
	port    string
}

func hasBackendTLSPolicy(p *rule.Pass, port kube.ServicePort) bool {
	covered := rule.Shared(p, func() map[tlsTarget]bool {
		covered := map[tlsTarget]bool{}
		for _, policy := range p.OfKind(backendTLSPolicyKind) {
			for _, ref := range policy.Get("spec", "targetRefs").All {
				covered[tlsTarget{p.Find(kube.KindIn(ref, kube.ServiceKind), policy.Namespace, ref.Get("name").Str()), ref.Get("sectionName").Str()}] = true
			}
		}
		return covered
	})
	return covered[tlsTarget{port.Service.Object, ""}] || covered[tlsTarget{port.Service.Object, port.Name()}]
}

// checkBackendTLS only warns, since a BackendTLSPolicy needs a hostname and a certificate authority.
func (d declaredPort) checkBackendTLS(p *rule.Pass, routes []route) {
	if !d.TLS || d.entry.Edge != EdgeGatewayAPI {
		return
	}
	if i := slices.IndexFunc(routes, func(r route) bool { return !hasBackendTLSPolicy(p, r.port) }); i >= 0 {
		r := routes[i]
		d.warnMissing(p, r.port.Service.Namespace, r.Value,
			fmt.Sprintf("%s, and no BackendTLSPolicy tells the Gateway to speak TLS to %s", d.statement(), r.port.Service), "add a BackendTLSPolicy for the Service")
	}
}

// rejectsAppProtocol returns why a controller would drop a route's backend if the port
// had the websocket appProtocol, and what to do instead. NGINX Gateway Fabric is the strictest.
func (d declaredPort) rejectsAppProtocol(p *rule.Pass, port kube.ServicePort) (reason, remedy string) {
	for _, r := range d.routes(p) {
		if r.port.Service != port.Service || r.port.Number() != port.Number() {
			continue
		}
		switch kind := kube.KindOf(r.Object()); {
		case kind == kube.GRPCRouteKind, kind == kube.TLSRouteKind && !d.TLS:
			return r.Object().String() + " leads here too", "remove appProtocol from the entry"
		case kind == kube.HTTPRouteKind && d.TLS && d.entry.Edge != EdgeTraefik && !hasBackendTLSPolicy(p, port):
			return r.Object().String() + " leads here without a BackendTLSPolicy", "add a BackendTLSPolicy for the Service"
		}
	}
	return "", ""
}
