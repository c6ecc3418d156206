package argocd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/chartmend/chartmend/internal/kustomize"
)

// Kustomize is the kustomize block of a source.
type Kustomize struct {
	NamePrefix string   `json:"namePrefix"`
	NameSuffix string   `json:"nameSuffix"`
	Namespace  string   `json:"namespace"`
	Images     []string `json:"images"`
	Replicas   []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas"`
	CommonLabels              map[string]string `json:"commonLabels"`
	LabelWithoutSelector      bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates     bool              `json:"labelIncludeTemplates"`
	CommonAnnotations         map[string]string `json:"commonAnnotations"`
	CommonAnnotationsEnvsubst bool              `json:"commonAnnotationsEnvsubst"`
	Patches                   []types.Patch     `json:"patches"`
	Components                []string          `json:"components"`
	IgnoreMissingComponents   bool              `json:"ignoreMissingComponents"`
	KubeVersion               string            `json:"kubeVersion"`
	APIVersions               []string          `json:"apiVersions"`
	Version                   string            `json:"version"`
}

// Merge returns k as Argo CD leaves it after its calls of kustomize edit.
func (s Kustomize) Merge(disk filesys.FileSystem, k kustomize.Kustomization, env Env) *kustomize.Kustomization {
	k.NamePrefix, k.NameSuffix = cmp.Or(s.NamePrefix, k.NamePrefix), cmp.Or(s.NameSuffix, k.NameSuffix)
	k.Namespace, k.Patches = cmp.Or(s.Namespace, k.Namespace), slices.Concat(k.Patches, s.Patches)
	for _, text := range s.Images {
		image := parseImage(env.Expand(text))
		k.Images = append(slices.DeleteFunc(slices.Clone(k.Images), func(old types.Image) bool { return old.Name == image.Name }), keepStarred(image, k.Images))
	}
	for _, r := range s.Replicas {
		k.Replicas = slices.DeleteFunc(slices.Clone(k.Replicas), func(old types.Replica) bool { return old.Name == r.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: r.Name, Count: int64(r.Count.IntValue())})
	}
	if s.LabelWithoutSelector && len(s.CommonLabels) > 0 {
		k.Labels = append(slices.Clip(k.Labels), types.Label{Pairs: withEntries(nil, s.CommonLabels, env.Expand), IncludeTemplates: s.LabelIncludeTemplates})
	} else {
		k.CommonLabels = withEntries(k.CommonLabels, s.CommonLabels, env.Expand) //nolint:staticcheck // kustomize edit still writes it
	}
	expand := strings.Clone
	if s.CommonAnnotationsEnvsubst {
		expand = env.Expand
	}
	k.CommonAnnotations = withEntries(k.CommonAnnotations, s.CommonAnnotations, expand)
	for _, component := range s.Components {
		if !slices.Contains(k.Components, component) && (!s.IgnoreMissingComponents || disk.Exists(k.Resolve(component))) {
			k.Components = append(slices.Clip(k.Components), component)
		}
	}
	return &k
}

func withEntries(old, added map[string]string, expand func(string) string) map[string]string {
	if len(added) == 0 {
		return old
	}
	all := map[string]string{}
	maps.Copy(all, old)
	for key, value := range added {
		all[key] = expand(value)
	}
	return all
}

// parseImage reads [NAME=]IMAGE[:TAG][@DIGEST].
func parseImage(text string) (image types.Image) {
	name, target, renames := strings.Cut(text, "=")
	if !renames {
		target = name
	}
	target, image.Digest, _ = strings.Cut(target, "@")
	if colon := strings.LastIndexByte(target, ':'); colon > strings.LastIndexByte(target, '/') {
		target, image.NewTag = target[:colon], target[colon+1:]
	}
	if image.Name = target; renames {
		image.Name, image.NewName = name, target
	}
	return image
}

// keepStarred takes each part that is * from the kustomization's own entry.
func keepStarred(image types.Image, own []types.Image) types.Image {
	var old types.Image
	if i := slices.IndexFunc(own, func(other types.Image) bool { return other.Name == image.Name }); i >= 0 {
		old = own[i]
	}
	for part, was := range map[*string]string{&image.NewName: old.NewName, &image.NewTag: old.NewTag, &image.Digest: old.Digest} {
		if *part == "*" {
			*part = was
		}
	}
	return image
}
