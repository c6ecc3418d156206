// Package yamlnode reads YAML as kustomize does, for the code that must see just what kustomize sees.
package yamlnode

import (
	"bytes"
	"errors"
	"io"
	"iter"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Parse reads a stream as kustomize does. On an error it returns the documents before it.
func Parse(data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, err
		}
		documents = append(documents, &document)
	}
}

// Encode writes documents as one stream.
func Encode(documents []*yaml.Node) ([]byte, error) {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return b.Bytes(), err
}

// Walk visits every node at or below these.
func Walk(nodes []*yaml.Node, visit func(*yaml.Node)) {
	for _, n := range nodes {
		visit(n)
		Walk(n.Content, visit)
	}
}

// Fields yields the keys and values of a map, and nothing for another node.
func Fields(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			if !yield(n.Content[i].Value, n.Content[i+1]) {
				return
			}
		}
	}
}

// Field returns the text of a map's field, or "".
func Field(n *yaml.Node, name string) string {
	for key, value := range Fields(n) {
		if key == name {
			return value.Value
		}
	}
	return ""
}

// Scalars returns the text of each value at or below n, without the keys.
func Scalars(n *yaml.Node) []string {
	var texts []string
	seen := map[*yaml.Node]bool{}
	var add func(*yaml.Node)
	add = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			texts = append(texts, n.Value)
		} else if n.Kind == yaml.AliasNode && !seen[n.Alias] {
			seen[n.Alias] = true
			add(n.Alias)
		}
		for i, child := range n.Content {
			if n.Kind != yaml.MappingNode || i%2 == 1 {
				add(child)
			}
		}
	}
	add(n)
	return texts
}
