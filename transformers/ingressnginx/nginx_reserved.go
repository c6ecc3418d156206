package ingressnginx

import (
	"strconv"

	"github.com/chartmend/chartmend/internal/kube"
)

// listeners are the ports that ingress-nginx keeps for itself, for UDP as well:
// the flag that moves each, its default, and its key under containerPorts in Bitnami's chart.
var listeners = []struct {
	flag     string
	number   int
	key, use string
}{
	{"http-port", 80, "http", "HTTP"},
	{"https-port", 443, "https", "HTTPS"},
	{"ssl-passthrough-proxy-port", 442, "", "SSL passthrough"},
	{"default-server-port", 8181, "defaultServer", "its default server"},
	{"profiler-port", 10245, "profiler", "its profiler"},
	{"status-port", 10246, "status", "its status"},
	{"stream-port", 10247, "stream", "configuring streams"},
	{"healthz-port", 10254, "metrics", "health checks and metrics"},
}

// flags returns the value of one of the controller's flags, or "".
type flags func(name string) string

// port returns the number that a listener has.
func (f flags) port(flag string) int {
	if number, err := strconv.Atoi(f(flag)); err == nil {
		return number
	}
	for _, l := range listeners {
		if l.flag == flag {
			return l.number
		}
	}
	return 0
}

// checkReserved refuses the controller's own ports. webhook is its admission webhook's, or 0.
func (o opening) checkReserved(f flags, webhook int) *refusal {
	at := o.controller.Get("metadata", "name")
	for _, l := range listeners {
		if f.port(l.flag) == o.Port {
			return refuse(at, chooseAnother, "ingress-nginx reserves port %d for %s (--%s)", o.Port, l.use, l.flag)
		}
	}
	if o.socket() == (kube.Socket{Number: webhook, Protocol: kube.TCP}) {
		return refuse(at, chooseAnother, "ingress-nginx reserves port %d for its admission webhook (--validating-webhook)", o.Port)
	}
	return nil
}
