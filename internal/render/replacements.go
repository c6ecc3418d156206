package render

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/secret"
)

// masked returns a build's objects with a placeholder wherever replacements or vars have copied a
// Secret's value, which a build without those shows. It returns nil if there are none.
func (b *Build) masked() ([]byte, error) {
	isData := func(field string) bool {
		return strings.HasPrefix(field, "data") || strings.HasPrefix(field, "stringData")
	}
	var disk *kustomize.Overlay
	for _, k := range b.Inputs.Kustomizations {
		if len(k.Replacements)+len(k.Vars) == 0 { //nolint:staticcheck // repositories still use vars
			continue
		}
		changed := *k
		changed.Replacements = slices.DeleteFunc(slices.Clone(k.Replacements), func(r types.ReplacementField) bool {
			if r.Path != "" {
				text, _ := b.artifact.ReadFile(k.Resolve(r.Path)) // the build has read it
				return regexp.MustCompile(`(?s)source:.*?kind: *["']?Secret.*?fieldPath: *["']?(data|stringData)`).Match(text)
			}
			return r.Source != nil && r.Source.Kind != "ConfigMap" && isData(r.Source.FieldPath)
		})
		changed.Vars = slices.DeleteFunc(slices.Clone(k.Vars), func(v types.Var) bool { return v.ObjRef.Kind == "Secret" && isData(v.FieldRef.FieldPath) }) //nolint:staticcheck // likewise
		if len(changed.Replacements) == len(k.Replacements) && len(changed.Vars) == len(k.Vars) {                                                           //nolint:staticcheck // likewise
			continue
		}
		if disk == nil {
			disk = b.Disk(b.Kustomization)
		}
		disk.Set(k.Path, changed.Text())
	}
	if disk == nil {
		return nil, nil
	}
	plain, err := kustomize.Build(b.Kustomization.Dir, b.Options(disk))
	if err != nil {
		return nil, notInspected("it copies a Secret's value, and chartmend cannot tell where to")
	}
	documents, err := helm.Documents(helm.File{Text: b.text})
	others, _ := helm.Documents(helm.File{Text: plain.Original()}) // with none, all is masked
	if err != nil {
		return nil, err
	}
	for i, twin := range pair(documents, others) {
		secret.MaskDifferences(documents[i].YNode(), twin)
	}
	return helm.Stream(documents)
}
