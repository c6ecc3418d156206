package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A chartSource says where a release's chart is. Working that out reads the
// repository; getting the chart does not, so many can be got at once.
type chartSource struct {
	path     string   // in the repository, or else
	ref      helm.Ref // in the folder of charts or at a URL
	unusable error    // why only the folder of charts can have it

	valuesFiles   []string // paths in the repository if the chart is there, else in the chart
	ignoreMissing bool
}

func (r *repository) chartSource(c *cluster, release *manifest.Object, spec releaseSpec) (chartSource, error) {
	switch {
	case spec.Chart != nil:
		return r.helmChart(c, release, spec.Chart.Spec)
	case spec.ChartRef == nil:
		return chartSource{}, errors.New("it has neither spec.chart nor spec.chartRef")
	}
	ref := spec.ChartRef.from(release)
	if ref.Kind == "ExternalArtifact" {
		dir, err := r.pathIn(c, ref, "")
		return chartSource{path: dir}, err
	}
	source := r.source(c, ref)
	if source == nil {
		return chartSource{}, fmt.Errorf("its chart's source, %s, is not in the repository", ref)
	}
	if ref.Kind == "OCIRepository" {
		return ociChart(source), nil
	}
	chart, err := decodeSpec[chartSpec](source)
	if err != nil {
		return chartSource{}, fmt.Errorf("%s: %w", ref, err)
	}
	return r.helmChart(c, source, chart)
}

func (r *repository) helmChart(c *cluster, holder *manifest.Object, spec chartSpec) (chartSource, error) {
	ref := spec.SourceRef.from(holder)
	s := chartSource{valuesFiles: spec.ValuesFiles, ignoreMissing: spec.IgnoreMissingValuesFiles}
	if ref.Kind == "HelmRepository" {
		s.ref = helm.Ref{Name: spec.Chart, Version: spec.Version}
		if source := r.source(c, ref); source == nil {
			s.unusable = fmt.Errorf("its chart's source, %s, is not in the repository", ref)
		} else {
			s.ref.Repository, s.ref.PlainHTTP = source.Get("spec", "url").Str(), source.Get("spec", "insecure").IsTrue()
		}
		return s, nil
	}
	s.path, s.unusable = r.pathIn(c, ref, spec.Chart)
	if s.unusable == nil && !exists(s.path) {
		s.path, s.unusable = "", fmt.Errorf("its chart, %s, is not in the repository", spec.Chart)
	}
	s.valuesFiles = nil
	for _, name := range spec.ValuesFiles {
		file, err := r.pathIn(c, ref, name)
		if s.unusable != nil { // the chart will be another's copy, with the files inside it
			file, err = strings.TrimPrefix(path.Clean(name), path.Clean(spec.Chart)+"/"), nil
		}
		if err != nil && !s.ignoreMissing {
			return s, err
		}
		s.valuesFiles = append(s.valuesFiles, file)
	}
	s.ref.Name = path.Base(spec.Chart)
	return s, nil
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
	if spec.Get("ref").Has("semverFilter") {
		s.unusable = fmt.Errorf("%s chooses a version by semverFilter, which Helm cannot do", source)
	}
	return s
}

// get returns the chart, and the values that replace its own if the release names files of them.
func (s chartSource) get(client *helm.Client) (chart *helm.Chart, defaults helm.Values, err error) {
	read := os.ReadFile
	switch {
	case s.path != "":
		chart, err = client.Open(s.path)
	case strings.Contains(s.ref.Repository+s.ref.String(), "${"):
		s.unusable = errors.New("its chart's name, version or URL holds a variable whose value is not in the repository")
		fallthrough
	case s.unusable != nil:
		if chart, _ = client.Local(s.ref.Name, s.ref.Version); chart == nil {
			err = s.unusable
		}
	default:
		chart, err = client.Find(context.Background(), s.ref)
	}
	if err != nil {
		return nil, nil, err
	}
	if s.path == "" {
		read = chart.File
	}
	for _, name := range s.valuesFiles {
		text, err := read(name)
		if errors.Is(err, fs.ErrNotExist) && s.ignoreMissing {
			continue
		}
		var values helm.Values
		if err == nil {
			values, err = helm.ParseValues(text)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("values file %s: %w", name, err)
		}
		defaults = defaults.Merge(values)
	}
	return chart, defaults, nil
}
