package render

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

// A cluster is the units that one entry point leads to. References between
// objects are resolved within it, since each cluster has its own ConfigMaps.
type cluster struct {
	pass  *pass
	name  string
	units []*Unit
	stray bool // it starts from files that the repository's real clusters leave out

	objects     map[flux.Reference][]Held // by kind and name
	byKind      map[string][]Held
	configs     int             // how many are ConfigMaps or Secrets
	expected    map[string]bool // the names of the Secrets that operators will make
	controllers flux.Controllers
	apis        *apis
	seen        map[manifest.Ref]bool // the definitions that have their unit

	destination  *argocd.Destination // nil unless only Argo CD applies it
	home         *cluster            // where that Argo CD runs, if that is elsewhere
	remotes      []argocd.Cluster    // those that its Secrets define
	applications map[flux.Reference][]*manifest.Object
}

// cluster returns the one of that name, which it starts if there is none.
func (p *pass) cluster(name string) *cluster {
	if i := slices.IndexFunc(p.clusters, func(c *cluster) bool { return c.name == name }); i >= 0 {
		return p.clusters[i]
	}
	c := p.newCluster(name)
	p.clusters = append(p.clusters, c)
	return c
}

func (p *pass) newCluster(name string) *cluster {
	return &cluster{
		pass: p, name: name, objects: map[flux.Reference][]Held{}, byKind: map[string][]Held{},
		expected: map[string]bool{}, seen: map[manifest.Ref]bool{}, apis: &apis{}, applications: map[flux.Reference][]*manifest.Object{},
	}
}

// join puts a unit into the cluster that it is applied to: its definition's, unless that names a kubeconfig.
// It reports false for a definition that has its unit already.
func (u *Unit) join() bool {
	c, ref := u.cluster, u.ID.Ref
	if ref.APIVersion = ref.Group(); c.seen[ref] {
		return false
	}
	if c.seen[ref] = true; u.Definition != nil && flux.RemoteCluster(u.Definition) != "" {
		u.cluster = c.pass.cluster(c.name + "/" + flux.RemoteCluster(u.Definition))
		u.cluster.stray, u.cluster.controllers = c.stray, c.controllers
	}
	u.ID.Cluster, u.cluster.units = u.cluster.name, append(u.cluster.units, u)
	return true
}

// adopt notes a unit's objects, and returns those that ask for more units.
func (u *Unit) adopt() (asking []Held) {
	c, objects := u.cluster, u.Objects()
	if u.Build != nil {
		u.Inputs = nil
		for _, path := range u.Build.Inputs.Files() {
			c.pass.claimed[c.pass.Current(cmp.Or(u.Build.artifact.real(path), path))] = true
			u.Inputs = append(u.Inputs, c.pass.Shown(path))
		}
	}
	if u.Build != nil && len(u.Files) == 0 {
		// If a build fails, still record its children, so that they are not treated as roots.
		for _, path := range u.Build.Inputs.Resources {
			objects = append(objects, slices.DeleteFunc(c.pass.Objects(path), func(o *manifest.Object) bool { return !asksForUnits(o) })...)
		}
	}
	for _, o := range objects {
		if kube.IsLocalConfig(o) {
			continue
		}
		if c.note(Held{o, u}); asksForUnits(o) {
			asking = append(asking, Held{o, u})
		}
	}
	return asking
}

func (c *cluster) note(h Held) {
	c.objects[nameOf(h.Ref)] = append(c.objects[nameOf(h.Ref)], h)
	c.byKind[h.Kind] = append(c.byKind[h.Kind], h)
	c.controllers.Note(h.Object)
	argocd.NoteSettings(&c.pass.argo.settings, h.Object)
	if remote, ok := argocd.ClusterOf(h.Object); ok {
		c.remotes = argocd.WithCluster(c.remotes, remote)
	}
	if h.In.Release == nil {
		c.apis.note(h.Object, nil)
	}
	switch {
	case h.Kind == "ConfigMap" || secret.Is(h.Object):
		c.configs++
	case h.Kind == "ExternalSecret" && h.Get("spec", "target").Has("name"):
		c.expected[h.Get("spec", "target", "name").Str()] = true
	case h.Kind == "ExternalSecret" || h.Kind == "SealedSecret":
		c.expected[h.Name] = true
	}
}

func nameOf(ref manifest.Ref) flux.Reference { return flux.Reference{Kind: ref.Kind, Name: ref.Name} }

// find prefers the object that is in the very namespace. There is none in a nil cluster.
func (c *cluster) find(ref flux.Reference) (found Held, ok bool) {
	if c == nil {
		return found, false
	}
	for _, o := range c.objects[flux.Reference{Kind: ref.Kind, Name: ref.Name}] {
		if ref.Matches(o.Object) && (!ok || o.Namespace == ref.Namespace) {
			found, ok = o, true
		}
	}
	return found, ok
}

func (c *cluster) ofKind(kind string) (objects []*manifest.Object) {
	if c != nil {
		for _, h := range c.byKind[kind] {
			objects = append(objects, h.applied())
		}
	}
	return objects
}

// postBuild returns a unit's variables, from the ConfigMaps and Secrets that are known by now.
func (u *Unit) postBuild() *source.PostBuild {
	if u.Definition == nil || kube.KindOf(u.Definition) != kube.FluxKustomizationKind {
		return nil
	}
	if c := u.Held.In.cluster; u.configs != c.configs+1 {
		u.configs, u.substituted = c.configs+1, map[*manifest.Object]*manifest.Object{} // their source may be part of this very unit
		defer clear(u.substituted)
		u.Delivery.PostBuild = source.PostBuildOf(u.Definition, func(kind kube.Kind, namespace, name string) *manifest.Object {
			if found, ok := c.find(flux.Reference{Kind: kind.Name, Namespace: namespace, Name: name}); ok {
				return found.applied()
			}
			return nil
		})
	}
	if pb, controllers := u.Delivery.PostBuild, u.Held.In.cluster.controllers; pb != nil {
		pb.Lenient, pb.DropsBackslashes = controllers.Lenient, controllers.DropsBackslashes
	}
	return u.Delivery.PostBuild
}

// finish returns the cluster's units, once all is known that they depend on.
func (c *cluster) finish(applied bool) []*Unit {
	elsewhere := c.pass.variables()
	for _, u := range c.units {
		if u.Stray = c.stray && applied; u.Fault != nil {
			u.Fail(*u.Fault)
		}
		if u.Build == nil || u.Build.Pinned() == "" && !u.Build.inflates() {
			u.Delivery.Respelt = u.respelt()
		}
		if pb := u.postBuild(); pb != nil {
			pb.Elsewhere = elsewhere
		} else if u.Build != nil && u.Definition != nil {
			u.Delivery.Literal = true
		}
	}
	return c.units
}

// variables lists those that any Kustomization of the repository defines.
func (p *pass) variables() []string {
	if p.defined == nil {
		p.defined = []string{}
		for _, c := range p.clusters {
			for _, u := range c.units {
				if pb := u.postBuild(); pb != nil {
					p.defined = append(p.defined, pb.Variables...)
				}
			}
		}
		slices.Sort(p.defined)
		p.defined = slices.Compact(p.defined)
	}
	return p.defined
}
