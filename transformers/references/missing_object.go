package references

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

var (
	missingConfigMap      = missingObject("missing-configmap", kube.ConfigMapKind)
	missingServiceAccount = missingObject("missing-service-account", kube.ServiceAccountKind)
)

// The evidence is a pair: a reference that reaches nothing, and a look-alike that nothing reaches.
func missingObject(id string, kind kube.Kind) rule.Rule {
	return rule.Rule{ID: id, Run: func(p *rule.Pass) {
		v := viewOf(p)
		moved := map[*manifest.Object]bool{}
		for _, ref := range v.dangling {
			if ref.kind != kind || len(p.OfKind(kind)) == 0 {
				continue
			}
			f, meant := v.inOtherNamespace(ref, moved)
			if meant == nil {
				f, meant = v.underNearName(ref)
			}
			if meant == nil || v.mayAppear(ref) {
				continue
			}
			missing := manifest.Ref{Kind: kind.Name, Namespace: ref.namespace.Str(), Name: ref.name.Str()}
			f.Message = fmt.Sprintf("the input has no %s, but it has %s", missing, meant) + f.Message
			f.Severity, f.Suggestion, f.Evidence = rule.Warning, true, []*manifest.Object{meant}
			p.ReportMissing(missing.Namespace, f)
		}
	}}
}

// unusedClause ends a message with the second half of the evidence.
func unusedClause(ref reference) string {
	switch {
	case ref.isSubject():
		return ", which a pod runs as and no binding names"
	case ref.kind == kube.ServiceAccountKind:
		return ", which no pod runs as"
	}
	return ", which nothing uses"
}

func (v *view) underNearName(ref reference) (rule.Finding, *manifest.Object) {
	meant := v.nearName(ref)
	if meant == nil || !hasKeys(meant, ref.keys) {
		return rule.Finding{}, nil
	}
	f := rule.Finding{At: ref.name, Message: unusedClause(ref)}
	if kustomizeHash.MatchString(strings.TrimPrefix(meant.Name, ref.name.Str())) { // it changes with the data, so naming it would not last
		f.Remedy = "list this field under nameReference in the kustomization's configurations, or set disableNameSuffixHash"
	} else {
		f.Remedy, f.Fix = "use "+meant.Name, []manifest.Edit{ref.name.Set(meant.Name)}
	}
	return f, meant
}

var kustomizeHash = regexp.MustCompile(`^-[245-9bcdfghkmt]{10}$`)

// inOtherNamespace looks for a namesake. It offers to move one only once, and notes that in moved.
func (v *view) inOtherNamespace(ref reference, moved map[*manifest.Object]bool) (rule.Finding, *manifest.Object) {
	meant := v.Find(ref.kind, "", ref.name.Str())
	if meant == nil || isCopied(meant) || !hasKeys(meant, ref.keys) {
		return rule.Finding{}, nil
	}
	from, namespace := ref.name.Object(), ref.namespace.Str()
	if ref.isSubject() && slices.Contains(kube.FormerNamespaces(meant), namespace) {
		return rule.Finding{}, nil // kustomize updates the subject after its functions have run
	}
	switch spare := v.isSpare(meant, ref.isSubject()); {
	case spare && ref.isSubject():
		at := ref.name.Parent().Get("namespace")
		return rule.Finding{At: at, Message: unusedClause(ref), Remedy: "set the namespace to " + meant.Namespace, Fix: []manifest.Edit{at.Set(meant.Namespace)}}, meant
	case spare:
		f := rule.Finding{At: ref.name, Message: unusedClause(ref), Remedy: fmt.Sprintf("move the %s to %s, where the %s is", meant.Kind, namespace, from.Kind)}
		if !moved[meant] && !v.used[use{meant, true}] { // a binding would lose it
			f.Fix, moved[meant] = []manifest.Edit{meant.Get("metadata", "namespace").Set(namespace)}, true
		}
		return f, meant
	case isFlux(from): // one set of values or variables is often meant to serve every namespace
		return rule.Finding{At: ref.name, Remedy: fmt.Sprintf("copy the ConfigMap to %s, since Flux looks only in the %s's namespace", namespace, from.Kind)}, meant
	}
	return rule.Finding{}, nil
}

func hasKeys(configMap *manifest.Object, keys []key) bool {
	return !slices.ContainsFunc(keys, func(k key) bool { return lacksKey(configMap, k) })
}
