package websocket

import (
	"cmp"
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/websocket/internal/app"
)

const (
	pulsarProxyRule = "pulsar-proxy-websocket-probe"
	proxyFault      = "the operator is reported to probe the websocket container over HTTPS although TLS is off, so its pods never get ready"
)

// The faulty probes are in pods that a build never sees, and each remedy has a price, so the user chooses.
func pulsarProxyWebsocket(entries []PulsarProxy) rule.Rule {
	return rule.Rule{
		ID:    pulsarProxyRule,
		Phase: rule.Repair, // websocket-port-unexposed must see the Service that it adds
		Run: func(p *rule.Pass) {
			chosen := map[*manifest.Object]proxyRequest{}
			for i, entry := range entries {
				serveProxies(p, entry, fmt.Sprintf("pulsarProxies[%d]", i), chosen)
			}
			for _, o := range p.OfKind(pulsarProxyKind) {
				x := proxy{o}
				if _, ok := chosen[o]; !ok && x.sidecarSwitch().IsTrue() && x.tlsOff() && x.policyIn(p, x.Namespace) == nil {
					x.warn(p)
				}
			}
		},
	}
}

// warn suggests the remedy that the vendor advises, where nothing stands in its way.
func (x proxy) warn(p *rule.Pass) {
	f := rule.Finding{
		Severity: rule.Warning,
		At:       x.sidecarSwitch(),
		Message:  proxyFault,
		Remedy: fmt.Sprintf("serve websockets from the proxy itself (in pulsarProxies, websocket: %s), "+
			"or repair the probes at admission (websocket: %s)", RemedyEmbedded, RemedyAdmissionPolicy),
		RestsOn: rule.Absence,
	}
	port, known := x.webPort()
	service := x.serviceTo(port)
	if known && !x.Get("metadata", "name").Unknown() && len(p.Candidates(pulsarProxyKind, x.Namespace, x.Name)) == 1 &&
		len(p.Candidates(kube.ServiceKind, x.Namespace, service.Metadata.Name)) == 0 {
		f.Fix, f.Suggestion = append(x.embedEdits(), x.AddBeside(service)), true
	}
	p.Report(f)
}

func (x proxy) webPort() (port int, known bool) {
	at := x.custom("webServicePort")
	port = kube.PortRef{Value: at}.Number()
	return cmp.Or(port, app.PulsarWebPort), port != 0 || !at.Exists()
}

func (x proxy) embedEdits() []manifest.Edit {
	return []manifest.Edit{x.sidecarSwitch().Set(false), x.Get("spec", "config", "custom", app.PulsarPrefix+"webSocketServiceEnabled").Set("true")}
}

// A proxyRequest is an entry of pulsarProxies as it applies to one object.
type proxyRequest struct {
	proxy
	entry   PulsarProxy
	setting string
}

func serveProxies(p *rule.Pass, entry PulsarProxy, setting string, chosen map[*manifest.Object]proxyRequest) {
	targets := p.Targets(setting+".target", entry.Target, pulsarProxyKind.Name, func(o *manifest.Object) bool {
		return kube.KindOf(o) == pulsarProxyKind
	})
	idle := true
	for _, o := range targets {
		r := proxyRequest{proxy{o}, entry, setting}
		if earlier, ok := chosen[o]; ok {
			p.Refuse(r.setting, o.Get("metadata", "name"), earlier.setting+" selects this object too", "narrow one of the targets")
			idle = false
			continue
		}
		chosen[o] = r
		idle = !r.serve(p) && idle
	}
	if idle && len(targets) > 0 {
		p.Report(rule.Finding{
			Severity: rule.Info,
			Setting:  setting,
			Message:  "each PulsarProxy that the entry selects has TLS on or websockets off, and is left alone",
			Remedy:   "remove the entry, or correct its target",
		})
	}
}

// serve applies the remedy, and returns false if the proxy needs none.
func (r proxyRequest) serve(p *rule.Pass) bool {
	embeddedSwitch := r.custom("webSocketServiceEnabled")
	if r.tlsSwitch().IsTrue() {
		return false
	}
	if twins := p.Candidates(pulsarProxyKind, r.Namespace, r.Name); len(twins) > 1 {
		p.Refuse(r.setting, r.Get("metadata", "name"), "another PulsarProxy has this name, and would get the same Service", "remove or rename one of them")
		return true
	}
	for _, v := range []manifest.Value{r.Get("metadata", "name"), r.tlsSwitch(), r.sidecarSwitch(), embeddedSwitch} {
		if v.Unknown() {
			p.Refuse(r.setting, v, "this field holds a variable", "write its value out")
			return true
		}
	}
	sidecar := r.sidecarSwitch().IsTrue()
	switch {
	case !r.tlsOff(), !sidecar && embeddedSwitch.Str() != "true":
		return false
	case sidecar && r.entry.Websocket == RemedyAdmissionPolicy:
		r.repairAtAdmission(p)
	default:
		r.embed(p)
	}
	return true
}

func (r proxyRequest) embed(p *rule.Pass) {
	port, known := r.webPort()
	if !known {
		p.Refuse(r.setting, r.custom("webServicePort"), "the proxy's web port is not a number", "write its value out")
		return
	}
	service, ok := r.ensure(p, r.serviceTo(port))
	if !ok {
		return
	}
	if r.sidecarSwitch().IsTrue() {
		r.request(p, proxyFault, fmt.Sprintf("serve websockets from the proxy itself, as %s asks", r.setting), r.embedEdits()...)
	}
	r.expose(p, port, service)
	if policy := r.policyIn(p, cmp.Or(r.Namespace, r.entry.Namespace)); policy != nil {
		p.Report(rule.Finding{
			Severity: rule.Info,
			At:       policy.Root(),
			Message:  fmt.Sprintf("%s has no websocket container for this policy to repair", r.proxy),
			Remedy:   "delete the policy and its binding",
		})
	}
}

func (r proxyRequest) repairAtAdmission(p *rule.Pass) {
	namespace := cmp.Or(r.Namespace, r.entry.Namespace)
	if at := r.Get("metadata", "namespace"); namespace == "" || at.Unknown() {
		p.Refuse(r.setting, at, "the policy is cluster-wide and must be confined to a namespace, which is not known", "set namespace in the entry or on the object")
		return
	}
	service, ok := r.ensure(p, r.serviceTo(operatorWebsocketPort))
	if !ok {
		return
	}
	policy, binding := r.admissionPolicy(namespace, cmp.Or(r.entry.PolicyVersion, "v1beta1"))
	if fix, ok := r.ensure(p, policy, binding); ok {
		r.request(p, proxyFault, fmt.Sprintf("correct the probes of new pods with MutatingAdmissionPolicy %s, as %s asks; "+
			"pods that already run must be deleted", policy.Metadata.Name, r.setting), fix...)
		r.expose(p, operatorWebsocketPort, service)
	}
}

type serviceSpec struct {
	Type     string                 `json:"type"`
	Selector map[string]string      `json:"selector"`
	Ports    []kube.ServicePortSpec `json:"ports"`
}

func (x proxy) serviceName() string { return safeName(x.Name, "-proxy-websocket") }

func (x proxy) serviceTo(targetPort int) kube.ObjectSpec {
	return newGenerated("v1", kube.ServiceKind.Name, x.Namespace, x.serviceName(), serviceSpec{
		Type:     "ClusterIP",
		Selector: x.podLabels(),
		Ports:    []kube.ServicePortSpec{{Name: operatorPortName, Port: operatorWebsocketPort, TargetPort: targetPort}},
	})
}

// expose reports the edits that make or update the proxy's Service.
func (r proxyRequest) expose(p *rule.Pass, targetPort int, fix []manifest.Edit) {
	r.request(p, fmt.Sprintf("%s needs a Service for the websockets on port %d", r.setting, targetPort),
		fmt.Sprintf("have Service %s send port %d there", r.serviceName(), operatorWebsocketPort), fix...)
}

func (r proxyRequest) request(p *rule.Pass, message, remedy string, fix ...manifest.Edit) {
	p.Report(rule.Finding{Severity: rule.Info, Requested: true, At: r.sidecarSwitch(), Message: message, Remedy: remedy, Fix: fix})
}
