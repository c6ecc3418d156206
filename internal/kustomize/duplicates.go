package kustomize

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/yamlnode"
)

// kustomize edits the first of two equal keys, where Kubernetes reads the last, and
// then refuses to write the object. So after a failed build the earlier keys go
// through a second one under other names, and get their own back in the output.
const hiddenKey = "chartmend-duplicate-"

func (b *build) mayHaveDuplicates() bool {
	for path, data := range b.read {
		if _, found := hideDuplicatesIn(data); found && b.listed[path] {
			return true
		}
	}
	return b.hasCharts
}

func hideDuplicatesIn(data []byte) ([]byte, bool) {
	documents, err := yamlnode.Parse(data)
	if err != nil || !hideDuplicateKeys(documents...) {
		return data, false
	}
	if hidden, err := yamlnode.Encode(documents); err == nil {
		return hidden, true
	}
	return data, false
}

func hideDuplicateKeys(roots ...*kyaml.Node) (found bool) {
	yamlnode.Walk(roots, func(n *kyaml.Node) {
		if n.Kind != kyaml.MappingNode {
			return
		}
		seen := map[string]bool{}
		for i := len(n.Content) - 2; i >= 0; i -= 2 {
			key := n.Content[i]
			if key.Kind != kyaml.ScalarNode || key.Tag == kyaml.MergeTag {
				continue
			}
			if seen[key.Value] {
				n.Content[i], found = kyaml.NewStringRNode(fmt.Sprintf("%s%d-%s", hiddenKey, i, key.Value)).YNode(), true
			}
			seen[key.Value] = true
		}
	})
	return found
}

// showDuplicates undoes hideDuplicateKeys. The earlier keys go to the top of their map.
func showDuplicates(document []byte) ([]byte, error) {
	if !bytes.Contains(document, []byte(hiddenKey)) {
		return document, nil
	}
	documents, err := yamlnode.Parse(document)
	if err != nil {
		return nil, err
	}
	yamlnode.Walk(documents, func(n *kyaml.Node) {
		if n.Kind != kyaml.MappingNode {
			return
		}
		var earlier, others []*kyaml.Node
		for pair := range slices.Chunk(n.Content, 2) {
			if rest, hidden := strings.CutPrefix(pair[0].Value, hiddenKey); hidden {
				_, pair[0].Value, _ = strings.Cut(rest, "-")
				if kyaml.IsValueNonString(pair[0].Value) {
					pair[0].Style = kyaml.DoubleQuotedStyle
				}
				earlier = append(earlier, pair...)
			} else {
				others = append(others, pair...)
			}
		}
		n.Content = slices.Concat(earlier, others)
	})
	return yamlnode.Encode(documents)
}

// inflate replaces a kustomization's helmCharts by a file of what they give, since
// Helm's output reaches kustomize by no way that we could see.
func (b *build) inflate(path string, k *types.Kustomization) error {
	dir := filepath.Dir(path)
	charts, err := yaml.Marshal(types.Kustomization{Namespace: b.namespaces[dir], HelmGlobals: k.HelmGlobals, HelmCharts: k.HelmCharts})
	if err != nil {
		return err
	}
	disk := NewOverlay(b.Disk())
	disk.Set(path, charts)
	resources, err := b.resources(disk, dir)
	if err != nil {
		return err
	}
	var objects []*kyaml.Node
	for _, r := range resources.Resources() {
		hideDuplicateKeys(r.YNode())
		// It keeps kustomize's namespace off the object.
		if err := r.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return err
		}
		objects = append(objects, r.YNode())
	}
	var data []byte
	if len(objects) > 0 {
		if data, err = yamlnode.Encode(objects); err != nil {
			return err
		}
	}
	const name = ".helmCharts.yaml"
	b.inflated.Set(filepath.Join(dir, name), data)
	k.Resources, k.HelmCharts = append(k.Resources, name), nil
	return nil
}
