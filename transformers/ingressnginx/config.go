package ingressnginx

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/kube"
)

// An OpenPort opens one TCP or UDP port on a Gateway or on ingress-nginx.
type OpenPort struct {
	// Target selects a Gateway, and then gives that kind. Otherwise it selects ingress-nginx:
	// the controller's workload in an inflated chart, or its Flux HelmRelease.
	Target types.Selector `json:"target" jsonschema:"required"`

	// Port is the port that clients dial.
	Port int `json:"port" jsonschema:"required,minimum=1,maximum=65535"`

	// Protocol is TCP, the default, or UDP.
	Protocol string `json:"protocol,omitempty" jsonschema:"enum=TCP,enum=UDP"`

	// Backend is where the traffic goes: namespace/service:port. For ingress-nginx it
	// may be a DNS name and a port, such as db.eu.example.com:5432, for which an
	// ExternalName Service is added. There, too, :PROXY accepts the PROXY protocol from clients,
	// and ::PROXY sends it to the backend. Only an entry with extraPorts may have none.
	Backend string `json:"backend,omitempty"`

	// ExtraPorts lists the port under controller.service.extraPorts in a
	// HelmRelease's values, for charts that serve it from a proxy beside the
	// controller. The upstream chart ignores that key.
	ExtraPorts bool `json:"extraPorts,omitempty"`

	// Replicas sets the number of controller pods, unless an autoscaler owns it.
	Replicas int `json:"replicas,omitempty" jsonschema:"minimum=1"`

	// KeepCapacity makes a rollout start a new controller pod before it stops an old one.
	KeepCapacity bool `json:"keepCapacity,omitempty"`
}

// Validate checks the form of the backend, and that the keys suit the target.
func (e OpenPort) Validate() error {
	if e.onGateway() && (e.ExtraPorts || e.Replicas != 0 || e.KeepCapacity) {
		return errors.New("extraPorts, replicas and keepCapacity are for ingress-nginx, not for a Gateway")
	}
	if e.Backend == "" {
		if e.ExtraPorts {
			return nil
		}
		return errors.New("backend is required")
	}
	b, err := parseBackend(e.Backend)
	switch {
	case err != nil:
	case e.onGateway() && (b.host != "" || b.options != ""):
		err = errors.New("a Gateway takes only namespace/service:port, with no DNS name and no :PROXY")
	case b.options != "" && e.Protocol == kube.UDP:
		err = errors.New("ingress-nginx has the PROXY protocol for TCP only")
	}
	if err != nil {
		return fmt.Errorf("backend %q: %w", e.Backend, err)
	}
	return nil
}

// onGateway goes by the target's kind alone, so that a target for ingress-nginx never opens a Gateway of the same name.
func (e OpenPort) onGateway() bool { return e.Target.Kind == kube.GatewayKind.Name }

func (e OpenPort) socket() kube.Socket {
	return kube.Socket{Number: e.Port, Protocol: cmp.Or(e.Protocol, kube.TCP)}
}

// A backend is a Service, or else a host, and a port.
type backend struct {
	namespace, service string
	host               string
	port               kube.PortID

	// options is what follows the port, such as ":PROXY".
	options string
}

// String spells a Service as ingress-nginx reads it.
func (b backend) String() string {
	return fmt.Sprintf("%s/%s:%v%s", b.namespace, b.service, b.port.Ref(), b.options)
}

func parseBackend(text string) (backend, error) {
	address, rest, _ := strings.Cut(text, ":")
	port, _, _ := strings.Cut(rest, ":")
	b := backend{options: rest[len(port):]}
	number, err := strconv.Atoi(port)
	switch {
	case strings.Contains(text, "${"):
		return b, errors.New("it cannot hold a variable")
	case err == nil && (number < 1 || number > 65535):
		return b, errors.New("the port is not between 1 and 65535")
	case err == nil:
		b.port.Number = number
	case kube.DNSLabel.Valid(port):
		b.port.Name = port
	default:
		return b, errBackendForm
	}
	if !slices.Contains([]string{"", ":PROXY", "::PROXY", ":PROXY:PROXY"}, b.options) {
		return b, errors.New("only :PROXY, ::PROXY or :PROXY:PROXY may follow the port")
	}
	if namespace, service, ok := strings.Cut(address, "/"); ok {
		if b.namespace, b.service = namespace, service; !kube.DNSLabel.Valid(namespace) || !kube.DNSLabel.Valid(service) {
			return b, errBackendForm
		}
		return b, nil
	}
	b.host = address
	return b, b.checkHost()
}

var errBackendForm = errors.New("expected namespace/service:port, or a DNS name and a port, such as db.example.com:5432")

func (b backend) checkHost() error {
	ip, _ := netip.ParseAddr(b.host)
	switch {
	case len(validation.IsFullyQualifiedDomainName(nil, b.host)) > 0:
		return errBackendForm
	case ip.IsLoopback():
		return errors.New("ingress-nginx refuses a loopback address")
	case b.port.Number == 0:
		return errors.New("a DNS name needs the port's number")
	}
	return nil
}
