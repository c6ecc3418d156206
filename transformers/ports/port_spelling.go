package ports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Helm's quote filter and hand-written values give spellings that have one
// meaning, but that Kubernetes does not accept.
var portSpelling = rule.Rule{
	ID:    "port-spelling",
	Phase: rule.Normalize,
	Each: func(p *rule.Pass, o *manifest.Object) {
		if w, ok := kube.AsWorkload(o); ok {
			for _, c := range allContainers(w) {
				spellPorts(p, c.Get("ports"), "containerPort", "hostPort")
				for _, ref := range containerRefs(c) {
					unquote(p, ref)
					capitalize(p, ref.Parent().Get("scheme"), "HTTP", "HTTPS")
				}
			}
		}
		switch kube.KindOf(o) {
		case kube.ServiceKind:
			spellPorts(p, o.Get("spec", "ports"), "port", "targetPort", "nodePort")
		case kube.NetworkPolicyKind:
			for _, ports := range policyPortLists(o) {
				spellPorts(p, ports, "port", "endPort")
			}
		case kube.IngressKind, kube.HTTPRouteKind, kube.GRPCRouteKind, kube.TLSRouteKind, kube.TCPRouteKind, kube.UDPRouteKind:
			for _, b := range kube.RouteBackendsOf(o) {
				if b.Port.Key() != "name" {
					unquote(p, b.Port)
				}
			}
		case kube.ServiceMonitorKind, kube.PodMonitorKind:
			unquote(p, refsAt(kube.Monitor{Object: o}.Endpoints(), "targetPort", "portNumber")...)
		}
	},
}

func spellPorts(p *rule.Pass, ports manifest.Value, numberFields ...string) {
	for _, port := range ports.Items() {
		unquote(p, refsAt([]manifest.Value{port}, numberFields...)...)
		capitalize(p, port.Get("protocol"), kube.TCP, kube.UDP, kube.SCTP)
	}
}

func unquote(p *rule.Pass, refs ...kube.PortRef) {
	for _, ref := range refs {
		if ref.Type() != manifest.String || ref.Number() == 0 {
			continue
		}
		p.Report(rule.Finding{
			Severity: rule.Error,
			At:       ref.Value,
			Message:  fmt.Sprintf("%q is in quotes, so it is neither a port's number nor a valid name", ref.Str()),
			Remedy:   "remove the quotes",
			Fix:      []manifest.Edit{ref.Set(ref.Number())},
		})
	}
}

func capitalize(p *rule.Pass, v manifest.Value, allowed ...string) {
	upper := strings.ToUpper(v.Str())
	if upper == v.Str() || !slices.Contains(allowed, upper) {
		return
	}
	p.Report(rule.Finding{
		Severity: rule.Error,
		At:       v,
		Message:  fmt.Sprintf("the API server refuses the %s %q", v.Key(), v.Str()),
		Remedy:   "write " + upper,
		Fix:      []manifest.Edit{v.Set(upper)},
	})
}
