package inflation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

// Helm puts an object that names no namespace in the release's. An applier uses its own default.
func missingNamespace(a applier, namespace string) rule.Rule {
	scopes := once(scopesOf)
	return rule.Rule{
		ID: "missing-namespace",
		Run: func(p *rule.Pass) {
			if namespace == "" {
				warnOfSplit(p, a, scopes)
				return
			}
			s := scopes(p)
			for _, o := range p.All() {
				if o.Namespace != "" {
					continue
				}
				namespaced, known := s.namespaced(o)
				if !namespaced && known {
					continue
				}
				at := o.Get("metadata", "namespace")
				f := rule.Finding{
					Severity: rule.Warning, At: at,
					Message: "the object has no namespace, and Helm would install it in the release's namespace",
					Remedy:  "set it to " + namespace, Fix: []manifest.Edit{at.Set(namespace)},
				}
				if !known {
					f.Message = "the object has no namespace, and no CRD in the input says whether its kind is namespaced"
					f.Suggestion = true
				}
				if !namespaced {
					f.Severity, f.Suggestion, f.Fix = rule.Info, false, nil
					f.Remedy = "if " + o.Kind + " is namespaced, set the namespace with a patch"
				}
				p.Report(f)
			}
		},
	}
}

// warnOfSplit reports the first reference that holds only if the objects with no namespace land in a certain one.
func warnOfSplit(p *rule.Pass, a applier, scopesOf func(*rule.Pass) scopes) {
	// In a base, the kustomization above may set every namespace. So does Helm after a post-renderer,
	// and what Helm 3 gives to one looks just like the output of helm template.
	lacks := func(o *manifest.Object) bool {
		return o.Namespace == "" && !inPostRenderer(o) && (a != "" || o.Template() == "") && !p.Excluded(o) && !p.Partial(o)
	}
	if !slices.ContainsFunc(p.All(), func(o *manifest.Object) bool { return lacks(o) && scopes(nil).lacksNamespace(o) }) {
		return
	}
	for r := range references(p) {
		namespace := cmp.Or(r.namespace, r.to.Namespace)
		f := rule.Finding{Severity: rule.Warning, At: r.at, Suggestion: true}
		switch {
		case namespace == "" || namespace == "default" || p.Excluded(r.at.Object()):
			continue
		case lacks(r.to):
			f.Message = fmt.Sprintf("this refers to %s in the namespace %s, but that object has no namespace and goes to the default one", r.to, namespace)
		case r.namespace == "" && lacks(r.at.Object()):
			f.Message = fmt.Sprintf("this refers to %s, but this object has no namespace and goes to the default one", r.to)
		default:
			continue
		}
		for _, o := range p.All() {
			if lacks(o) && !o.Encrypted() && scopesOf(p).lacksNamespace(o) {
				f.Fix = append(f.Fix, o.Get("metadata", "namespace").Set(namespace))
			}
		}
		f.Remedy = fmt.Sprintf("set the namespace on %s, as --namespace %s does", phrase.Count(len(f.Fix), "object"), namespace)
		p.Report(f)
		return
	}
}
