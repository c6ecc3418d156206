package websocket

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// wireEdge gives each route to the port what the entry's ingress controller needs.
func (d declaredPort) wireEdge(p *rule.Pass) {
	edge := d.entry.Edge
	if edge == "" || edge == EdgeGatewayAPI || !d.TLS && (edge == EdgeTraefik || edge == EdgeHAProxy) { // these pass websockets on by themselves
		return
	}
	routed := false
	for _, r := range d.routes(p) {
		switch kind := kube.KindOf(r.Object()); {
		case kind == kube.IngressKind:
			d.wireIngress(p, r)
			if d.TLS {
				d.wireIngressTLS(p, r)
			}
		case kind == httpProxyKind && edge == EdgeContour:
			d.fill(p, r.Rule.Get("enableWebsockets"), true)
			if d.TLS {
				d.fillTLS(p, r.Get("protocol"), "tls")
			}
		case kind == kube.HTTPRouteKind && edge == EdgeTraefik && d.entry.AppProtocol: // from which Traefik takes the scheme
		default:
			continue
		}
		routed = true
	}
	if !routed {
		d.warnMissing(p, d.pod.Namespace, d.container.Value, fmt.Sprintf("%s sets edge: %s, but no Ingress in the input routes to port %d", d.setting, edge, d.Port),
			"route to the port, or remove edge from the entry")
	}
}

func (d declaredPort) wireIngress(p *rule.Pass, r route) {
	annotations, timeout := annotationsOf(r.Object()), strconv.Itoa(cmp.Or(d.entry.IdleTimeoutSeconds, 3600))
	switch d.entry.Edge {
	case EdgeIngressNginx:
		d.fill(p, annotations.Get("nginx.ingress.kubernetes.io/proxy-read-timeout"), timeout)
		d.fill(p, annotations.Get("nginx.ingress.kubernetes.io/proxy-send-timeout"), timeout)
	case EdgeNginxInc:
		d.include(p, annotations.Get("nginx.org/websocket-services"), r.port.Service.Name, "add it")
	case EdgeContour:
		d.include(p, annotations.Get("projectcontour.io/websocket-routes"), cmp.Or(r.Rule.Get("path").Str(), "/"), "add it")
	case EdgeAWSALB:
		d.wireALBTimeout(p, r.Object(), timeout)
	case EdgeTraefik, EdgeHAProxy, EdgeGatewayAPI:
	}
}

func annotationsOf(o *manifest.Object) manifest.Value { return o.Get("metadata", "annotations") }

// fill sets a field that has no value, and says so if it keeps another.
func (d declaredPort) fill(p *rule.Pass, at manifest.Value, value any) {
	if at.Str() == "" {
		d.request(p, at, fmt.Sprintf("%s of %s, and this is not set", d.statement(), d.pod), fmt.Sprintf("set it to %v", value), at.Set(value))
	} else if at.Str() != fmt.Sprint(value) {
		d.keep(p, at, value)
	}
}

// include adds an item to a comma-separated list, unless the item or its key is there.
func (d declaredPort) include(p *rule.Pass, at manifest.Value, item, remedy string) {
	key, _, isPair := strings.Cut(item, "=")
	_, hasKey := valueIn(at, key)
	switch list := strings.TrimRight(at.Str(), ", \n"); {
	case slices.Contains(itemsOf(at), item):
	case isPair && hasKey, strings.Contains(item, ","), at.Unknown():
		d.keep(p, at, item)
	default:
		d.request(p, at, fmt.Sprintf("%s of %s, and this list lacks %s", d.statement(), d.pod, item), remedy,
			at.Set(strings.TrimPrefix(list+","+item, ",")))
	}
}

func itemsOf(list manifest.Value) []string {
	items := strings.Split(list.Str(), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// valueIn reads a list of KEY=VALUE.
func valueIn(list manifest.Value, key string) (string, bool) {
	for _, item := range itemsOf(list) {
		if value, ok := strings.CutPrefix(item, key+"="); ok {
			return value, true
		}
	}
	return "", false
}

func (d declaredPort) keep(p *rule.Pass, at manifest.Value, wanted any) {
	p.Report(rule.Finding{
		Severity: rule.Info,
		At:       at,
		Message:  fmt.Sprintf("%s would set %v, but the chart's own value is kept", d.setting, wanted),
		Remedy:   "change it in the chart's values if it does not suit websockets",
	})
}
