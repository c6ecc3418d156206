package render

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// applicationSet makes the unit that holds a set's Applications.
func (p *pass) applicationSet(h Held) []*Unit {
	u, c := newUnit(h, source.ArgoCD), h.In.cluster
	if !c.admits(u.Definition) {
		return nil
	}
	p.destination(h.In, argocd.Destination{})
	u.ID.Cluster, c.units = c.name, append(c.units, u)
	if namespace := u.Definition.Get("spec", "template", "spec", "destination", "namespace").Str(); !strings.Contains(namespace, "{{") {
		u.Namespaces = []string{namespace}
	}
	if u.Fault != nil {
		return []*Unit{u}
	}
	text, prunes, err := p.generate(c, u.Definition)
	if len(text) > 0 || err == nil {
		u.hold(text, "")
	}
	if u.Delivery.Prune, u.Delivery.Cascade = prunes, true; err != nil {
		if u.fail(err); len(text) > 0 {
			u.Uncertain = "some of its Applications are not known"
		}
	}
	return []*Unit{u}
}

// generate expands a set. Before any build, the cluster is nil.
func (p *pass) generate(c *cluster, o *manifest.Object) (stream []byte, prunes bool, err error) {
	set, err := argocd.ReadSet(o)
	if err != nil {
		return nil, false, err
	}
	stream, err = set.Expand(argocd.Inputs{Clusters: p.knownClusters(c), Open: func(url, revision string, wants argocd.Selection) (argocd.Files, error) {
		a, err := p.checkout(url, revision, func(a *artifact) bool { return slices.ContainsFunc(a.Names(), wants.Covers) })
		if err != nil {
			return nil, err
		}
		if c != nil {
			p.watch(o.Ref, a, a.root, wants.Takes)
		}
		return a, a.unfetched
	}})
	return stream, set.Prunes(), err
}

// argoTargets returns the files that an Application or a set applies, as far as can be told before any build.
func (p *pass) argoTargets(o *manifest.Object) (paths []string) {
	if kube.KindOf(o) == argocd.SetKind {
		text, _, _ := p.generate(nil, o) // its unit says what is wrong
		if f, err := manifest.Parse("", text); err == nil {
			for _, generated := range f.Objects() {
				paths = append(paths, p.argoTargets(generated)...)
			}
		}
		return paths
	}
	app, _ := argocd.Read(o)
	for _, s := range app.Sources {
		if !s.Emits() {
			continue
		}
		if planned, _ := p.planSource(app, s, o.Name); planned.build != nil {
			for _, path := range planned.build.Inputs.Files() {
				paths = append(paths, p.Current(path))
			}
		}
	}
	return paths
}

// A watcher is an object that takes up any new file of some name.
type watcher struct {
	by      manifest.Ref
	dir     string
	selects func(name string) bool
}

func (p *pass) watch(by manifest.Ref, a *artifact, dir string, selects func(string) bool) {
	if a.pinned == "" {
		p.argo.watchers = append(p.argo.watchers, watcher{by, dir, selects})
	}
}

// Watches names an object whose output would change with a new file in a new folder, or returns "".
func (r *Repository) Watches(file string) string {
	for _, w := range r.watchers {
		if within(w.dir, file) && w.selects(relative(w.dir, file)) {
			return w.by.String()
		}
	}
	return ""
}
