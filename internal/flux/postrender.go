package flux

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kustomize"
)

// PostRender does to a chart's documents what helm-controller does, and leaves out the hooks that never
// run. Documents that no post-renderer sees come last. It changes none of those that it is given.
func (s HelmRelease) PostRender(documents []helm.Document, hidesHooks bool) ([]helm.Document, error) {
	var seen, hidden []helm.Document
	for _, d := range documents {
		if d.RNode = d.Copy(); hidesHooks && d.Hook() != "" {
			hidden = append(hidden, d)
		} else {
			seen = append(seen, d)
		}
	}
	if err := checkReadable(seen); err != nil {
		return nil, err
	}
	for i, renderer := range s.PostRenderers {
		var err error
		if seen, err = renderer.run(seen); err != nil {
			return nil, &SpecError{fmt.Sprint("/spec/postRenderers/", i), fmt.Sprintf("spec.postRenderers[%d] cannot be applied: %v", i, err)}
		}
	}
	for _, d := range seen {
		respell(d.YNode())
		// One that is not a map takes none, and the rules report it.
		for _, key := range slices.Sorted(maps.Keys(s.CommonMetadata.Labels)) {
			_ = d.PipeE(yaml.SetLabel(key, s.CommonMetadata.Labels[key]))
		}
		for _, key := range slices.Sorted(maps.Keys(s.CommonMetadata.Annotations)) {
			_ = d.PipeE(yaml.SetAnnotation(key, s.CommonMetadata.Annotations[key]))
		}
		_ = yaml.ClearEmptyAnnotations(d.RNode)
	}
	return slices.DeleteFunc(append(seen, hidden...), func(d helm.Document) bool { return d.Hook() != "" && !s.runs(d.Hook()) }), nil
}

// templateKey is how Helm itself keeps an object's template through post-renderers.
const templateKey = "postrenderer.helm.sh/postrender-filename"

func (p PostRenderer) run(documents []helm.Document) ([]helm.Document, error) {
	if len(p.Kustomize.Patches)+len(p.Kustomize.Images) == 0 || len(documents) == 0 {
		return documents, nil
	}
	for _, d := range documents {
		_ = d.PipeE(yaml.SetAnnotation(templateKey, d.Template))
	}
	text, err := helm.Stream(documents)
	if err == nil {
		text, err = kustomize.Patch(text, p.Kustomize.Patches, p.Kustomize.Images)
	}
	if err == nil {
		documents, err = helm.Documents(helm.File{Text: text})
	}
	for i, d := range documents {
		documents[i].Template = d.GetAnnotations(templateKey)[templateKey]
		_ = d.PipeE(yaml.ClearAnnotation(templateKey))
	}
	return documents, err
}

// checkReadable fails for what kustomize refuses, through which helm-controller always passes a chart's output.
func checkReadable(documents []helm.Document) error {
	templates := map[[4]string]string{}
	for _, d := range documents {
		fail := func(format string, args ...any) error {
			return &helm.ChartError{Template: d.Template, Message: fmt.Sprintf(format, args...)}
		}
		id := [4]string{d.GetApiVersion(), d.GetKind(), d.GetNamespace(), d.GetName()}
		if d.GetKind() == "" || d.GetName() == "" {
			return fail("a document has no kind or no metadata.name")
		}
		if first, twice := templates[id]; twice {
			return fail("%s %s is also in %s, and Flux refuses an object that a chart has twice", d.GetKind(), d.GetName(), first)
		}
		templates[id] = d.Template
		if key := duplicateKey(d.YNode()); key != "" {
			return fail("%s %s has the key %s twice, which Flux refuses", d.GetKind(), d.GetName(), key)
		}
	}
	return nil
}

func duplicateKey(n *yaml.Node) string {
	keys := map[string]bool{}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			if keys[child.Value] {
				return child.Value
			}
			keys[child.Value] = true
		} else if key := duplicateKey(child); key != "" {
			return key
		}
	}
	return ""
}

// respell gives scalars the meaning that they have after kustomize, which reads YAML 1.2: yes is a
// string, and a date is a timestamp. Numbers keep their author's spelling, which a repair may need.
func respell(n *yaml.Node) {
	for _, child := range n.Content {
		respell(child)
	}
	if n.Kind != yaml.ScalarNode || n.Style != 0 {
		return
	}
	var date time.Time
	switch {
	case n.Tag == "!!timestamp" && n.Decode(&date) == nil:
		n.Tag, n.Value, n.Style = yaml.NodeTagString, date.Format(time.RFC3339Nano), yaml.DoubleQuotedStyle
	case n.Tag == yaml.NodeTagString && len(n.Value) <= len("off") && yaml.IsYaml1_1NonString(n):
		n.Style = yaml.DoubleQuotedStyle
	}
}
