package render

import (
	"sync"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// An expander makes the units that one object asks for, and puts them into their clusters.
// It builds them, or leaves a Release for follow to render.
type expander func(*pass, Held) []*Unit

func expanders() map[kube.Kind]expander {
	return map[kube.Kind]expander{
		kube.FluxKustomizationKind: (*pass).kustomization,
		flux.ResourceSetKind:       (*pass).resourceSet,
		flux.InstanceKind:          (*pass).instance,
		argocd.ApplicationKind:     (*pass).application,
		argocd.SetKind:             (*pass).applicationSet,
	}
}

// opaque are the other kinds that stand for manifests.
var opaque = []kube.Kind{
	{Group: "helm.cattle.io", Name: "HelmChart"}, {Group: "fleet.cattle.io", Name: "GitRepo"}, {Group: "fleet.cattle.io", Name: "HelmOp"},
	{Group: "helm.fluxcd.io", Name: "HelmRelease"}, {Group: "helm.crossplane.io", Name: "Release"}, {Group: "helm.k0sproject.io", Name: "Chart"},
	{Group: "kappctrl.k14s.io", Name: "App"}, {Group: "packaging.carvel.dev", Name: "PackageInstall"},
	{Group: "gitops.kluctl.io", Name: "KluctlDeployment"}, {Group: "config.projectsveltos.io", Name: "ClusterProfile"},
	{Group: "addons.cluster.x-k8s.io", Name: "HelmChartProxy"}, {Group: "configsync.gke.io", Name: "RootSync"},
}

// applierGroups are in the text of a file that may lead to other files.
var applierGroups = []string{"fluxcd.io/", "fluxcd.controlplane.io/", "argoproj.io/"}

var askingKinds = sync.OnceValue(func() map[kube.Kind]bool {
	kinds := map[kube.Kind]bool{kube.HelmReleaseKind: true, kube.FluxKustomizationKind: true, flux.ResourceSetKind: true, flux.InstanceKind: true}
	kinds[argocd.ApplicationKind], kinds[argocd.SetKind] = true, true
	for _, kind := range opaque {
		kinds[kind] = true
	}
	return kinds
})

func asksForUnits(o *manifest.Object) bool { return askingKinds()[kube.KindOf(o)] }

// maxUnits ends a chart or a template that asks for itself under ever new names.
const maxUnits = 50_000

// follow makes the units that objects ask for, and those that they hold in turn. Releases
// come last, since any build may hold their values, and then all at once. Only
// ApplicationSets wait for them, since a chart may hold the Secrets of clusters.
func (p *pass) follow(queue []Held) {
	var waiting, releases, sets []Held
	var charts []*Unit
	take := func(units []*Unit) {
		for _, u := range units {
			if p.count++; u.Release != nil && u.Fault == nil && len(u.Files) == 0 {
				charts = append(charts, u)
			} else if asking := u.adopt(); p.count < maxUnits {
				queue = append(queue, asking...)
			} else if len(asking) > 0 {
				u.Fail(notInspected("it asks for more units than the limit of %d", maxUnits).Fault)
			}
		}
	}
	for p.ctx.Err() == nil {
		switch {
		case len(queue) > 0:
			h := queue[0]
			queue = queue[1:]
			switch kind := kube.KindOf(h.Object); {
			case kind == kube.HelmReleaseKind:
				releases = append(releases, h)
			case kind == argocd.SetKind:
				sets = append(sets, h)
			case h.waits() || kind == flux.ResourceSetKind:
				waiting = append(waiting, h)
			default:
				take(p.expand(h))
			}
		case len(waiting) > 0:
			h := waiting[0]
			waiting = waiting[1:]
			take(p.expand(h))
		case len(releases)+len(charts) > 0:
			for _, h := range releases {
				take(p.helmRelease(h))
			}
			rendered := p.renderAll(charts)
			releases, charts = nil, nil
			take(rendered)
		case len(sets) > 0:
			for _, h := range sets {
				take(p.expand(h))
			}
			sets = nil
		default:
			return
		}
	}
}

func (p *pass) expand(h Held) []*Unit {
	if expand := expanders()[kube.KindOf(h.Object)]; expand != nil {
		return expand(p, h)
	}
	u := newUnit(h, "")
	u.fail(notInspected("chartmend does not render the manifests that a %s stands for", h.Kind).next("pipe them into chartmend check"))
	return joined(u)
}

func joined(u *Unit) []*Unit {
	if u.join() {
		return []*Unit{u}
	}
	return nil
}

func (p *pass) kustomization(h Held) []*Unit {
	u := newUnit(h, source.Flux)
	if !u.join() {
		return nil
	}
	if p.buildKustomization(u); u.Build != nil {
		p.applied[p.Current(u.Build.Kustomization.Dir)] = true
	}
	return []*Unit{u}
}

func (p *pass) resourceSet(h Held) []*Unit {
	u := newUnit(h, source.Flux)
	if u.Fault == nil {
		var text []byte
		documents, err := flux.ExpandResourceSet(u.Definition, h.In.cluster.ofKind(flux.ProviderKind))
		if err == nil {
			text, err = helm.Stream(documents)
		}
		if err != nil {
			u.fail(err) // one that is no *flux.SpecError leaves it not inspected
		} else {
			u.hold(text, "")
		}
		u.Delivery.Prune, u.Delivery.Cascade = true, true
		_ = u.Definition.Get("spec", "commonMetadata").Decode(&u.Delivery.Common)
	}
	return joined(u)
}

func (p *pass) instance(h Held) []*Unit {
	u := newUnit(h, source.Flux)
	var objects []source.Applied
	for _, o := range flux.Sync(u.Definition) {
		objects = append(objects, source.Applied{Substitution: source.Substitution{Object: o}})
	}
	text, _ := source.StreamOf(objects) // they hold only text
	if u.Fault == nil {
		u.hold(text, "")
	}
	return joined(u)
}
