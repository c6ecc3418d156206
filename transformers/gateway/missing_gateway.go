package gateway

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
)

// A chart's Gateway is usually elsewhere, so its absence counts only beside the one that was
// likely meant, or in a repository that holds its cluster's other Gateways.
var missingGateway = rule.Rule{
	ID: "missing-gateway",
	Run: func(p *rule.Pass) {
		for _, o := range slices.Concat(p.Routes(), p.OfKind(kube.ListenerSetKind)) {
			for _, ref := range kube.ParentRefs(o) {
				if isMissing(p, ref) {
					suggestParent(p, ref)
				}
			}
		}
	},
}

func isMissing(p *rule.Pass, ref kube.ParentRef) bool {
	name := ref.Get("name")
	return ref.HasListeners() && name.Str() != "" && !kube.IsUnsettled(name) && !kube.IsUnsettled(ref.Get("namespace")) &&
		!kube.IsUnsettled(ref.Object().Get("metadata", "namespace")) && len(p.Candidates(ref.Kind(), ref.Namespace(), name.Str())) == 0
}

func suggestParent(p *rule.Pass, ref kube.ParentRef) {
	name, namespace := ref.Get("name"), ref.Namespace()
	parents := rule.Shared(p, func() parentNames { return parentNamesIn(p.Index) })
	if parents.unsettled {
		return
	}
	report := func(at manifest.Value, value string, meant *manifest.Object) {
		p.ReportMissing(namespace, rule.Finding{
			Severity: rule.Warning, At: at, Evidence: []*manifest.Object{meant},
			Message: fmt.Sprintf("the input has no %s, but it has %s", manifest.Ref{Kind: meant.Kind, Namespace: namespace, Name: name.Str()}, meant),
			Remedy:  fmt.Sprintf("set %s to %s", at.Key(), value),
			Fix:     []manifest.Edit{at.Set(value)}, Suggestion: true,
		})
	}
	inView := namespace == ref.Object().Namespace || p.HasNamespace(namespace)
	if namesake := p.Find(ref.Kind(), "", name.Str()); namesake != nil && inView {
		report(ref.Get("namespace"), namesake.Namespace, namesake)
	} else if near, ok := parents.near[scope{ref.Kind(), namespace}].Near(name.Str()); ok {
		if meant := p.Find(ref.Kind(), namespace, near); meant != nil {
			report(name, near, meant)
		}
	} else if inView && p.UnitOf(ref.Object()).Delivery.Repository && len(p.OfKind(kube.GatewayKind)) > 0 {
		p.ReportMissing(namespace, rule.Finding{
			Severity: rule.Warning, At: name,
			Message: fmt.Sprintf("the cluster has no %s", manifest.Ref{Kind: ref.Kind().Name, Namespace: namespace, Name: name.Str()}),
			Remedy:  "correct the name and the namespace, or add it",
		})
	}
}

type scope struct {
	kind      kube.Kind
	namespace string
}

// parentNames holds the names of Gateways and ListenerSets.
type parentNames struct {
	near      map[scope]suggest.Index
	unsettled bool // one of them has a variable in its name or namespace, and may be any
}

func parentNamesIn(x *kube.Index) parentNames {
	parents, names := parentNames{near: map[scope]suggest.Index{}}, map[scope][]string{}
	for _, o := range slices.Concat(x.OfKind(kube.GatewayKind), x.OfKind(kube.ListenerSetKind)) {
		s := scope{kube.KindOf(o), o.Namespace}
		names[s] = append(names[s], o.Name)
		parents.unsettled = parents.unsettled || kube.HasUnsettledName(o)
	}
	for s := range names {
		parents.near[s] = suggest.NewIndex(names[s])
	}
	return parents
}
