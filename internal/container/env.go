package container

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// An Env is a container's environment, as far as the input shows it. The zero Env is empty.
type Env struct{ container Container }

// Env returns the environment that the kubelet would give the container.
func (c Container) Env() Env { return Env{c} }

// A Variable is what the input shows of one environment variable.
type Variable struct {
	// Known says that Value can be relied on, and that the variable is missing
	// unless Set. It is false if the variable may come from an object outside the
	// input, from the pod's status, from another variable or from Flux's
	// substitution. It is false for a Secret's value too, which must reach
	// neither a finding nor another object.
	Known bool

	// Set says that the container is certain to have the variable, if only empty.
	Set bool

	// Value is empty unless Known.
	Value string

	// From is the field that holds the value as written, in the container or in a ConfigMap.
	From manifest.Value
}

// Absent reports whether the variable is certain not to be set.
func (v Variable) Absent() bool { return v.Known && !v.Set }

// Lookup resolves a variable: env beats envFrom, and in each the last entry wins.
// A source that cannot be seen spoils only the variables that it could decide.
func (e Env) Lookup(name string) Variable {
	for _, entry := range slices.Backward(e.container.Get("env").Items()) {
		switch key := entry.Get("name"); {
		case key.Unknown():
			return Variable{}
		case key.Str() == name:
			return e.fromEntry(entry)
		}
	}
	for _, item := range slices.Backward(e.container.Get("envFrom").Items()) {
		prefix := item.Get("prefix")
		if prefix.Unknown() {
			return Variable{}
		}
		if key, ok := strings.CutPrefix(name, prefix.Str()); ok {
			if v := e.imported(item).variable(key); !v.Absent() {
				return v
			}
		}
	}
	return Variable{Known: true}
}

// Names returns the variables that the input shows, sorted. Unless complete, there may be others.
func (e Env) Names() (names []string, complete bool) {
	complete = true
	for _, entry := range e.container.Get("env").Items() {
		names, complete = append(names, entry.Get("name").Str()), complete && !entry.Get("name").Unknown()
	}
	for _, item := range e.container.Get("envFrom").Items() {
		source, prefix := e.imported(item), item.Get("prefix")
		complete = complete && source.listsKeys() && !prefix.Unknown()
		for _, key := range source.Keys {
			names = append(names, prefix.Str()+key)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), complete
}

// Sources returns the ConfigMaps and Secrets of the container's envFrom.
func (e Env) Sources() []*Source {
	var sources []*Source
	for _, item := range e.container.Get("envFrom").Items() {
		sources = append(sources, e.imported(item))
	}
	return sources
}

// Keys returns the single keys that env takes from ConfigMaps and Secrets, as files with no path.
func (e Env) Keys() []File {
	var keys []File
	for _, entry := range e.container.Get("env").Items() {
		if key, ok := e.key(entry); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// Expand replaces $(NAME) and $$ in an argument as the kubelet does. What the
// input does not show stays a variable, for HasVariable to find.
func (e Env) Expand(arg string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(arg, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		text := "$"
		arg = strings.TrimPrefix(after, "$")
		if name, rest, ok := cutReference(after); ok {
			if v := e.Lookup(name); v.Known && v.Set || HasVariable(v.From.Str()) {
				text, arg = v.From.Str(), rest
			}
		}
		out.WriteString(text)
	}
}

// ExpandAll is Expand for each of the arguments.
func (e Env) ExpandAll(args []string) []string {
	expanded := make([]string, len(args))
	for i, arg := range args {
		expanded[i] = e.Expand(arg)
	}
	return expanded
}

// cutReference splits "(NAME)REST".
func cutReference(text string) (name, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, "("); !ok {
		return "", "", false
	}
	end := strings.IndexAny(text, "$)")
	if end < 0 || text[end] != ')' {
		return "", "", false
	}
	return text[:end], text[end+1:], true
}

// HasVariable reports whether the kubelet or Flux may yet replace a part of the text.
func HasVariable(text string) bool {
	return strings.Contains(text, "$(") || strings.Contains(text, "${")
}

func (e Env) fromEntry(entry manifest.Value) Variable {
	if !entry.Has("valueFrom") {
		value := entry.Get("value")
		if HasVariable(value.Str()) {
			return Variable{Set: true, From: value}
		}
		return literal(value)
	}
	if key, ok := e.key(entry); ok {
		if v := key.Source.variable(key.Key); v.Set {
			return v
		}
		return Variable{Set: !key.Optional}
	}
	return Variable{Set: true}
}

// key returns the key that an item of env refers to.
func (e Env) key(entry manifest.Value) (File, bool) {
	source, ref := e.referred(entry.Get("valueFrom"), "configMapKeyRef", "secretKeyRef")
	return File{Source: source, Key: ref.Get("key").Str(), Optional: ref.Get("optional").IsTrue()}, ref.Exists()
}

// imported returns the source of an item of envFrom.
func (e Env) imported(item manifest.Value) *Source {
	source, _ := e.referred(item, "configMapRef", "secretRef")
	return source
}

func (e Env) referred(from manifest.Value, configMapField, secretField string) (*Source, manifest.Value) {
	kind, ref := kube.ConfigMapKind, from.Get(configMapField)
	if !ref.Exists() {
		kind, ref = kube.SecretKind, from.Get(secretField)
	}
	return e.container.reader.Source(kind, e.container.Workload.Namespace, ref.Get("name").Str()), ref
}

// variable reads a key as a variable. The kubelet passes over a ConfigMap's binaryData.
func (s *Source) variable(key string) Variable {
	switch value, ok := s.values[key]; {
	case ok && s.IsSecret():
		return Variable{Set: true}
	case ok && value.Parent().Key() == "data":
		return literal(value)
	}
	return Variable{Known: s.listsKeys()}
}

func literal(value manifest.Value) Variable {
	if value.Unknown() {
		return Variable{Set: true, From: value}
	}
	return Variable{Known: true, Set: true, Value: value.Str(), From: value}
}
