package render

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// discover renders all that the repository applies. Most of its kustomizations are
// paths of Flux Kustomizations, which are known for sure only once their parents
// are built. So it starts from what is likeliest to be a cluster's entry point,
// and takes up the rest only if no build has read it by then.
func (p *pass) discover() {
	targeted := map[string]bool{} // the files that some other file seems to apply
	roots := map[string]bool{}    // the files of Applications that apply themselves
	var bootstraps []*manifest.Object
	for _, o := range p.declared {
		files := p.targets(o)
		if own := slices.Contains(files, o.File().Name); own && kube.KindOf(o) == kube.FluxKustomizationKind {
			bootstraps = append(bootstraps, o)
		} else {
			roots[o.File().Name] = roots[o.File().Name] || own
			for _, path := range files {
				targeted[path] = true
			}
		}
	}
	for _, first := range []bool{true, false} {
		for _, o := range bootstraps {
			if (o.Name == flux.BootstrapName) == first && !p.claimed[o.File().Name] && !targeted[o.File().Name] {
				p.bootstrap(o)
			}
		}
	}

	plain := newArtifact(p.top)
	entries := p.entries(plain.graph)
	rank := func(e entry) int {
		switch {
		case slices.ContainsFunc(e.reads, func(path string) bool { return roots[path] }):
			return -1
		case targeted[e.files[0]]:
			return 2
		case !e.leads:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(steps(a.dir)), len(steps(b.dir))))
	})
	for i, e := range entries {
		if e = p.unclaimed(e); len(e.files) == 0 || len(p.applied) > 0 && rank(e) == 2 {
			continue // it is switched off, and lacks the patches and variables that its parent would give it
		}
		if e.leads && len(p.applied) > 0 && p.isLeftOut(e.dir) {
			if e.byHand { // or it is switched off too
				p.cluster(p.Relative(e.dir)).stray = true
				p.enter(plain, []entry{e})
			}
			continue
		}
		group := []entry{e}
		if e.leads && !kustomize.IsFileName(filepath.Base(e.files[0])) {
			group = p.withSubfolders(e, slices.DeleteFunc(slices.Clone(entries[i+1:]), func(other entry) bool { return rank(other) == 2 }))
		}
		p.enter(plain, group)
	}
}

func (p *pass) unclaimed(e entry) entry {
	e.files = slices.DeleteFunc(slices.Clone(e.files), func(path string) bool { return p.claimed[path] })
	return e
}

// isLeftOut reports whether a folder lies among what the clusters apply, and not beside the clusters' own folders.
func (p *pass) isLeftOut(dir string) bool {
	beside := false
	for dir = filepath.Dir(dir); within(p.Root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		beside = beside || slices.ContainsFunc(p.clusters, func(c *cluster) bool { return !c.stray && within(dir, filepath.Join(p.Root, c.name)) })
		if p.applied[dir] && dir != p.Root || !beside && slices.ContainsFunc(p.declared, func(o *manifest.Object) bool {
			return expanders()[kube.KindOf(o)] != nil && p.claimed[o.File().Name] && within(dir, o.File().Name)
		}) {
			return true
		}
	}
	return false
}

// withSubfolders adds the entries below a folder of loose files, since what applies that takes them
// along. If two of them define the same object, they are clusters of their own.
func (p *pass) withSubfolders(top entry, others []entry) []entry {
	group, defined := []entry{top}, map[manifest.Ref]string{}
	for _, e := range others {
		if e = p.unclaimed(e); len(e.files) > 0 && within(top.dir, e.dir) && (e.leads || top.dir != p.Root) {
			group = append(group, e)
		}
	}
	for _, o := range p.declared {
		if path := o.File().Name; within(top.dir, path) && expanders()[kube.KindOf(o)] != nil &&
			slices.ContainsFunc(group, func(e entry) bool { return e.dir == filepath.Dir(path) }) {
			if first, twice := defined[o.Ref]; twice && first != filepath.Dir(path) {
				return group[:1]
			}
			defined[o.Ref] = filepath.Dir(path)
		}
	}
	return group
}

// targets returns the files that an object applies, as far as can be told before any build.
func (p *pass) targets(o *manifest.Object) []string {
	if kind := kube.KindOf(o); kind == argocd.ApplicationKind || kind == argocd.SetKind {
		return p.argoTargets(o)
	} else if kind != kube.FluxKustomizationKind {
		return nil
	}
	spec, _ := flux.Decode[flux.Kustomization](o)
	b, _ := p.resolve(nil, o, spec)
	if b == nil {
		return nil
	}
	paths := b.Inputs.Files()
	for i, path := range paths {
		paths[i] = p.Current(path)
	}
	return paths
}

// An entry is a kustomization that no other uses, or the files of one folder that
// no kustomization lists, with an object among them that asks for units.
type entry struct {
	dir    string
	files  []string // the kustomization file alone, if it is one
	reads  []string // the manifests
	byHand bool     // it has an Application, which needs no parent
	leads  bool     // it leads to other folders, as a cluster's first does
}

func (p *pass) entries(graph *kustomize.Graph) []entry {
	leading, asking, argo := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, o := range p.declared {
		path := o.File().Name
		asking[path] = asking[path] || asksForUnits(o)
		argo[path] = argo[path] || kube.KindOf(o) == argocd.ApplicationKind || kube.KindOf(o) == argocd.SetKind
		leading[path] = leading[path] || expanders()[kube.KindOf(o)] != nil
	}
	anyOf := func(files []string, set map[string]bool) bool {
		return slices.ContainsFunc(files, func(path string) bool { return set[path] })
	}

	var entries []entry
	used := map[string]bool{}
	for _, path := range p.kustomizationFiles {
		k := graph.In(filepath.Dir(path))
		files := slices.DeleteFunc(graph.Inputs(k).Files(), func(path string) bool { return path == k.Path })
		for _, file := range files {
			used[file] = true
		}
		if k.Path == path && k.Kind != types.ComponentKind {
			entries = append(entries, entry{k.Dir, []string{path}, files, anyOf(files, argo), anyOf(files, leading)})
		}
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return used[e.files[0]] })

	loose := map[string][]string{}
	for _, path := range p.manifests {
		if !used[path] && !slices.Contains(p.unreadable, path) {
			loose[filepath.Dir(path)] = append(loose[filepath.Dir(path)], path)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(loose)) {
		if files := loose[dir]; anyOf(files, asking) {
			entries = append(entries, entry{dir, files, slices.Clone(files), anyOf(files, argo), anyOf(files, leading)})
		}
	}
	return entries
}

// bootstrap starts a cluster from a Flux Kustomization that applies its own file.
// Its build may patch it, so it is built once to learn what the cluster has of it.
func (p *pass) bootstrap(o *manifest.Object) {
	written := p.folder(p.newCluster(""), filepath.Dir(o.File().Name))
	written.load(newArtifact(p.top), []string{o.File().Name})
	first := Held{o, written}
	trial, dir := newUnit(first, source.Flux), filepath.Dir(o.File().Name)
	if p.buildKustomization(trial); trial.Build != nil {
		dir = p.Current(trial.Build.Kustomization.Dir)
	}
	ref := flux.Reference{Kind: o.Kind, Name: o.Name, Namespace: o.Namespace}
	if i := slices.IndexFunc(trial.Objects(), ref.Matches); i >= 0 {
		first = Held{trial.Objects()[i], trial}
	}
	c := p.cluster(p.Relative(dir))
	written.cluster, trial.cluster = c, c
	for _, o := range trial.Objects() { // its source is among them
		if flux.Owns(o.Group()) {
			c.objects[nameOf(o.Ref)] = append(c.objects[nameOf(o.Ref)], Held{o, trial})
		}
	}
	p.follow([]Held{first})
}

// enter starts a cluster from some entries.
func (p *pass) enter(plain *artifact, group []entry) {
	c := p.cluster(p.Relative(group[0].dir))
	if len(c.units) == 0 {
		c.stray = c.stray || !group[0].leads
	}
	var folders []*Unit
	var asking []Held
	for _, e := range group {
		u := p.folder(c, e.dir)
		if k := plain.graph.In(e.dir); k != nil && e.files[0] == k.Path {
			p.build(u, p.plan(plain, k, nil))
		} else {
			u.load(plain, e.files)
		}
		u.Delivery.Repository = group[0].leads || slices.ContainsFunc(u.Objects(), asksForUnits)
		c.units, folders, asking = append(c.units, u), append(folders, u), append(asking, u.adopt()...)
	}
	p.follow(asking)

	// What they led to may apply the same files, as an instance of Flux that a chart installs does.
	applied := map[string]bool{}
	for _, u := range c.units {
		for _, path := range u.Inputs {
			applied[path] = applied[path] || u.Definition != nil && u.Status() == source.Rendered
		}
	}
	c.units = slices.DeleteFunc(c.units, func(u *Unit) bool {
		return slices.Contains(folders, u) && len(u.Inputs) > 0 && !slices.ContainsFunc(u.Inputs, func(path string) bool { return !applied[path] })
	})
}

// FolderKind is the kind of a unit that no object asks for.
const FolderKind = "Folder"

func (p *pass) folder(c *cluster, dir string) *Unit {
	id := source.ID{Cluster: c.name, Ref: manifest.Ref{Kind: FolderKind, Name: p.Relative(dir)}}
	return &Unit{cluster: c, Unit: &source.Unit{ID: id, Destination: source.Patches, Namespaces: []string{""}}}
}
