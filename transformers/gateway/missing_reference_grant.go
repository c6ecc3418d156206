package gateway

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A grant is kept with what it gives access to, so it is missing only if the input has that, or its Namespace.
var missingReferenceGrant = rule.Rule{
	ID: "missing-reference-grant",
	Run: func(p *rule.Pass) {
		grants := kube.NewGrants(p.OfKind(kube.ReferenceGrantKind))
		for _, route := range p.Routes() {
			if !kube.ServesOnlyAMesh(route) { // which needs no grant
				var refs []manifest.Value
				for _, b := range kube.RouteBackendsOf(route) {
					refs = append(refs, b.Value)
				}
				checkGrants(p, grants, refs, kube.ServiceKind)
			}
		}
		for _, parent := range slices.Concat(p.OfKind(kube.GatewayKind), p.OfKind(kube.ListenerSetKind)) {
			var refs []manifest.Value
			for _, l := range kube.Listeners(parent) {
				if l.Get("tls", "mode").Str() != "Passthrough" { // which ignores them
					refs = append(refs, l.Get("tls", "certificateRefs").Items()...)
				}
			}
			checkGrants(p, grants, refs, kube.SecretKind)
		}
	},
}

// checkGrants checks the references of one object, and reports each target once.
func checkGrants(p *rule.Pass, grants kube.Grants, refs []manifest.Value, byDefault kube.Kind) {
	reported := map[kube.Crossing]bool{}
	for _, ref := range refs {
		from, name, namespace := ref.Object(), ref.Get("name"), ref.Get("namespace")
		c := kube.Crossing{From: kube.KindOf(from), FromNamespace: from.Namespace, To: kube.KindIn(ref, byDefault), ToNamespace: namespace.Str(), ToName: name.Str()}
		if kube.MayBeOneNamespace(c.FromNamespace, c.ToNamespace) || grants.MayPermit(c) || reported[c] ||
			slices.ContainsFunc([]manifest.Value{name, namespace, from.Get("metadata", "namespace")}, kube.IsUnsettled) {
			continue
		}
		evidence := p.Find(c.To, c.ToNamespace, c.ToName)
		if evidence == nil || evidence.Namespace == "" {
			if evidence = p.Find(kube.NamespaceKind, "", c.ToNamespace); evidence == nil {
				continue
			}
		}
		reported[c] = true
		p.ReportMissing(c.ToNamespace, rule.Finding{
			Severity: rule.Warning, At: namespace, Evidence: []*manifest.Object{evidence},
			Message: fmt.Sprintf("no ReferenceGrant in %s lets this %s use %s %s", c.ToNamespace, c.From.Name, c.To.Name, c.ToName),
			Remedy:  fmt.Sprintf("add one there, from kind %s in namespace %s to that %s", c.From.Name, c.FromNamespace, c.To.Name),
		})
	}
}
