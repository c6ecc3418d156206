package ports

import (
	"cmp"
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// The API server dials a port of the Service, by default 443. Making a webhook
// reachable changes what the cluster admits, so this never repairs by default.
var unresolvedWebhookPort = rule.Rule{
	ID: "unresolved-webhook-port",
	Run: func(p *rule.Pass) {
		const defaultPort = 443
		for _, ref := range dialledServices(p.Index) {
			o := p.Find(kube.ServiceKind, ref.Get("namespace").Str(), ref.Get("name").Str())
			if o == nil || ref.Unknown() {
				continue
			}
			s, number := viewOf(p).service(kube.Service{Object: o}), cmp.Or(kube.PortRef{Value: ref.Get("port")}.Number(), defaultPort)
			if _, has := s.ports.numbered(number, kube.TCP); has || s.unknown || s.Type() == "ExternalName" {
				continue
			}
			var m match
			if meant := portsTargeting(fmt.Sprint(number), s); len(meant) == 1 {
				m = match{id: kube.PortID{Number: meant[0].Number()}, because: "that is the target of its port " + kube.Describe(meant[0])}
			} else if only, ok := s.onlyPort(); ok {
				m = match{id: kube.PortID{Number: only.Number()}, because: "its only port is " + kube.Describe(only)}
			}
			if port, ok := s.ports.numbered(m.id.Number, kube.TCP); ok {
				m.requires = []manifest.Edit{port.Get("port").Require()}
			}
			p.Report(m.conclude(rule.Finding{
				At:       ref.Get("port"),
				RestsOn:  rule.Absence,
				Evidence: []*manifest.Object{o},
				Message:  fmt.Sprintf("the API server dials port %d, which %s lacks", number, s),
				Remedy:   "add the port to the Service, or use one that it has: " + kube.DescribeAll(s.ports.all),
			}))
		}
	},
}

// dialledServices returns the references to Services of admission webhooks, APIServices and CRD conversions.
func dialledServices(x *kube.Index) []manifest.Value {
	var refs []manifest.Value
	add := func(ref manifest.Value) {
		if ref.Has("name") {
			refs = append(refs, ref)
		}
	}
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		for _, o := range x.OfKind(kube.Kind{Group: "admissionregistration.k8s.io", Name: kind}) {
			for _, hook := range o.Get("webhooks").Items() {
				add(hook.Get("clientConfig", "service"))
			}
		}
	}
	for _, o := range x.OfKind(kube.Kind{Group: "apiregistration.k8s.io", Name: "APIService"}) {
		add(o.Get("spec", "service"))
	}
	for _, o := range x.OfKind(kube.CRDKind) {
		if conversion := o.Outline().Get("spec", "conversion"); conversion.Get("strategy").Str() == "Webhook" {
			add(conversion.Get("webhook", "clientConfig", "service"))
			add(conversion.Get("webhookClientConfig", "service"))
		}
	}
	return refs
}
