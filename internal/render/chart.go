package render

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A chartSource says where a release's chart is. Working that out reads the
// repository; getting the chart does not, so many can be got at once.
type chartSource struct {
	path     string    // in
	artifact *artifact // the repository, or else
	ref      helm.Ref  // in the folder of charts or at a URL
	unusable error     // why only the folder of charts can have it

	valuesFiles   []string // real paths if the chart is in the repository, else in the chart
	ignoreMissing bool

	suffix    flux.Suffix
	byVersion bool // Flux takes a new copy from the repository only when the chart's version changes
}

func (p *pass) chartSource(c *cluster, release *manifest.Object, spec flux.HelmRelease) (chartSource, error) {
	switch {
	case spec.Chart != nil:
		return p.helmChart(c, release, spec.Chart.Spec), nil
	case spec.ChartRef == nil:
		return chartSource{}, broken("it has neither spec.chart nor spec.chartRef").at("/spec")
	}
	ref := spec.ChartRef.From(release)
	if ref.Kind == "ExternalArtifact" {
		a, dir, err := p.pathIn(c, ref, "")
		return chartSource{path: dir, artifact: a, suffix: flux.Suffix{Revision: flux.UnknownRevision}}, err
	}
	source := p.source(c, ref)
	if source == nil {
		return chartSource{}, missingSource(ref)
	}
	if ref.Kind == "OCIRepository" {
		return ociChart(source), nil
	}
	chart, err := flux.Decode[flux.HelmChart](source)
	if err != nil {
		return chartSource{}, broken("%s: %v", ref, err)
	}
	return p.helmChart(c, source, chart), nil
}

func missingSource(ref flux.Reference) error {
	return notInspected("its chart's source, %s, is not in the repository", ref).next("add it, or give the chart in --charts DIR")
}

func (p *pass) helmChart(c *cluster, holder *manifest.Object, spec flux.HelmChart) chartSource {
	ref := spec.SourceRef.From(holder)
	s := chartSource{ignoreMissing: spec.IgnoreMissingValuesFiles, ref: helm.Ref{Name: path.Base(spec.Chart)}}
	if len(spec.ValuesFiles) > 0 {
		s.suffix.Generation = 1
	}
	if ref.Kind == "HelmRepository" {
		s.ref, s.valuesFiles = helm.Ref{Name: spec.Chart, Version: spec.Version}, spec.ValuesFiles
		if source := p.source(c, ref); source == nil {
			s.unusable = missingSource(ref)
		} else {
			s.ref.Repository, s.ref.PlainHTTP = source.Get("spec", "url").Str(), source.Get("spec", "insecure").IsTrue()
		}
		return s
	}
	if s.byVersion = spec.ReconcileStrategy != "Revision"; !s.byVersion {
		s.suffix.Revision = flux.UnknownRevision
	}
	s.artifact, s.path, s.unusable = p.pathIn(c, ref, spec.Chart)
	if s.unusable == nil && (!s.artifact.Exists(s.path) || isDir(s.path) && !s.artifact.hasFolder(s.path)) {
		s.unusable = s.artifact.absent("its chart is "+spec.Chart, s.path).at("/spec/chart/spec/chart")
	}
	if s.unusable != nil {
		s.path = ""
	}
	for _, name := range spec.ValuesFiles {
		file := strings.TrimPrefix(path.Clean(name), path.Clean(spec.Chart)+"/") // if the chart will be another's copy
		if s.unusable == nil {
			_, file, _ = p.pathIn(c, ref, name) // reading it says that it is missing
		}
		s.valuesFiles = append(s.valuesFiles, file)
	}
	return s
}

func ociChart(source *manifest.Object) chartSource {
	spec := source.Get("spec")
	repository, name := path.Split(strings.TrimSuffix(spec.Get("url").Str(), "/"))
	s := chartSource{ref: helm.Ref{
		Repository: repository, Name: name,
		Version:   cmp.Or(spec.Get("ref", "semver").Str(), strings.ReplaceAll(spec.Get("ref", "tag").Str(), "_", "+"), "latest"),
		Digest:    spec.Get("ref", "digest").Str(),
		PlainHTTP: spec.Get("insecure").IsTrue(),
	}}
	s.suffix.Revision = cmp.Or(strings.TrimPrefix(s.ref.Digest, "sha256:"), flux.UnknownRevision)
	if spec.Get("ref").Has("semverFilter") {
		s.unusable = notInspected("%s chooses a version by semverFilter, which Helm cannot do", source).next("give the chart in --charts DIR")
	}
	return s
}

// get returns the chart, and the values that replace its own if the release names files of them.
func (s chartSource) get(p *pass) (chart *helm.Chart, defaults helm.Values, err error) {
	switch {
	case s.path != "":
		chart, err = p.helm.Open(p.sameChart(s.path), s.artifact.lacks(s.path)...)
	case strings.Contains(s.ref.Repository+s.ref.String(), "${"):
		s.unusable = notInspected("its chart's name, version or URL holds a variable whose value is not in the repository")
		fallthrough
	case s.unusable != nil:
		if chart, _ = p.helm.Local(s.ref.Name, s.ref.Version); chart == nil {
			err = s.unusable
		}
	default:
		chart, err = p.helm.Find(p.ctx, s.ref)
	}
	if err != nil {
		return nil, nil, err
	}
	read := chart.File
	if s.path != "" {
		read = s.artifact.ReadFile
	}
	for _, name := range s.valuesFiles {
		text, err := read(name)
		var values helm.Values
		if err == nil {
			values, err = helm.ParseValues(text)
		}
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case missing && s.ignoreMissing:
		case missing:
			return nil, nil, broken("its values file %s does not exist", name).at("/spec/chart/spec/valuesFiles")
		case err != nil:
			return nil, nil, broken("its values file %s cannot be used: %v", name, err).at("/spec/chart/spec/valuesFiles")
		default:
			defaults = defaults.Merge(values)
		}
	}
	if len(defaults) > 0 {
		if _, err := chart.File("values.yaml"); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, broken("its chart has no values.yaml, which Flux needs to replace with the values files").
				at("/spec/chart/spec/valuesFiles").next("add an empty values.yaml to the chart, or use spec.values")
		}
	}
	return chart, defaults, nil
}
