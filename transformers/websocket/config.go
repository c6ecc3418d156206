package websocket

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// A Declaration says that a container serves websockets on a port. Its container
// port, probes, Service and NetworkPolicy are made to agree.
type Declaration struct {
	// Target selects the workloads.
	Target types.Selector `json:"target" jsonschema:"required"`

	// Container is needed only if the pod has several and none is known to have the port.
	Container string `json:"container,omitempty"`

	// Port is the number that the container listens on, or the name of one of its ports.
	Port Port `json:"port" jsonschema:"required"`

	// TLS says whether the container itself speaks TLS on the port. Left out, it
	// is read from a known app's config; failing that, no probe's scheme changes.
	TLS *bool `json:"tls,omitempty"`

	// Probes says which of the container's probes go to the port: those that
	// contradict the declaration (auto, the default), all, or none.
	Probes Probes `json:"probes,omitempty" jsonschema:"enum=auto,enum=all,enum=none"`

	// Service names the Service, of any type, that exposes the port. Left out, the
	// port is added only to the pod's one ClusterIP Service.
	Service string `json:"service,omitempty"`

	// ServicePort is the number that clients dial. The default is the container's.
	ServicePort int `json:"servicePort,omitempty" jsonschema:"minimum=1,maximum=65535"`

	// AppProtocol marks the Service's port as kubernetes.io/ws or kubernetes.io/wss,
	// unless a controller would then reject a route to it. Plain websockets need neither.
	AppProtocol bool `json:"appProtocol,omitempty"`

	// Edge names the ingress controller, and the routes to the port get what it needs for
	// websockets. With gateway-api, an HTTPRoute to the Service may gain a rule for the port.
	Edge Edge `json:"edge,omitempty" jsonschema:"enum=ingress-nginx,enum=nginx-inc,enum=contour,enum=aws-alb,enum=traefik,enum=haproxy,enum=gateway-api"`

	// IdleTimeoutSeconds is how long ingress-nginx or an AWS ALB keeps a silent
	// connection open. The default is 3600.
	IdleTimeoutSeconds int `json:"idleTimeoutSeconds,omitempty" jsonschema:"minimum=1"`

	// Replicas sets a Deployment's replica count, unless an autoscaler owns it.
	Replicas int `json:"replicas,omitempty" jsonschema:"minimum=1"`

	// KeepCapacity makes a Deployment start each new pod before it stops an old one.
	KeepCapacity bool `json:"keepCapacity,omitempty"`
}

// Validate reports keys that contradict each other.
func (d Declaration) Validate() error {
	const albLimit = 4000
	switch {
	case d.IdleTimeoutSeconds > 0 && d.Edge != EdgeIngressNginx && d.Edge != EdgeAWSALB:
		return fmt.Errorf("idleTimeoutSeconds needs edge %s or %s", EdgeIngressNginx, EdgeAWSALB)
	case d.IdleTimeoutSeconds > albLimit && d.Edge == EdgeAWSALB:
		return fmt.Errorf("an AWS ALB allows an idleTimeoutSeconds of at most %d", albLimit)
	}
	return nil
}

// A Port is a port's number, in digits, or its name.
type Port string

// UnmarshalJSON takes a number or a string.
func (p *Port) UnmarshalJSON(data []byte) error {
	text, err := strconv.Unquote(string(data))
	if err != nil {
		text = string(data)
		if _, err := strconv.Atoi(text); err != nil {
			return errors.New("expected a port's number or name")
		}
	}
	*p = Port(text)
	return nil
}

// Validate reports a port that is empty or out of range.
func (p Port) Validate() error {
	if strings.Trim(string(p), "-0123456789") == "" && p.number() == 0 {
		return fmt.Errorf("%q is neither a name nor a number from 1 to 65535", string(p))
	}
	return nil
}

func (p Port) number() int {
	n, err := strconv.ParseUint(string(p), 10, 16)
	if err != nil {
		return 0
	}
	return int(n)
}

// Probes says which probes a Declaration moves.
type Probes string

// The values of Probes.
const (
	ProbesAuto Probes = "auto"
	ProbesAll  Probes = "all"
	ProbesNone Probes = "none"
)

// An Edge is an ingress controller, or any controller of the Gateway API.
type Edge string

// The edges.
const (
	EdgeIngressNginx Edge = "ingress-nginx"
	EdgeNginxInc     Edge = "nginx-inc"
	EdgeContour      Edge = "contour"
	EdgeAWSALB       Edge = "aws-alb"
	EdgeTraefik      Edge = "traefik"
	EdgeHAProxy      Edge = "haproxy"
	EdgeGatewayAPI   Edge = "gateway-api"
)

// A PulsarProxy chooses how to repair the websockets of StreamNative's
// PulsarProxy objects, whose pods an operator makes in the cluster.
type PulsarProxy struct {
	// Target selects the PulsarProxy objects. Those with TLS on are left alone.
	Target types.Selector `json:"target" jsonschema:"required"`

	// Websocket is the remedy. With embedded the proxy itself serves websockets;
	// admission-policy repairs the websocket container's probes as pods are created.
	Websocket Remedy `json:"websocket" jsonschema:"required,enum=embedded,enum=admission-policy"`

	// Namespace is where the admission policy applies, for a PulsarProxy that names none.
	Namespace string `json:"namespace,omitempty"`

	// PolicyVersion is the admission policy's API version: v1beta1, the default,
	// or v1, which Kubernetes serves from 1.36.
	PolicyVersion string `json:"policyVersion,omitempty" jsonschema:"enum=v1beta1,enum=v1"`
}

// Validate reports keys that the remedy has no use for.
func (p PulsarProxy) Validate() error {
	if p.Websocket != RemedyAdmissionPolicy && (p.Namespace != "" || p.PolicyVersion != "") {
		return fmt.Errorf("namespace and policyVersion need websocket: %s", RemedyAdmissionPolicy)
	}
	return nil
}

// A Remedy is a way to repair a PulsarProxy.
type Remedy string

// The remedies.
const (
	RemedyEmbedded        Remedy = "embedded"
	RemedyAdmissionPolicy Remedy = "admission-policy"
)
