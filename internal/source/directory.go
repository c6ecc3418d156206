package source

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
)

// directory reads the manifests under root, and notes what it passes over.
func (r *reader) directory(root string) error {
	if isChart(root) {
		return &manifest.Error{File: root, Cause: "this is a Helm chart; render it first: helm template " + root + " | chartmend check"}
	}
	candidates, err := r.walk(filepath.Clean(root))
	if err != nil {
		return err
	}
	resolved := make([]string, len(candidates))
	for i, path := range candidates {
		resolved[i] = files.RealPath(path)
		r.kustomizations.readAround(filepath.Dir(resolved[i]))
	}
	for i, path := range candidates {
		if r.kustomizations.fragments[resolved[i]] {
			r.skip(path, "a kustomization's patch or data")
			continue
		}
		data, fresh, err := r.contents(path)
		switch {
		case err != nil || !fresh:
		case !mentionsObjects(data):
			r.skip(path, "no Kubernetes objects")
		case IsTemplate(data):
			r.skip(path, "a template")
		default:
			err = r.open(path, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// walk returns the files under root that may be manifests, and reads the kustomizations there.
func (r *reader) walk(root string) (candidates []string, err error) {
	err = files.Walk(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return files.Located(path, err)
		}
		name := entry.Name()
		if entry.IsDir() {
			return r.enter(path)
		}
		switch target, err := os.Stat(path); {
		case err == nil && target.IsDir():
			if !within(files.RealPath(root), files.RealPath(path)) {
				r.skip(path, "a linked folder, which is read only if you name it")
			}
		case kustomize.IsFileName(name):
			return r.kustomization(path)
		case !hasManifestExtension(name):
		case strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._") || strings.HasPrefix(name, "~$"):
			r.skip(path, "an editor's or a file system's own file")
		case err != nil && entry.Type() == fs.ModeSymlink:
			r.skip(path, "a broken link")
		case err == nil && !target.Mode().IsRegular():
			r.skip(path, "not a regular file")
		default:
			candidates = append(candidates, path)
		}
		return nil
	})
	return candidates, err
}

func hasManifestExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// kustomization fails for one that is not YAML, since its patches would then pass for objects.
func (r *reader) kustomization(path string) error {
	k := r.kustomizations.read(files.RealPath(filepath.Dir(path)))
	if k == nil {
		return nil
	}
	if fault, ok := errors.AsType[*manifest.Error](k.Err); ok && !k.Document.Exists() {
		named := *fault
		named.File = path
		return &named
	}
	if len(k.HelmCharts) > 0 {
		r.skip(path, "its helmCharts were not inflated; chartmend check -k DIR --enable-helm does that")
	}
	return nil
}

// enter returns fs.SkipDir for a folder whose files are no manifests.
func (r *reader) enter(dir string) error {
	switch name := filepath.Base(dir); {
	case strings.HasPrefix(name, "."):
		r.skip(dir, "a hidden folder")
	case isChart(dir):
		r.skip(dir, "a Helm chart, which must be rendered first")
	default:
		return nil
	}
	return fs.SkipDir
}

func isChart(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Chart.yaml"))
	return err == nil
}

// IsManifest reports whether a file holds objects or is a kustomization.
func IsManifest(path string, data []byte) bool {
	return mentionsObjects(data) || kustomize.IsFileName(filepath.Base(path))
}

// mentionsObjects spares us other tools' files, which need not even be valid YAML.
func mentionsObjects(data []byte) bool {
	data, _ = manifest.Decode(data)
	return bytes.Contains(data, []byte("apiVersion")) && bytes.Contains(data, []byte("kind"))
}
