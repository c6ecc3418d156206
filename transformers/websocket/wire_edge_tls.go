package websocket

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// wireIngressTLS makes the edge speak TLS to the port, or warns that it cannot.
// Most controllers have one switch for several backends, which must then all speak TLS.
func (d declaredPort) wireIngressTLS(p *rule.Pass, r route) {
	ingress, service := annotationsOf(r.Object()), annotationsOf(r.port.Service.Object)
	ofIngress, ofService := routesOf(p).byObject[r.Object()], routesOf(p).byService[r.port.Service]
	set := func(at manifest.Value, value string, backends []kube.RouteBackend) {
		if at.Str() != "" || d.allSpeakTLS(p, at, backends) {
			d.fillTLS(p, at, value)
		}
	}
	// For these controllers an annotation on the Service beats the same on the Ingress.
	setUnlessOverridden := func(key, value string) {
		if service.Has(key) {
			d.fillTLS(p, service.Get(key), value)
		} else {
			set(ingress.Get(key), value, ofIngress)
		}
	}
	switch d.entry.Edge {
	case EdgeIngressNginx:
		set(ingress.Get("nginx.ingress.kubernetes.io/backend-protocol"), "HTTPS", ofIngress)
	case EdgeAWSALB:
		setUnlessOverridden("alb.ingress.kubernetes.io/backend-protocol", "HTTPS")
	case EdgeHAProxy: // two controllers go by that name, and each ignores the other's annotation
		setUnlessOverridden("haproxy.org/server-ssl", "true")
		setUnlessOverridden("haproxy-ingress.github.io/secure-backends", "true")
	case EdgeTraefik:
		at := service.Get("traefik.ingress.kubernetes.io/service.serversscheme")
		if byConvention := r.port.Number() == 443 || strings.HasPrefix(r.port.Name(), "https"); at.Exists() || !byConvention {
			set(at, "https", ofService)
		}
	case EdgeNginxInc:
		at, name := ingress.Get("nginx.org/ssl-services"), r.port.Service.Name
		both := slices.DeleteFunc(slices.Clone(ofService), func(b kube.RouteBackend) bool { return b.Object() != r.Object() })
		if !slices.Contains(itemsOf(at), name) && d.allSpeakTLS(p, at, both) {
			d.includeTLS(p, at, name)
		}
	case EdgeContour:
		d.wireContourTLS(p, r.port)
	}
}

func (d declaredPort) wireContourTLS(p *rule.Pass, port kube.ServicePort) {
	number := strconv.Itoa(port.Number())
	annotation := func(protocol string) (at manifest.Value, listsPort bool) {
		at = annotationsOf(port.Service.Object).Get("projectcontour.io/upstream-protocol." + protocol)
		return at, slices.ContainsFunc(itemsOf(at), func(item string) bool { return item == number || item != "" && item == port.Name() })
	}
	if at := port.Get("appProtocol"); at.Exists() {
		d.warnNoTLS(p, at, "Contour ignores its TLS annotation on a port that has an appProtocol", "remove appProtocol, or route with an HTTPProxy")
		return
	}
	for _, protocol := range []string{"h2", "h2c"} {
		if at, listed := annotation(protocol); listed {
			d.warnNoTLS(p, at, "this annotation gives the port another protocol", "remove the port from it in the chart's values")
			return
		}
	}
	if at, listed := annotation("tls"); !listed {
		d.includeTLS(p, at, number)
	}
}

// allSpeakTLS warns unless they do.
func (d declaredPort) allSpeakTLS(p *rule.Pass, at manifest.Value, backends []kube.RouteBackend) bool {
	plain := slices.ContainsFunc(backends, func(b kube.RouteBackend) bool { return !d.all.backendSpeaksTLS(p, b) })
	if plain {
		d.warnNoTLS(p, at, "its annotation would affect other backends too",
			fmt.Sprintf("give the websocket port its own %s", at.Object().Kind))
	}
	return !plain
}

func (d declaredPort) fillTLS(p *rule.Pass, at manifest.Value, value string) {
	if at.Str() == "" {
		d.fill(p, at, value)
	} else if !strings.EqualFold(at.Str(), value) {
		d.warnNoTLS(p, at, fmt.Sprintf("the chart's own value, %s, is kept", at.Str()), fmt.Sprintf("set it to %s in the chart's values", value))
	}
}

func (d declaredPort) includeTLS(p *rule.Pass, at manifest.Value, item string) {
	if at.Unknown() {
		d.warnNoTLS(p, at, "this list holds a variable", fmt.Sprintf("see that it has %s", item))
	} else {
		d.include(p, at, item, "add it")
	}
}

func (d declaredPort) warnNoTLS(p *rule.Pass, at manifest.Value, reason, remedy string) {
	d.warn(p, at, fmt.Sprintf("%s, but %s cannot be set to use TLS: %s", d.statement(), d.entry.Edge, reason), remedy)
}
