package gitops

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// An order says what must happen before what, among a cluster's Kustomizations and HelmReleases.
type order struct {
	all          []*manifest.Object
	dependencies map[*manifest.Object][]dependency
	definition   map[*source.Unit]*manifest.Object
	parent       map[*manifest.Object]*manifest.Object // whose unit holds it
	children     map[*manifest.Object][]*manifest.Object
}

// A dependency is an entry of dependsOn. Its object is nil if the cluster has none of that name.
type dependency struct {
	manifest.Value
	namespace string
	object    *manifest.Object
}

func orderOf(p *rule.Pass) *order {
	return rule.Shared(p, func() *order {
		o := &order{
			all: slices.Concat(p.OfKind(kube.FluxKustomizationKind), p.OfKind(kube.HelmReleaseKind)), dependencies: map[*manifest.Object][]dependency{},
			definition: map[*source.Unit]*manifest.Object{}, parent: map[*manifest.Object]*manifest.Object{}, children: map[*manifest.Object][]*manifest.Object{},
		}
		for _, u := range p.Units {
			if u.Definition != nil {
				o.definition[u] = p.Find(kube.KindOf(u.Definition), u.ID.Namespace, u.ID.Name)
			}
		}
		for _, each := range o.all {
			if parent := o.definition[p.UnitOf(each)]; parent != nil && parent != each {
				o.parent[each], o.children[parent] = parent, append(o.children[parent], each)
			}
			for _, entry := range each.Get("spec", "dependsOn").All {
				if namespace := cmp.Or(entry.Get("namespace").Str(), each.Namespace); !entry.Get("name").Unknown() && !entry.Get("namespace").Unknown() {
					o.dependencies[each] = append(o.dependencies[each], dependency{entry, namespace, p.Find(kube.KindOf(each), namespace, entry.Get("name").Str())})
				}
			}
		}
		return o
	})
}

// A step is an object's unit being applied, or being ready.
type step struct {
	object *manifest.Object
	ready  bool
}

// before returns the steps that a step waits for.
func (o *order) before(s step) (steps []step) {
	if s.ready {
		for _, child := range o.children[s.object] {
			if s.object.Get("spec", "wait").IsTrue() {
				steps = append(steps, step{child, true})
			}
		}
		return append(steps, step{s.object, false})
	}
	for _, d := range o.dependencies[s.object] {
		if d.object != nil {
			steps = append(steps, step{d.object, true})
		}
	}
	if parent := o.parent[s.object]; parent != nil {
		steps = append(steps, step{parent, false})
	}
	return steps
}

// awaited returns each step that one waits for, however indirectly, with the step that leads to it.
func (o *order) awaited(start step) map[step]step {
	from := map[step]step{}
	for queue := []step{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range o.before(queue[0]) {
			if _, seen := from[next]; !seen {
				from[next], queue = queue[0], append(queue, next)
			}
		}
	}
	return from
}

// blocked returns the steps that are on a cycle or wait for one.
func (o *order) blocked() map[step]bool {
	blocked, done := map[step]bool{}, map[step]bool{}
	var visit func(s step) bool
	visit = func(s step) bool {
		if !done[s] {
			done[s], blocked[s] = true, true // to meet it again on the way is a cycle
			blocked[s] = slices.ContainsFunc(o.before(s), visit)
		}
		return blocked[s]
	}
	for _, each := range o.all {
		visit(step{each, true})
	}
	return blocked
}
