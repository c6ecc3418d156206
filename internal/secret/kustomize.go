package secret

import (
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/yamlnode"
)

// InBuild returns the values that are in a Secret, or may be bound for one, in the files that kustomize has read.
func InBuild(read map[string][]byte, readFile func(path string) ([]byte, error)) *Values {
	values := &Values{}
	for path, data := range read {
		values.Keep(path)
		if name := filepath.Base(path); filepath.Ext(name) != "" {
			values.Keep(name)
		}
		finder{values, readFile, filepath.Dir(path)}.stream(string(data))
	}
	return values
}

// A finder reads one file.
type finder struct {
	*Values
	readFile func(path string) ([]byte, error)
	dir      string
}

func (f finder) stream(text string) {
	documents, err := yamlnode.Parse([]byte(text))
	if lower := strings.ToLower(text); err != nil && (strings.Contains(lower, "secret") || strings.Contains(lower, "data") || strings.Contains(lower, "values")) {
		f.lines(text)
	}
	yamlnode.Walk(documents, f.node)
}

func (f finder) node(n *yaml.Node) {
	if n.Kind != yaml.MappingNode {
		return
	}
	kind, path := yamlnode.Field(n, "kind"), yamlnode.Field(n, "path")
	if kind == "SecretGenerator" {
		f.generator(n)
	}
	for key, value := range yamlnode.Fields(n) {
		switch key {
		case "data", "stringData":
			if kind != "ConfigMap" { // a patch need not say its kind
				f.all(value)
			}
		case "value":
			if strings.Contains(strings.ToLower(path), "data") && !strings.HasPrefix(path, "/metadata") || strings.HasPrefix(path, "/spec/values") {
				f.all(value)
			}
		case "valuesInline", "valuesLocal", "values", "kubectl.kubernetes.io/last-applied-configuration":
			f.all(value)
		case "valuesFile", "additionalValuesFiles":
			f.files(value, f.valuesFile)
		case "secretGenerator":
			yamlnode.Walk([]*yaml.Node{value}, f.generator)
		case "patch", "patches", "patchesStrategicMerge", "jsonOp", "generators", "transformers":
			for _, inline := range append([]*yaml.Node{value}, value.Content...) {
				f.stream(inline.Value)
			}
		default:
			if lower := strings.ToLower(key); slices.ContainsFunc([]string{"password", "token", "apikey", "secretkey"}, func(word string) bool { return strings.HasSuffix(lower, word) }) {
				f.Add(value.Value)
			}
		}
	}
}

func (f finder) generator(n *yaml.Node) {
	for key, value := range yamlnode.Fields(n) {
		switch key {
		case "literals":
			for _, literal := range yamlnode.Scalars(value) {
				f.assignment(literal)
			}
		case "env", "envs":
			f.files(value, func(text string) {
				for line := range strings.Lines(text) {
					f.assignment(line)
				}
			})
		case "files":
			f.files(value, f.Add)
		}
	}
}

// assignment takes KEY=VALUE. Anything else may be a value that has lost its key.
func (f finder) assignment(text string) {
	if _, value, _ := strings.Cut(text, "="); strings.Trim(value, "=\r\n") != "" {
		text = value
	}
	f.Add(strings.Trim(text, "=\"'\r\n"))
}

func (f finder) files(names *yaml.Node, add func(text string)) {
	for _, name := range yamlnode.Scalars(names) {
		if name = name[strings.IndexByte(name, '=')+1:]; !filepath.IsAbs(name) {
			name = filepath.Join(f.dir, name)
		}
		if data, err := f.readFile(name); err == nil {
			add(string(data))
		}
	}
}

func (f finder) valuesFile(text string) {
	documents, err := yamlnode.Parse([]byte(text))
	if err != nil {
		f.lines(text)
	}
	for _, document := range documents {
		f.all(document)
	}
}

func (f finder) all(n *yaml.Node) {
	// An unquoted value in braces is read as keys with no values, and one in brackets may be a key itself.
	yamlnode.Walk([]*yaml.Node{n}, func(n *yaml.Node) {
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			if key := n.Content[i]; key.Kind != yaml.ScalarNode || n.Style == yaml.FlowStyle && n.Content[i+1].Tag == yaml.NodeTagNull {
				for _, text := range yamlnode.Scalars(key) {
					f.Add(text)
				}
			}
		}
	})
	for _, text := range yamlnode.Scalars(n) {
		if text == "true" || text == "false" || text == "null" {
			continue
		}
		f.Add(text)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			f.Add(string(decoded))
		}
	}
}

// lines takes what may be the value on each line of a text that is not valid YAML.
func (f finder) lines(text string) {
	for line := range strings.Lines(text) {
		if key, value, ok := strings.Cut(line, ": "); ok && !strings.Contains(key, "=") {
			line = value
		} else if strings.HasSuffix(strings.TrimSpace(line), ":") {
			continue
		}
		f.assignment(line)
		f.Add(strings.Trim(line, "-*&!\"' \t\r\n"))
	}
}
