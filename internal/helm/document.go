package helm

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
)

// A Document is one object of a chart's output.
type Document struct {
	*yaml.RNode
	Template string // as File.Name
}

// Hook returns the events of a Helm hook, or "".
func (d Document) Hook() string {
	const key = "helm.sh/hook"
	return d.GetAnnotations(key)[key]
}

// Documents splits files as Helm does, and gives a List's items in its place. The error is a *ChartError.
func Documents(files ...File) ([]Document, error) {
	var documents []Document
	for _, f := range files {
		for _, text := range split(f) {
			var root yaml.Node
			err := yaml.NewDecoder(strings.NewReader(text + "\n")).Decode(&root)
			if errors.Is(err, io.EOF) || err == nil && root.Content[0].Tag == yaml.NodeTagNull {
				continue
			}
			if err != nil || root.Content[0].Kind != yaml.MappingNode {
				return nil, &ChartError{Template: f.Name, Message: "its output is not a valid YAML object" + syntaxError(f)}
			}
			documents = appendObjects(documents, yaml.NewRNode(root.Content[0]), f.Name)
		}
	}
	return documents, nil
}

// syntaxError asks our own reader, whose errors quote no value.
func syntaxError(f File) string {
	if _, err := manifest.Parse("output", f.Text); err != nil {
		return " (" + strings.Replace(err.Error(), "output:", "line ", 1) + ")"
	}
	return ""
}

func appendObjects(documents []Document, n *yaml.RNode, template string) []Document {
	items := n.Field("items")
	if items == nil || !strings.HasSuffix(n.GetKind(), "List") {
		dropComments(n.YNode())
		return append(documents, Document{n, template})
	}
	for _, item := range items.Value.Content() {
		if item.Kind == yaml.MappingNode {
			documents = appendObjects(documents, yaml.NewRNode(item), template)
		}
	}
	return documents
}

// dropComments does what applying does. A template can put a Secret's value into one.
func dropComments(n *yaml.Node) {
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	for _, child := range n.Content {
		dropComments(child)
	}
}

// Join writes files that need no templating as one stream, each document under its file's name.
func Join(files []File) []byte {
	var b bytes.Buffer
	for _, f := range files {
		for _, text := range split(f) {
			b.WriteString("---\n# Source: " + oneLine(f.Name) + "\n" + text + "\n")
		}
	}
	return b.Bytes()
}

func split(f File) (texts []string) {
	parts := releaseutil.SplitManifests(string(f.Text))
	names := slices.Collect(maps.Keys(parts))
	sort.Sort(releaseutil.BySplitManifestsOrder(names))
	for _, name := range names {
		texts = append(texts, parts[name])
	}
	return texts
}

// Stream writes documents as helm template does, each under the name of its template.
func Stream(documents []Document) ([]byte, error) {
	var b bytes.Buffer
	for _, d := range documents {
		if b.WriteString("---\n"); d.Template != "" {
			b.WriteString("# Source: " + oneLine(d.Template) + "\n")
		}
		encoder := yaml.NewEncoder(&b)
		if err := errors.Join(encoder.Encode(d.YNode()), encoder.Close()); err != nil {
			return nil, err
		}
	}
	return b.Bytes(), nil
}
