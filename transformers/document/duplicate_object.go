package document

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Of two objects with one identity, only one can be in the cluster.
var duplicateObject = rule.Rule{
	ID:      "duplicate-object",
	PerUnit: true, // several units of a cluster often bring the same Namespace
	Run: func(p *rule.Pass) {
		type identity struct {
			kind            kube.Kind
			namespace, name string
		}
		seen := make(map[identity]*manifest.Object, len(p.All()))
		for _, o := range p.All() {
			if o.Name == "" {
				continue
			}
			id := identity{kube.KindOf(o), o.Namespace, o.Name}
			first, repeated := seen[id]
			if !repeated {
				seen[id] = o
				continue
			}
			if kube.IsHook(first) && kube.IsHook(o) { // each is made and deleted in its turn
				continue
			}
			p.Report(rule.Finding{
				Severity: rule.Warning,
				At:       o.Get("metadata", "name"),
				Message:  fmt.Sprintf("the input already holds this object%s; kustomize refuses that, and kubectl applies one over the other", origin(first)),
				Remedy:   "remove or rename one of them",
			})
		}
	},
}

func origin(o *manifest.Object) string {
	if template := o.Template(); template != "" {
		return ", from " + template
	}
	if f := o.File(); !f.Generated && f.ResourceList() == nil {
		return fmt.Sprintf(", at %s:%d", f.Name, o.Root().Line())
	}
	return ""
}
