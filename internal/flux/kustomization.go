package flux

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/source"
)

// A Kustomization is the spec of Flux's kind of that name. Its variables are a source.PostBuild.
type Kustomization struct {
	SourceRef               Reference       `json:"sourceRef"`
	Path                    string          `json:"path"`
	TargetNamespace         string          `json:"targetNamespace"`
	NamePrefix              string          `json:"namePrefix"`
	NameSuffix              string          `json:"nameSuffix"`
	Components              []string        `json:"components"`
	IgnoreMissingComponents bool            `json:"ignoreMissingComponents"`
	Patches                 []types.Patch   `json:"patches"`
	Images                  []types.Image   `json:"images"`
	CommonMetadata          source.Metadata `json:"commonMetadata"`
	Prune                   bool            `json:"prune"`
	Force                   bool            `json:"force"`
	DeletionPolicy          string          `json:"deletionPolicy"`
}

// Cascades reports whether deleting the Kustomization deletes its objects.
func (s Kustomization) Cascades() bool {
	return s.DeletionPolicy == "Delete" || s.DeletionPolicy == "WaitForTermination" || s.DeletionPolicy != "Orphan" && s.Prune
}

// Merge returns the kustomization that kustomize-controller builds in place of k.
func (s Kustomization) Merge(disk filesys.FileSystem, k kustomize.Kustomization) *kustomize.Kustomization {
	k.Namespace = cmp.Or(s.TargetNamespace, k.Namespace)
	k.NamePrefix = cmp.Or(s.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(s.NameSuffix, k.NameSuffix)
	k.Patches = slices.Concat(k.Patches, s.Patches)
	for _, component := range s.Components {
		if !s.IgnoreMissingComponents || disk.Exists(k.Resolve(component)) {
			k.Components = append(slices.Clip(k.Components), component)
		}
	}
	k.Images = slices.Clone(k.Images)
	for _, image := range s.Images {
		i := slices.IndexFunc(k.Images, func(other types.Image) bool { return other.Name == image.Name })
		if i < 0 {
			k.Images = append(k.Images, image)
			continue
		}
		k.Images[i].NewName = cmp.Or(image.NewName, k.Images[i].NewName)
		if image.NewTag != "" || image.Digest != "" {
			k.Images[i].NewTag, k.Images[i].Digest = image.NewTag, image.Digest
		}
	}
	return &k
}

// Generate lists a folder's manifests as Flux does when it has no kustomization
// file: every YAML file, and in place of its files each folder that has one.
func Generate(disk filesys.FileSystem, dir string) *kustomize.Kustomization {
	k := &kustomize.Kustomization{Dir: dir, Path: filepath.Join(dir, konfig.DefaultKustomizationFileName()), Generated: true}
	k.Err = disk.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return files.Located(path, err)
		}
		relative, _ := filepath.Rel(dir, path)
		switch extension := filepath.Ext(path); {
		case info.IsDir() && kustomize.FileIn(disk, path) != "":
			k.Resources = append(k.Resources, "./"+filepath.ToSlash(relative))
			return fs.SkipDir
		case !info.IsDir() && (extension == ".yaml" || extension == ".yml"):
			k.Resources = append(k.Resources, "./"+filepath.ToSlash(relative))
		}
		return nil
	})
	return k
}
