package ingressnginx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

type externalSpec struct {
	Type         string                 `json:"type"`
	ExternalName string                 `json:"externalName"`
	Ports        []kube.ServicePortSpec `json:"ports"`
}

// backend returns the Service that ingress-nginx is to proxy to. For a DNS name
// that is an ExternalName Service, which the edits add or bring up to date.
func (o opening) backend() (backend, []manifest.Edit, *refusal) {
	b, _ := parseBackend(o.Backend) // the entry is valid
	if b.host == "" {
		return b, nil, o.checkService(b)
	}

	b.namespace = cmp.Or(o.controller.Namespace, o.Target.Namespace)
	if !kube.DNSLabel.Valid(b.namespace) {
		return b, nil, refuse(o.controller.Get("metadata", "namespace"), "set the namespace on the object or in the target",
			"ingress-nginx needs the namespace of the ExternalName Service, and %s has none", o.controller)
	}
	suffix := "-" + o.portName()
	stem := strings.ReplaceAll(o.controller.Name, ".", "-")
	if stem == "" || stem[0] < 'a' || stem[0] > 'z' { // a Service's name starts with one
		stem = "port-" + stem
	}
	b.service = strings.TrimRight(stem[:min(len(stem), kube.DNSLabel.Limit-len(suffix))], "-") + suffix
	// ingress-nginx finds the port by its number and protocol, and dials its targetPort.
	port := kube.ServicePortSpec{Name: o.portName(), Port: b.port.Number, Protocol: o.socket().Protocol, TargetPort: b.port.Number}
	spec := externalSpec{"ExternalName", b.host, []kube.ServicePortSpec{port}}

	existing := o.pass.Find(kube.ServiceKind, b.namespace, b.service)
	switch {
	case existing == nil:
		ref := manifest.Ref{APIVersion: "v1", Kind: "Service", Namespace: o.controller.Namespace, Name: b.service}
		return b, []manifest.Edit{o.controller.AddBeside(kube.Generated(openPortID, ref, spec))}, nil
	case existing.Annotation(kube.GeneratedByAnnotation) != openPortID:
		return b, nil, refuse(existing.Get("metadata", "name"), "rename that Service, or name it as the backend",
			"it needs a Service called %s, and the input has one that chartmend did not add", b.service)
	}
	return b, []manifest.Edit{
		existing.Get("spec", "externalName").Set(spec.ExternalName),
		existing.Get("spec", "ports").Set(spec.Ports),
	}, nil
}

// checkService refuses a port that the backend visibly lacks, which ingress-nginx would only log.
func (o opening) checkService(b backend) *refusal {
	s := kube.Service{Object: o.pass.Find(kube.ServiceKind, b.namespace, b.service)}
	if s.Object == nil || s.Get("spec", "ports").Unknown() {
		return nil
	}
	ports := slices.DeleteFunc(s.Ports(), func(p kube.ServicePort) bool { return p.Protocol() != o.socket().Protocol })
	if slices.ContainsFunc(ports, func(p kube.ServicePort) bool {
		return b.port == kube.PortID{Name: p.Name()} || b.port == kube.PortID{Number: p.Number()}
	}) {
		return nil
	}
	return refuse(s.Get("spec", "ports"), "use one that it has: "+kube.DescribeAll(ports), "%s has no %s port %s", s, o.socket().Protocol, b.port)
}
