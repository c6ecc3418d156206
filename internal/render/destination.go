package render

import (
	"slices"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// Nothing says which Argo CD a file of Applications is for. So each entry point first gets
// clusters of its own, and those of one destination are joined at the end, unless they disagree.

// destination returns the cluster that an Application of a unit is for.
func (p *pass) destination(holder *Unit, d argocd.Destination) *cluster {
	home := holder.cluster
	if home.destination == nil && !slices.ContainsFunc(home.units, func(u *Unit) bool { return u.Definition != nil && flux.Owns(u.Definition.Group()) }) {
		p.aim(home, argocd.Destination{Name: argocd.InCluster})
	}
	name := d.Cluster(p.knownClusters(home))
	if name == argocd.InCluster {
		return home
	}
	c := p.cluster(home.name + "/" + name)
	if c.destination == nil {
		c.stray, c.home = home.stray, home
		p.aim(c, d)
	}
	return c
}

// aim lets the charts of all entry points for one destination see the same APIs.
func (p *pass) aim(c *cluster, d argocd.Destination) {
	name := d.Cluster(p.knownClusters(c.home))
	if p.argo.apis[name] == nil {
		p.argo.apis[name] = c.apis
	} else {
		for _, u := range c.units {
			for _, o := range u.Objects() {
				p.argo.apis[name].note(o, nil)
			}
		}
	}
	c.destination, c.apis = &d, p.argo.apis[name]
}

// knownClusters returns those whose Secrets a cluster has, or else those that any file defines.
func (p *pass) knownClusters(c *cluster) []argocd.Cluster {
	if c != nil && len(c.remotes) > 0 {
		return c.remotes
	}
	return p.declaredClusters
}

// admits reports false for an Application or a set that the cluster has already.
func (c *cluster) admits(o *manifest.Object) bool {
	if c.admitted(o) != nil {
		return false
	}
	c.applications[nameOf(o.Ref)] = append(c.applications[nameOf(o.Ref)], o)
	return true
}

func (c *cluster) admitted(o *manifest.Object) *manifest.Object {
	for _, other := range c.applications[nameOf(o.Ref)] {
		if kube.MayBeOneNamespace(o.Namespace, other.Namespace) {
			return other
		}
	}
	return nil
}

// joinDestinations gives each destination one cluster, of its name. One that has other Applications
// under the same names belongs to another Argo CD, and keeps the name of its entry point.
func (p *pass) joinDestinations() {
	applied := map[string]bool{}
	for _, c := range p.clusters {
		for _, u := range c.units {
			for _, path := range u.Inputs {
				applied[path] = applied[path] || u.Delivery.Applier == source.ArgoCD && u.Fault == nil
			}
		}
	}
	joined := map[string]*cluster{}
	for _, c := range p.clusters {
		c.units = slices.DeleteFunc(c.units, func(u *Unit) bool {
			return u.Definition == nil && len(u.Inputs) > 0 && !slices.ContainsFunc(u.Inputs, func(path string) bool { return !applied[path] })
		})
		if c.destination == nil || c.stray && len(p.applied) > 0 {
			continue
		}
		name := c.destination.Cluster(p.knownClusters(c.home))
		if joined[name] == nil {
			joined[name], c.name = c, name
		} else {
			joined[name].absorb(c)
		}
	}
	for _, c := range p.clusters {
		for _, u := range c.units {
			if u.ID.Cluster = c.name; u.overrides != nil {
				u.dropOverridden()
			}
		}
	}
}

// absorb takes over the units of another cluster that it lacks, if the rest are the same in both.
func (c *cluster) absorb(other *cluster) {
	own := map[source.ID]*Unit{}
	key := func(u *Unit) source.ID {
		return source.ID{Ref: manifest.Ref{Kind: u.ID.Kind, Name: u.ID.Name}, Source: u.ID.Source}
	}
	for _, u := range c.units {
		own[key(u)] = u
	}
	var added []*Unit
	for _, u := range other.units {
		twin := own[key(u)]
		if twin == nil || !kube.MayBeOneNamespace(twin.ID.Namespace, u.ID.Namespace) {
			added = append(added, u)
		} else if u.Definition == nil || !u.Definition.Get("spec").Equal(twin.Definition.Get("spec")) {
			return
		}
	}
	c.units, other.units = append(c.units, added...), nil
}
