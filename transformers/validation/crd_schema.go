package validation

import (
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

const jsonSchemaProps = "apiextensions.v1.JSONSchemaProps"

// A schemaSite is where a schema stands in a CRD.
type schemaSite struct {
	root bool

	// nested is under allOf, anyOf, oneOf or not, where a schema may only restrict values.
	nested bool

	// lax is under items or additionalProperties, where the server drops unknown keywords.
	lax bool

	// inMap is under additionalProperties, where the server does not check defaults.
	inMap bool
}

// crdSchema checks what the server asks of a CRD's schema: above all, that it is structural. The server's
// own code would need each schema decoded into its types, and schemas are most of a large input's bytes.
func (c *checker) crdSchema(s manifest.Value, site schemaSite) {
	if s.Type() != manifest.Map {
		if s.Exists() && !isVariable(s) {
			c.refuse(invalidSchema, s, "write one schema, such as {type: string}", "this is %s, but Kubernetes expects a schema", s.Type())
		}
		return
	}
	keywords, sound := schema.Named(jsonSchemaProps), true
	for key, v := range s.Fields() {
		switch f := keywords.Field(key); {
		case f == nil:
			if !site.lax && !isVariableKey(key) {
				c.refuse(invalidSchema, v, "remove it, or correct its name or its indentation", "a CRD's schema has no keyword %q, so server-side apply refuses it", key)
			}
		case !v.Exists() || key == "pattern": // the rule invalid-pattern judges it
		case !fits(v, f.Type):
			if sound = false; !isVariable(v) {
				c.refuse(invalidSchema, v, fromChart, "this is %s, but Kubernetes expects %s", v.Type(), describe(f.Type))
			}
		default:
			sound = c.keyword(key, v, site) && sound
		}
	}
	if sound && !site.nested && !isVariable(s.Get("type")) {
		c.structural(s, site)
	}
}

// keyword checks one keyword and the schemas in it. It returns false for one that stands in for a type.
func (c *checker) keyword(key string, v manifest.Value, site schemaSite) bool {
	inner := site
	inner.root = false
	switch key {
	case "$ref":
		c.refuse(invalidSchema, v, "write out the schema that it refers to", "a CRD's schema cannot use $ref")
		return false
	case "id", "definitions", "dependencies", "additionalItems", "patternProperties":
		if v.Len() > 0 || v.Str() != "" {
			c.refuse(invalidSchema, v, "remove it", "a CRD's schema cannot use %s", key)
		}
	case "uniqueItems":
		if v.IsTrue() {
			c.refuse(invalidSchema, v, "use x-kubernetes-list-type: set instead", "a CRD's schema cannot use uniqueItems")
		}
	case "properties":
		for _, property := range v.Fields() {
			if !property.Exists() && !site.nested {
				c.untyped(property)
			}
			c.crdSchema(property, inner)
		}
	case "items", "additionalProperties":
		inner.lax, inner.inMap = true, site.inMap || key != "items"
		if key == "items" || v.Type() != manifest.Bool {
			c.crdSchema(v, inner)
		}
	case "not":
		inner.nested = true
		c.crdSchema(v, inner)
	case "allOf", "anyOf", "oneOf":
		if inner.nested = true; key != "anyOf" || !isIntOrString(v) {
			for _, alternative := range v.All {
				c.crdSchema(alternative, inner)
			}
		}
	}
	if site.nested && slices.Contains(structuralKeywords, key) && isNonZero(v) {
		c.refuse(invalidSchema, v, "move it to the schema around them", "%s cannot stand under allOf, anyOf, oneOf or not", key)
	}
	return true
}

var structuralKeywords = []string{
	"type", "additionalProperties", "default", "title", "description", "nullable",
	"x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource", "x-kubernetes-int-or-string",
	"x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type", "x-kubernetes-validations",
}

func isNonZero(v manifest.Value) bool { return !isEmpty(v) && !isFalse(v) }

func isFalse(v manifest.Value) bool { return v.Type() == manifest.Bool && !v.IsTrue() }

// isIntOrString reports whether an anyOf is the one that may give types.
func isIntOrString(anyOf manifest.Value) bool {
	return anyOf.Len() == 2 && anyOf.Index(0).Get("type").Str() == "integer" && anyOf.Index(1).Get("type").Str() == "string"
}

func (c *checker) untyped(s manifest.Value) {
	c.refuse(invalidSchema, s, "set type, or x-kubernetes-preserve-unknown-fields: true to allow any value", "every field in a CRD's schema needs a type")
}

var schemaTypes = map[string]*schema.Type{
	"array": {Form: schema.List}, "boolean": {Form: schema.Bool}, "integer": {Form: schema.Int64},
	"number": {Form: schema.Number}, "object": {Form: schema.Map}, "string": {Form: schema.String},
}

// structural checks the keywords of one schema against each other.
func (c *checker) structural(s manifest.Value, site schemaSite) {
	typeName, preserve := s.Get("type"), s.Get("x-kubernetes-preserve-unknown-fields")
	switch t := schemaTypes[typeName.Str()]; {
	case typeName.Str() == "":
		if !preserve.IsTrue() && !s.Get("x-kubernetes-int-or-string").IsTrue() {
			c.untyped(s)
		}
	case t == nil:
		c.refuse(invalidSchema, typeName, "write array, boolean, integer, number, object or string", "%s is not a type in a CRD's schema", c.show(typeName))
	case site.root && t.Form != schema.Map:
		c.refuse(invalidSchema, typeName, "write object", "the root of a CRD's schema must be an object")
	case t.Form == schema.List && !s.Has("items"):
		c.refuse(invalidSchema, s.Get("items"), "add the schema of its items", "items is required for an array")
	case !site.inMap:
		c.schemaDefault(s, t)
	}
	if isFalse(preserve) {
		c.refuse(invalidSchema, preserve, "remove it", "x-kubernetes-preserve-unknown-fields cannot be false")
	}
	if more := s.Get("additionalProperties"); more.Exists() && site.root {
		c.refuse(invalidSchema, more, "remove it", "additionalProperties cannot stand at the root of a CRD's schema")
	} else if (isFalse(more) || more.Type() == manifest.Map) && s.Get("properties").Len() > 0 {
		c.refuse(invalidSchema, more, "keep one of the two", "additionalProperties cannot stand beside properties")
	}
	c.listType(s)
	if site.root {
		c.metadataSchema(s.Get("properties", "metadata"))
	}
}

func (c *checker) schemaDefault(s manifest.Value, t *schema.Type) {
	switch value, enum := s.Get("default"), s.Get("enum"); {
	case !value.Exists() || isVariable(value) || s.Get("x-kubernetes-int-or-string").IsTrue():
	case !fits(value, t):
		c.refuse(invalidSchema, value, "correct the default or the type", "the default is %s, but the field is %s", value.Type(), describe(t))
	case t.Form == schema.String && enum.Len() > 0 && !enum.Unknown() && !slices.Contains(enum.Strings(), value.Str()):
		c.refuse(invalidSchema, value, "correct the default or the enum", "the default is not in the field's enum")
	}
}

func (c *checker) listType(s manifest.Value) {
	listType, keys, item := s.Get("x-kubernetes-list-type"), s.Get("x-kubernetes-list-map-keys"), s.Get("items")
	switch {
	case !listType.Exists() && keys.Len() == 0, listType.Unknown(), keys.Unknown():
	case s.Get("type").Str() != "array":
		c.refuse(invalidSchema, s.Get("type"), "remove the x-kubernetes-list keywords", "only an array can have a list type")
	case (listType.Str() == "map") != (keys.Len() > 0):
		c.refuse(invalidSchema, listType, "set both or neither", "x-kubernetes-list-type: map and x-kubernetes-list-map-keys need each other")
	case !slices.Contains([]string{"atomic", "set", "map"}, listType.Str()):
		c.refuse(invalidSchema, listType, "write atomic, set or map", "%s is not a list type", c.show(listType))
	default:
		required := item.Get("required")
		for _, key := range keys.All {
			if !item.Get("properties", key.Str()).Has("default") && !slices.Contains(required.Strings(), key.Str()) && !required.Unknown() {
				c.refuse(invalidSchema, key, "add it to the items' required fields, or give it a default", "a list's key must be a field that every item has")
			}
		}
	}
}

func (c *checker) metadataSchema(s manifest.Value) {
	refuse := func(at manifest.Value) {
		c.refuse(invalidSchema, at, "remove it", "the schema of metadata can restrict only name and generateName")
	}
	for name, property := range s.Get("properties").Fields() {
		if name != "name" && name != "generateName" {
			refuse(property)
		}
	}
	for _, key := range []string{"description", "required", "additionalProperties", "x-kubernetes-preserve-unknown-fields"} {
		if isNonZero(s.Get(key)) {
			refuse(s.Get(key))
		}
	}
}
