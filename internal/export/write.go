package export

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
)

// write fills in Text and Objects.
func (e *Export) write() (err error) {
	var entries []Entry
	if base := e.base(); base != nil {
		entries = slices.Clone(base.Lasting)
	}
	for _, p := range e.patches {
		entries = append(entries, p.Entry)
	}
	switch patches := patchList(entries); e.form {
	case Kustomization:
		e.Text, err = encode(mapOf(field{"spec", mapOf(field{"patches", patches})}))
	case HelmRelease:
		renderers := listOf()
		if !e.empty() {
			renderers = listOf(mapOf(field{"kustomize", mapOf(field{"patches", patches})}))
		}
		e.Text, err = encode(mapOf(field{"spec", mapOf(field{"postRenderers", renderers})}))
	case Component:
		var objects []manifest.Value
		for _, o := range e.created {
			objects = append(objects, o.Root())
		}
		var contents map[string][]byte
		contents, err = ComponentFiles(marker, entries, objects)
		e.Text, e.Objects = contents[kustomizationFile], contents[objectsFile]
	}
	return err
}

func (e *Export) base() *Base {
	if e.scope == nil {
		return nil
	}
	return e.scope.base
}

// ComponentFiles returns the files of a Component by name. Each starts with the line of a mark.
func ComponentFiles(mark string, patches []Entry, objects []manifest.Value) (map[string][]byte, error) {
	documents := map[string][]*yaml.Node{kustomizationFile: {component(patches, len(objects) > 0)}}
	for _, o := range objects {
		documents[objectsFile] = append(documents[objectsFile], portable(o))
	}
	contents := map[string][]byte{}
	for name, nodes := range documents {
		text, err := encode(nodes...)
		if err != nil {
			return nil, err
		}
		contents[name] = append([]byte(mark+"\n"), text...)
	}
	return contents, nil
}

func stream(objects []*manifest.Object, state func(*manifest.Object) manifest.Value) ([]byte, error) {
	var documents []*yaml.Node
	for _, o := range objects {
		if root := state(o); root.Exists() {
			documents = append(documents, portable(root))
		}
	}
	return encode(documents...)
}

func component(patches []Entry, addsObjects bool) *yaml.Node {
	var resources *yaml.Node
	if addsObjects {
		resources = listOf(text(objectsFile))
	}
	root := mapOf(
		field{"apiVersion", text(types.ComponentVersion)},
		field{"kind", text(types.ComponentKind)},
		field{"resources", resources},
		field{"patches", patchList(patches)},
	)
	// A strategic-merge patch would fail without its object too, but even an empty
	// one drops list items that share a merge key.
	sources := listOf()
	for _, p := range patches {
		if source := p.exact; source != nil {
			nowhere := oneLine(listOf(mapOf(field{"select", selector{Kind: "None"}.node()})))
			sources.Content = append(sources.Content, mapOf(field{"source", oneLine(source.node())}, field{"targets", nowhere}))
		}
	}
	if len(sources.Content) > 0 {
		key := text("replacements")
		key.HeadComment = "These replace nothing. They fail the build unless each patch has exactly one object."
		root.Content = append(root.Content, key, sources)
	}
	return root
}

// patchList returns the value of a kustomization's patches, which Flux's forms share.
func patchList(patches []Entry) *yaml.Node {
	list := listOf()
	for _, p := range patches {
		target := selector{Group: p.Target.Group, Kind: p.Target.Kind, Name: p.Target.Name, Namespace: p.Target.Namespace}
		block := &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: p.Text}
		entry := mapOf(field{"target", target.node()}, field{"patch", block})
		entry.HeadComment = rulesComment + strings.Join(p.Rules, ", ")
		list.Content = append(list.Content, entry)
	}
	return list
}

// batch is how many operations are encoded or decoded at once. The YAML library
// holds hundreds of bytes for each token until a document ends.
const batch = 100

func (p Patch) text(form Form, u *unresolved) (string, error) {
	write := encodeShielded // the Flux object that holds the patch may itself go through substitution
	if form == Component {
		write = func(n *yaml.Node) ([]byte, error) { return encode(n) }
	}
	if ref := p.Object.OriginalRef(); p.deletes() {
		body, err := write(mapOf(field{"$patch", text("delete")}, field{"apiVersion", text(ref.APIVersion)},
			field{"kind", text(ref.Kind)}, field{"metadata", mapOf(field{"name", text(ref.Name)})}))
		return string(body), err
	}
	var body strings.Builder
	var steps *yaml.Node
	for operations := range slices.Chunk(p.operations, batch) {
		steps = listOf()
		for _, o := range operations {
			steps.Content = append(steps.Content, o.node(u, p.Object))
		}
		part, err := write(steps)
		if err != nil {
			return "", err
		}
		body.Write(part)
	}
	if endsInNewline(steps) {
		body.WriteString("# kustomize trims a patch; this line keeps the newline above\n")
	}
	return body.String(), nil
}

func endsInNewline(n *yaml.Node) bool {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n.Style != yaml.DoubleQuotedStyle && strings.HasSuffix(n.Value, "\n")
}

func (o operation) node(u *unresolved, object *manifest.Object) *yaml.Node {
	var value *yaml.Node
	if o.op != "remove" && o.from == "" {
		value = portable(o.value)
		for _, field := range o.omit {
			removeField(value, field)
		}
		u.restore(object, o.path.last(), value)
	}
	return mapOf(field{"op", text(o.op)}, field{"from", optional(string(o.from))}, field{"path", text(string(o.path))}, field{"value", value})
}

func (s selector) node() *yaml.Node {
	return mapOf(
		field{"group", optional(s.Group)}, field{"kind", text(s.Kind)},
		field{"name", optional(s.Name)}, field{"namespace", optional(s.Namespace)},
	)
}
