package container

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Source is a ConfigMap or a Secret that a pod refers to. A Reader has one for
// each reference, so sources can be compared as pointers.
type Source struct {
	Kind   kube.Kind
	Name   string
	Object *manifest.Object // nil if it is not in the input
	Keys   []string         // sorted

	values   map[string]manifest.Value
	mentions *mentioned      // built on first use
	files    map[bool][]File // likewise, by whether they are optional
}

type reference struct {
	kind            kube.Kind
	namespace, name string
}

// Source returns the ConfigMap or the Secret that a name means in a namespace. It is never nil.
func (r *Reader) Source(kind kube.Kind, namespace, name string) *Source {
	ref := reference{kind, namespace, name}
	if s, ok := r.sources[ref]; ok {
		return s
	}
	s := &Source{Kind: kind, Name: name, Object: r.index.Find(kind, namespace, name)}
	if s.Object != nil {
		s.values = Values(s.Object)
		s.Keys = slices.Sorted(maps.Keys(s.values))
	}
	r.sources[ref] = s
	return s
}

// Values returns the field that holds each key of a ConfigMap or Secret.
func Values(o *manifest.Object) map[string]manifest.Value {
	values := map[string]manifest.Value{}
	for _, field := range []string{"binaryData", "data", "stringData"} { // a later one wins, as in the API server
		maps.Insert(values, o.Get(field).Fields())
	}
	return values
}

func (s *Source) String() string { return s.Kind.Name + " " + s.Name }

// IsSecret reports whether the source's text must stay out of findings and other objects.
func (s *Source) IsSecret() bool { return s.Kind == kube.SecretKind }

// Has reports whether the source has the key.
func (s *Source) Has(key string) bool {
	_, ok := s.values[key]
	return ok
}

// Field returns the field that holds a key, which may be in base64.
func (s *Source) Field(key string) manifest.Value { return s.values[key] }

// Text returns a key's content as a container sees it, a Secret's too.
func (s *Source) Text(key string) (string, bool) {
	value, ok := s.values[key]
	if !ok || s.Object.Encrypted() {
		return "", false
	}
	if field := value.Parent().Key(); field == "binaryData" || field == "data" && s.IsSecret() {
		decoded, err := base64.StdEncoding.DecodeString(value.Str())
		return string(decoded), err == nil
	}
	return value.Str(), true
}

// listsKeys reports whether Keys are the keys in the cluster. An optional source
// that the input lacks may exist there, and an empty Secret is filled later.
func (s *Source) listsKeys() bool { return s.Object != nil && (len(s.Keys) > 0 || !s.IsSecret()) }
