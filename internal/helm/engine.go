package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

// An engine does, inside a worker, what Helm's install action does up to the render.
type engine struct {
	charts map[string]*chartv2.Chart // by path, as loaded: renders get copies
	apis   map[*common.File][]string // what each file in crds/ serves
	size   int64                     // of the charts' files
}

func newEngine() *engine {
	return &engine{charts: map[string]*chartv2.Chart{}, apis: map[*common.File][]string{}}
}

func (e *engine) render(req request, out *Rendered) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &ChartError{Message: fmt.Sprint("Helm crashes on the chart: ", cause)}
		}
	}()
	if e.size > req.MemoryLimit/16 { // earlier charts must not use up this one's memory
		*e = *newEngine()
	}
	r := req.Release
	chart, err := e.assemble(req.Chart, req.Offline)
	if err != nil {
		return err
	}
	chart.Metadata.Version = cmp.Or(r.Version, chart.Metadata.Version)
	if req.HasDefaults {
		chart.Values = r.Defaults.clone()
	}
	values, err := e.prepare(chart, r)
	if err != nil {
		return err
	}
	live, err := readLive(r.Live, r.Namespace)
	if err != nil {
		return err
	}
	// Engine.EnableDNS is off, so getHostByName asks no one.
	lookup := live.lookup
	if r.FindsAll {
		lookup = live.lookupAny
	}
	texts, err := helmengine.Engine{CustomTemplateFuncs: template.FuncMap{"lookup": lookup}}.Render(chart, values) //nolint:staticcheck // only Helm's own lookup needs a context
	if err != nil {
		return templateError(err)
	}

	for name, text := range texts {
		if !isNotes(name) {
			out.Templates = append(out.Templates, File{name, []byte(text)})
		}
	}
	for _, crd := range chart.CRDObjects() {
		out.CRDs = append(out.CRDs, File{filepath.ToSlash(crd.Filename), crd.File.Data})
	}
	out.Templates, out.CRDs = tidy(out.Templates), tidy(out.CRDs)
	return nil
}

func tidy(files []File) []File {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(files, func(f File) bool { return len(bytes.TrimSpace(f.Text)) == 0 })
}

// prepare drops the disabled subcharts, makes Helm's checks, and returns what templates see as dot.
func (e *engine) prepare(chart *chartv2.Chart, r Release) (common.Values, error) {
	broken := func(format string, args ...any) (common.Values, error) {
		return nil, &ChartError{Message: oneLine(fmt.Sprintf(format, args...))}
	}
	version, err := common.ParseKubeVersion(cmp.Or(r.KubeVersion, schema.Version()))
	if err != nil {
		return nil, fmt.Errorf("the Kubernetes version: %w", err)
	}
	if chart.Metadata.Type == "library" {
		return broken("chart %s is a library chart, which cannot be installed", chart.Name())
	}
	if wanted := chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.String()) {
		return nil, &ChartError{Message: oneLine(fmt.Sprintf("chart %s requires Kubernetes %s, not %s", chart.Name(), wanted, version.Version)), KubeVersion: true}
	}
	if err := chartutil.ValidateReleaseName(r.Name); err != nil {
		return broken("release name %q: %v", r.Name, err)
	}
	given := r.Values.clone()
	if err := chartutil.ProcessDependencies(chart, given); err != nil {
		return broken("the dependencies of chart %s: %v", chart.Name(), err)
	}

	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, r.APIVersions
	if r.OwnCRDs {
		for _, crd := range chart.CRDObjects() {
			capabilities.APIVersions = append(capabilities.APIVersions, e.served(crd.File)...)
		}
	}
	options := common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: !r.Upgrade, IsUpgrade: r.Upgrade}
	if r.Upgrade {
		options.Revision = 2
	}
	dot, err := util.ToRenderValuesWithSchemaValidation(chart, given, options, capabilities, true)
	if err != nil {
		return broken("the values of chart %s: %v", chart.Name(), err)
	}
	if r.NoSchema {
		return dot, nil
	}
	return dot, checkSchema(chart, dot["Values"].(common.Values))
}

// served lists a file's APIs as .Capabilities.APIVersions does.
func (e *engine) served(crds *common.File) []string {
	apis, known := e.apis[crds]
	if known {
		return apis
	}
	if file, err := manifest.Parse(crds.Name, crds.Data); err == nil { // the caller gets the text, and reports it
		for _, o := range file.Objects() {
			spec := o.Get("spec")
			for _, version := range spec.Get("versions").Items() {
				if api := spec.Get("group").Str() + "/" + version.Get("name").Str(); o.IsCRD() && version.Get("served").IsTrue() {
					apis = append(apis, api, api+"/"+spec.Get("names", "kind").Str())
				}
			}
		}
	}
	e.apis[crds] = apis
	return apis
}

func (e *engine) assemble(parts assembly, offline bool) (*chartv2.Chart, error) {
	key := parts.Without.key(parts.Path)
	loaded, ok := e.charts[key]
	if !ok {
		var err error
		if loaded, err = load(parts.Path, parts.Without); err != nil {
			return nil, err
		}
		if offline {
			confineSchemas(loaded)
		}
		e.charts[key] = loaded
		e.size += size(loaded)
	}
	chart := clone(loaded)
	for _, part := range parts.Added {
		sub, err := e.assemble(part, offline)
		if err != nil {
			return nil, err
		}
		chart.AddDependency(sub)
	}
	return chart, nil
}

func size(chart *chartv2.Chart) (n int64) {
	for _, f := range chart.Raw {
		n += int64(len(f.Data))
	}
	for _, sub := range chart.Dependencies() {
		n += size(sub)
	}
	return n
}

// clone copies what Helm and templates change: the metadata, the values and the tree of subcharts.
func clone(chart *chartv2.Chart) *chartv2.Chart {
	copied := *chart
	copied.Values = Values(chart.Values).clone()
	copied.Metadata = new(*chart.Metadata)
	copied.Metadata.Dependencies = slices.Clone(chart.Metadata.Dependencies)
	for i, d := range chart.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*d)
	}
	copied.SetDependencies()
	for _, sub := range chart.Dependencies() {
		copied.AddDependency(clone(sub))
	}
	return &copied
}
