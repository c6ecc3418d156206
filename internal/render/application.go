package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// application makes a unit of each source that gives manifests, since each has its own place for repairs.
func (p *pass) application(h Held) (units []*Unit) {
	first := newUnit(h, source.ArgoCD)
	app, err := argocd.Read(first.Definition)
	if !h.In.cluster.admits(first.Definition) {
		return nil
	}
	c := p.destination(h.In, app.Destination)
	add := func(position int) *Unit {
		u := newUnit(h, source.ArgoCD)
		if len(units) > 0 {
			u.ID.Source, u.overrides = position, slices.Clip(units)
		}
		u.cluster, u.ID.Cluster, u.Delivery, u.Namespaces = c, c.name, app.Delivery(&p.argo.settings), []string{app.Destination.Namespace}
		c.units, units = append(c.units, u), append(units, u)
		return u
	}
	for i, s := range app.Sources {
		if !s.Emits() || err != nil && len(units) > 0 {
			continue
		}
		u := add(i + 1)
		planned, failed := p.planSource(app, s, u.Definition.Name)
		if u.Build = planned.build; planned.dir != "" {
			p.applied[p.Current(planned.dir)] = true
		}
		switch failed = cmp.Or(err, failed); {
		case u.Fault != nil:
		case failed != nil:
			u.fail(failed)
		case planned.release != nil:
			u.Release = planned.release
		case planned.build.Kustomization != nil:
			p.build(u, planned.build)
		default:
			p.readDirectory(u, planned)
		}
	}
	if len(units) == 0 {
		add(0).fail(err)
	}
	return units
}

// A sourcePlan is how a source will be rendered. With an error, it only tells which files are spoken for.
type sourcePlan struct {
	argocd.Source
	dir     string // empty for a chart that is not in the repository
	build   *Build
	release *Release
}

func (p *pass) planSource(app argocd.Application, s argocd.Source, name string) (planned sourcePlan, err error) {
	if ref, ok := s.ChartRef(); ok {
		if _, err = s.Tool(argocd.ByHelm); err == nil && s.Chart == "" && strings.Trim(s.Path, "./") != "" {
			err = notInspected("its source is an OCI artifact, which is not fetched").at(s.Pointer)
		} else if err == nil {
			planned.release, err = p.template(app, s, name, chartSource{ref: ref})
		}
		return planned, err
	}
	a, err := p.checkout(s.RepoURL, s.TargetRevision, func(a *artifact) bool { return p.speaksFor(a, s) })
	if err != nil {
		return planned, faultOf(err).at(s.Pointer + "/repoURL")
	}
	dir := join(a.root, s.Path)
	if !a.hasFolder(dir) {
		return planned, cmp.Or(a.unfetched, error(a.absent("its path is "+s.Path, dir).at(s.Pointer+"/path")))
	}
	k, tool := a.graph.In(dir), argocd.ByDirectory
	if k != nil {
		tool = argocd.ByKustomize
	} else if a.Exists(join(dir, "Chart.yaml")) {
		tool = argocd.ByHelm
	}
	byFiles := tool
	if s, err = s.Overridden(a, name); err == nil {
		tool, err = s.Tool(tool)
	}
	if err != nil {
		tool = byFiles
	}
	planned = sourcePlan{Source: s, dir: dir}
	switch {
	case tool == argocd.ByDirectory:
		planned.build = p.planDirectory(a, dir, s.Directory)
	case tool == argocd.ByKustomize && k != nil:
		planned.build = p.plan(a, k, func(k kustomize.Kustomization) *kustomize.Kustomization { return s.Kustomize.Merge(a, k, app.Env(s)) })
		planned.build.runsHelm, planned.build.kubeVersion, planned.build.apiVersions = true, s.Kustomize.KubeVersion, s.Kustomize.APIVersions
	case tool == argocd.ByKustomize:
		err = broken("it has settings for kustomize, but %s has no kustomization file", s.Path).at(s.Pointer + "/kustomize").next("add one, or remove those settings")
	case err == nil:
		planned.release, err = p.template(app, s, name, chartSource{path: dir, artifact: a})
	}
	if planned.build != nil {
		planned.build.namespace, planned.build.twice = app.Destination.Namespace, true
	}
	return planned, cmp.Or(a.unfetched, err)
}

// template gathers what Argo CD gives to helm template.
func (p *pass) template(app argocd.Application, s argocd.Source, name string, chart chartSource) (*Release, error) {
	from := argocd.ValueSources{Refs: map[string]argocd.Files{}, Env: app.Env(s)}
	for _, other := range app.Sources {
		paths := s.Helm.Referenced(other.Ref, from.Env)
		if other.Ref == "" || len(paths) == 0 {
			continue
		}
		a, err := p.checkout(other.RepoURL, other.TargetRevision, func(a *artifact) bool {
			return slices.ContainsFunc(paths, func(path string) bool { return a.Exists(join(a.root, path)) })
		})
		if err != nil || a.unfetched != nil {
			if err == nil {
				err = a.unfetched
			}
			return nil, faultOf(err).at(other.Pointer + "/repoURL")
		}
		from.Refs[other.Ref] = a
	}
	return p.templated(s, name, app.Destination.Namespace, chart, from), nil
}

// templated returns a release that Argo CD renders, and Helm does not install.
func (p *pass) templated(s argocd.Source, name, namespace string, chart chartSource, from argocd.ValueSources) *Release {
	r := &Release{pass: p, source: chart, namespace: namespace, template: &s.Helm, request: helm.Release{
		Name: cmp.Or(s.Helm.ReleaseName, name), Namespace: cmp.Or(s.Helm.Namespace, namespace, "default"),
		OwnCRDs: !s.Helm.SkipCRDs, NoSchema: s.Helm.SkipSchemaValidation,
	}}
	from.Note = func(text []byte) { r.valueTexts = append(r.valueTexts, text) }
	r.mergeValues = func(found *helm.Chart) (helm.Values, error) {
		if from.Files = (packedFiles{found}); chart.artifact != nil {
			from.Files, from.Dir = chart.artifact, chart.artifact.relative(chart.path)
		}
		return s.Helm.MergeValues(from, s.Pointer)
	}
	return r
}

// packedFiles are those of a chart that is not in the repository.
type packedFiles struct{ *helm.Chart }

func (f packedFiles) Read(name string) ([]byte, error) { return f.File(name) }

// dropOverridden takes out of an Application's earlier sources the objects that a later one has too.
func (u *Unit) dropOverridden() {
	type identity struct {
		kube.Kind
		namespace, name string
	}
	later := map[identity]bool{}
	for _, o := range u.Objects() {
		later[identity{kube.KindOf(o), o.Namespace, o.Name}] = o.Name != ""
	}
	for _, earlier := range u.overrides {
		var edits []manifest.Edit
		for _, o := range earlier.Objects() {
			if later[identity{kube.KindOf(o), o.Namespace, o.Name}] {
				edits = append(edits, o.Remove())
			}
		}
		if len(edits) == 0 || earlier.InFiles() { // its files must stay whole
			continue
		}
		if _, err := manifest.Apply(edits, nil); err == nil {
			text, _ := earlier.Files[0].Text() // whole documents went
			earlier.hold(text, earlier.Files[0].Namespace)
		}
	}
}
