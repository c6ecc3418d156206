package schema

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// A Served is one version of a CRD's kind. It holds nothing of the CRD's tree.
type Served struct {
	Version string
	Type    *Type

	// OwnStatus says that status is a subresource, so the server drops it from a manifest.
	OwnStatus bool
}

// ReadCRD returns the versions that a CRD of apiextensions.k8s.io/v1 serves.
func ReadCRD(crd manifest.Value) []Served {
	var versions []Served
	for _, v := range crd.Get("spec", "versions").All {
		if !v.Get("served").IsTrue() && !v.Get("served").Unknown() {
			continue
		}
		versions = append(versions, served(v.Get("name").Str(), v.Get("schema", "openAPIV3Schema"), v.Get("subresources").Has("status")))
	}
	return versions
}

func served(version string, root manifest.Value, ownStatus bool) Served {
	t := readSchema(root, false)
	t.Custom.Resource = true
	return Served{Version: version, Type: t, OwnStatus: ownStatus}
}

// readSchema reads a structural schema. Below one that preserves unknown
// fields, the server refuses none, which open says.
func readSchema(s manifest.Value, open bool) *Type {
	open = open || s.Get("x-kubernetes-preserve-unknown-fields").IsTrue()
	c := &Constraints{
		Nullable:   s.Get("nullable").IsTrue(),
		HasDefault: s.Has("default"),
		Resource:   s.Get("x-kubernetes-embedded-resource").IsTrue(),
	}
	t := &Type{Custom: c}
	switch s.Get("type").Str() {
	case "string":
		t.Form, c.Pattern = String, s.Get("pattern").Str()
		c.Min, c.Max = bound(s, "minLength", ""), bound(s, "maxLength", "")
		if enum := s.Get("enum"); !enum.Unknown() {
			t.Enum = enum.Strings()
		}
	case "integer", "number":
		if t.Form = Int64; s.Get("type").Str() == "number" {
			t.Form = Number
		}
		c.Min, c.Max = bound(s, "minimum", "exclusiveMinimum"), bound(s, "maximum", "exclusiveMaximum")
	case "boolean":
		t.Form = Bool
	case "array":
		t.Form, t.Elem = List, readSchema(s.Get("items"), open)
		t.Keys, t.Set = s.Get("x-kubernetes-list-map-keys").Strings(), s.Get("x-kubernetes-list-type").Str() == "set"
		c.Min, c.Max = bound(s, "minItems", ""), bound(s, "maxItems", "")
	case "object":
		c.Min, c.Max = bound(s, "minProperties", ""), bound(s, "maxProperties", "")
		if values := s.Get("additionalProperties"); values.Type() == manifest.Map {
			t.Form, t.Elem = Map, readSchema(values, open)
			break
		}
		t.Form, t.fields = Struct, readFields(s, open)
		c.Open = open || len(t.fields) == 0 || s.Has("additionalProperties")
	default:
		if s.Get("x-kubernetes-int-or-string").IsTrue() {
			t.Form, c.Pattern = IntOrString, s.Get("pattern").Str()
		}
	}
	return t
}

func readFields(s manifest.Value, open bool) []Field {
	required := map[string]bool{}
	for _, name := range s.Get("required").Strings() {
		required[name] = true
	}
	var fields []Field
	for name, property := range s.Get("properties").Fields() {
		t := readSchema(property, open)
		fields = append(fields, Field{Name: name, Type: t, Required: required[name] && !t.Custom.HasDefault, Default: property.Get("default").Str()})
	}
	slices.SortFunc(fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	return fields
}

func bound(s manifest.Value, key, exclusiveKey string) *Bound {
	if !s.Has(key) {
		return nil
	}
	b := &Bound{Exclusive: s.Get(exclusiveKey).IsTrue()}
	if s.Get(key).Decode(&b.Value) != nil {
		return nil
	}
	return b
}
