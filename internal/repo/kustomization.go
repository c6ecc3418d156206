package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/kustomize"
)

// A kustomization is a kustomization file, or the one that Flux generates for a folder with none.
type kustomization struct {
	types.Kustomization
	dir       string
	path      string
	generated bool
	err       error // why it cannot be read
}

// kustomization returns the one in a folder, or nil.
func (t *tree) kustomization(dir string) *kustomization {
	k, ok := t.kustomizations[dir]
	if ok {
		return k
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(dir, name); exists(path) && !isDir(path) {
			k = &kustomization{dir: dir, path: path}
			k.err = t.decode(k)
			break
		}
	}
	t.kustomizations[dir] = k
	return k
}

func (t *tree) decode(k *kustomization) error {
	f, err := t.file(k.path) // our parser's errors quote nothing, such as a secretGenerator's literals
	if err != nil {
		return err
	}
	if err := k.Unmarshal(f.Original()); err != nil {
		return fmt.Errorf("%s: %w", k.path, err)
	}
	return nil
}

// text is what kustomize gets to read. Like Flux, it lets a kustomization be empty.
func (k *kustomization) text() []byte {
	spec := k.Kustomization
	if spec.CheckEmpty() != nil {
		spec.Namespace = "none"
	}
	text, _ := yaml.Marshal(spec) // it holds only what was read from YAML
	return text
}

// generate lists a folder's manifests as Flux does when it has no kustomization
// file: every YAML file, and in place of its files each folder that has one.
func (t *tree) generate(dir string) *kustomization {
	k := &kustomization{dir: dir, path: filepath.Join(dir, konfig.DefaultKustomizationFileName()), generated: true}
	k.err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		relative, _ := filepath.Rel(dir, path)
		switch {
		case err != nil || path == dir:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && t.kustomization(path) != nil:
			if !t.ignores(t.kustomization(path).path) {
				k.Resources = append(k.Resources, "./"+filepath.ToSlash(relative))
			}
			return fs.SkipDir
		case !entry.IsDir() && isYAML(path) && !t.ignores(path) && path != filepath.Join(t.root, ConfigFile):
			k.Resources = append(k.Resources, "./"+filepath.ToSlash(relative))
		}
		return nil
	})
	return k
}

// The inputs of a build are the files that kustomize will read for it.
type inputs struct {
	kustomizations []*kustomization // the build's own comes first
	resources      []string
	fragments      []string // patches, generators' data and transformers' config
	missing        error    // the first resource that is not on disk
	err            error    // the first reason that there is not to build them
}

func (t *tree) inputs(k *kustomization) inputs {
	var in inputs
	t.collect(&in, k, map[string]bool{k.dir: true})
	return in
}

func (t *tree) collect(in *inputs, k *kustomization, seen map[string]bool) {
	in.kustomizations = append(in.kustomizations, k)
	fail := func(err error) { in.err = cmp.Or(in.err, err) }
	fail(k.err)
	add := func(list *[]string, names ...string) {
		for _, name := range names {
			path := join(k.dir, name)
			if filepath.IsAbs(name) {
				path = join(name, "")
			}
			switch {
			case seen[path]:
			case !exists(path): // or it is remote, or inline; only kustomize can tell
				if list == &in.resources {
					in.missing = cmp.Or(in.missing, fmt.Errorf("%s lists %s, which does not exist", k.path, name))
				}
			case !within(t.root, path):
				fail(fmt.Errorf("%s reads %s, which is outside the repository", k.path, name))
			case !isDir(path):
				*list = append(*list, path)
			case t.kustomization(path) != nil && !isOurs(path):
				seen[path] = true
				t.collect(in, t.kustomization(path), seen)
			}
			seen[path] = true
		}
	}
	add(&in.resources, slices.Concat(k.Resources, k.Bases, k.Components)...) //nolint:staticcheck // repositories still use bases
	add(&in.fragments, slices.Concat(k.Transformers, k.Generators, k.Validators, k.Configurations, k.Crds)...)
	for _, generator := range k.ConfigMapGenerator {
		add(&in.fragments, generator.EnvSources...)
	}
	for _, generator := range k.SecretGenerator {
		add(&in.fragments, generator.EnvSources...)
	}
	if f, err := t.file(k.path); err == nil && len(f.Documents()) > 0 {
		add(&in.fragments, kustomize.FromDocument(k.path, f.Documents()[0]).Fragments()...)
	}
}

// files returns the path of each input.
func (in inputs) files() []string {
	paths := slices.Concat(in.resources, in.fragments)
	for _, k := range in.kustomizations {
		paths = append(paths, k.path)
	}
	return paths
}

var errRemoteChart = errors.New("it inflates a chart from a chart repository, which kustomize would download into this one; give --enable-helm to allow that")

// needsChart reports whether a helmCharts entry names a chart that kustomize has yet to pull.
func (in inputs) needsChart() bool {
	for _, k := range in.kustomizations {
		home := types.HelmDefaultHome
		if k.HelmGlobals != nil && k.HelmGlobals.ChartHome != "" {
			home = k.HelmGlobals.ChartHome
		}
		for _, chart := range k.HelmCharts {
			folder := chart.Name
			if chart.Version != "" {
				folder = chart.Name + "-" + chart.Version + "/" + chart.Name
			}
			if chart.Repo != "" && !isDir(join(k.dir, home+"/"+folder)) {
				return true
			}
		}
		if len(k.HelmChartInflationGenerator) > 0 {
			return true
		}
	}
	return false
}
