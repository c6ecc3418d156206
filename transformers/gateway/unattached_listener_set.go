package gateway

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A Gateway takes no ListenerSet unless it says so, and no listener that clashes with another.
var unattachedListenerSet = rule.Rule{
	ID: "unattached-listener-set",
	Run: func(p *rule.Pass) {
		merged := map[*manifest.Object]listenerTable{}
		for _, set := range p.OfKind(kube.ListenerSetKind) {
			ref := kube.ParentRefs(set)[0]
			gateway := p.ParentOf(ref)
			if gateway == nil || ref.Kind() != kube.GatewayKind {
				continue
			}
			warn := func(at manifest.Value, message, remedy string) {
				p.Report(rule.Finding{Severity: rule.Warning, At: at, Message: message, Remedy: remedy, RestsOn: rule.Absence, Evidence: []*manifest.Object{gateway}})
			}
			if reason := refusesNamespace(p.Index, gateway.Get("spec", "allowedListeners", "namespaces"), "None", ref); reason != "" {
				warn(ref.Value, fmt.Sprintf("%s admits ListenerSets %s", gateway, reason), "admit this one in the Gateway's allowedListeners.namespaces")
				continue
			}
			if merged[gateway] == nil {
				merged[gateway] = listenerTable{}
				for _, l := range kube.Listeners(gateway) {
					merged[gateway].add(l)
				}
			}
			for _, l := range kube.Listeners(set) {
				if holder, clash := merged[gateway].add(l); clash != "" {
					warn(l.Value, fmt.Sprintf("listener %q of %s has port %d with %s, so only one of the two is served", holder.Name(), holder.Object(), l.Number(), clash),
						"give this listener a port or a hostname of its own")
				}
			}
		}
	},
}

// A listenerTable holds the listeners of one Gateway and its sets, by what each claims.
type listenerTable map[claim]kube.Listener

// A claim with no protocol is that of the first listener on the socket.
type claim struct {
	socket             kube.Socket
	protocol, hostname string
}

// add records a listener, or returns the one that it clashes with, and how.
func (t listenerTable) add(l kube.Listener) (holder kube.Listener, clash string) {
	if _, standard := kindsByProtocol[l.Protocol()]; !standard || l.Number() == 0 || kube.IsUnsettled(l.Get("hostname")) {
		return holder, ""
	}
	port, exact := claim{socket: l.Socket()}, claim{l.Socket(), l.Protocol(), l.Get("hostname").Str()}
	if holder, ok := t[exact]; ok {
		return holder, "the same protocol and hostname"
	}
	first, taken := t[port]
	if !taken {
		t[port] = l
	} else if first.Protocol() != l.Protocol() && (!routesBySNI(first) || !routesBySNI(l)) {
		return first, "the protocol " + first.Protocol()
	}
	t[exact] = l
	return holder, ""
}

func routesBySNI(l kube.Listener) bool { return l.Protocol() == "HTTPS" || l.Protocol() == "TLS" }
