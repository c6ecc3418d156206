package kustomize

import (
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// A build is the file system that krusty reads. Krusty has no other hook, so this
// is where we learn what goes into a build, and adjust it.
type build struct {
	filesys.FileSystem
	Options

	top          string            // the outermost kustomization file
	read         map[string][]byte // by path
	listed       map[string]bool   // the paths under resources
	namespaces   map[string]string // by folder, what its charts inherit
	chartHomes   []string
	hasCharts    bool
	addedOrigins bool
	stopped      error // why ReadFile failed; krusty drops that for a kustomization file

	hideDuplicates bool
	inflated       *Overlay // what Helm gave, when duplicates are hidden
}

func newBuild(o Options) *build {
	inflated := NewOverlay(o.Disk())
	return &build{
		FileSystem: inflated, Options: o, inflated: inflated,
		read: map[string][]byte{}, listed: map[string]bool{}, namespaces: map[string]string{},
	}
}

func (b *build) ReadFile(path string) ([]byte, error) {
	data, err := b.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b.read[path] = data
	isKustomization := IsFileName(filepath.Base(path))
	if b.NoRemote {
		err = refuseRemote(path, data, isKustomization)
	}
	switch {
	case err != nil:
	case isKustomization:
		data, err = b.kustomization(path, data)
	case b.listed[path] && losesDocuments(data):
		err = &LostDocumentsError{File: path}
	case b.hideDuplicates && b.listed[path]:
		data, _ = hideDuplicatesIn(data)
	}
	if err != nil {
		b.stopped = err
	}
	return data, err
}

// kustomization returns the text to give krusty for a kustomization file.
func (b *build) kustomization(path string, data []byte) ([]byte, error) {
	k := Kustomization{Dir: filepath.Dir(path), Path: path}
	if k.Unmarshal(data) != nil {
		return data, nil //nolint:nilerr // krusty reports it, with the way to the file
	}
	if b.Visit != nil {
		b.Visit(path, k.Kustomization)
	}
	if k.Namespace != "" {
		b.namespaces[k.Dir] = k.Namespace
	}
	for _, entry := range k.Listed() {
		entry = k.Resolve(entry)
		b.listed[entry], b.namespaces[entry] = true, b.namespaces[k.Dir]
	}

	changed := false
	if b.top == "" {
		b.top = path
		if own := k.OwnTransformer(b.FileSystem); own != "" && b.WithoutSelf {
			k.Transformers, changed = slices.DeleteFunc(k.Transformers, func(entry string) bool { return entry == own }), true
		}
		if b.Origins != nil && !slices.Contains(k.BuildMetadata, types.OriginAnnotations) {
			k.BuildMetadata, b.addedOrigins, changed = append(k.BuildMetadata, types.OriginAnnotations), true, true
		}
	}
	if len(k.HelmCharts) > 0 {
		b.chartHomes = append(b.chartHomes, k.ChartHome())
	}
	for i := range k.HelmCharts {
		b.hasCharts, changed = b.Helm, changed || k.HelmCharts[i].Debug
		k.HelmCharts[i].Debug = false // it would put the chart's Secrets into an error
	}
	if b.hideDuplicates && b.Helm && len(k.HelmCharts) > 0 {
		if err := b.inflate(path, &k.Kustomization); err != nil {
			return nil, err
		}
		changed = true
	}
	if !changed {
		return data, nil
	}
	return k.Text(), nil
}

func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
