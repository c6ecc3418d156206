package render

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// Chart renders the chart in a folder as Argo CD would, for its plugin, which gets these variables.
// Like Argo CD, it reads no values from outside the repository.
func (r *Renderer) Chart(ctx context.Context, dir string, settings argocd.Helm, env argocd.Env) (*source.Unit, error) {
	dir = files.RealPath(dir)
	root := dir
	if inside := join("/", env("ARGOCD_APP_SOURCE_PATH")); strings.HasSuffix(dir, inside) && len(dir) > len(inside) {
		root = strings.TrimSuffix(dir, inside)
	}
	chart, err := r.helm.Open(dir)
	if err != nil {
		return nil, err
	}
	name := env("ARGOCD_APP_NAME")
	if name = name[strings.IndexByte(name, '_')+1:]; name == "" { // that of its namespace may come first
		name = chart.Name
	}
	p := &pass{Renderer: r, ctx: ctx}
	release := p.templated(argocd.Source{Tools: argocd.Tools{Helm: settings}}, name, env("ARGOCD_APP_NAMESPACE"),
		chartSource{path: dir, artifact: newArtifact(root)}, argocd.ValueSources{Env: env})
	values, err := release.mergeValues(chart)
	if refusal, ok := errors.AsType[*argocd.Error](err); ok {
		return nil, errors.New(strings.TrimSuffix(refusal.Cause+"; "+refusal.Remedy, "; "))
	}
	request := &release.request
	request.Chart, request.KubeVersion, request.APIVersions = chart, release.kubeVersion(), settings.APIVersions
	if p.builtIn = r.options.APIVersions; len(p.builtIn) == 0 {
		p.builtIn = builtInAPIs(r.options.KubeVersion)
	}
	documents, crds, err := release.documents(*request, values, release.Spec, 0)
	if err != nil {
		return nil, err
	}
	text, err := helm.Stream(documents)
	if err != nil {
		return nil, err
	}
	f, err := manifest.Open(chart.Name, append(crds, text...))
	if err != nil {
		return nil, err
	}
	u, respelt := source.Of(f), sync.OnceValue(release.respelt)
	f.Generated, u.Delivery.Respelt = true, func(n float64) bool { return respelt()[n] }
	return u, nil
}
