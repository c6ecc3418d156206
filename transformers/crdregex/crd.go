package crdregex

import (
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/subst"
)

// A role is what a string is to its CRD.
type role int

const (
	roleSetting     role = iota // outside the schema, or where the schema takes no string
	roleDescription             // prose that validates nothing
	roleData                    // any other text of the schema: a default, an enum, a message, a name
	rolePattern
	roleCEL
)

// A text is a string of a CRD: a value, or the key of one.
type text struct {
	at    manifest.Value
	value string
	role  role
}

// A crd is what the rules need of a CustomResourceDefinition, gathered in one walk.
type crd struct {
	patterns          []manifest.Value // whatever their type
	patternProperties []manifest.Value
	texts             []text // the strings that substitution may alter
	intent            subst.Intent
	delivery          source.Delivery
}

// eachCRD makes an Each function of a check on CRDs.
func eachCRD(variables *variables, check func(*rule.Pass, *manifest.Object, *crd)) func(*rule.Pass, *manifest.Object) {
	return func(p *rule.Pass, o *manifest.Object) {
		if !o.IsCRD() || o.Encrypted() {
			return
		}
		check(p, o, rule.Shared(p, func() *crd {
			c := &crd{delivery: p.Unit.Delivery}
			c.outsideSchema(o.Root())
			c.intent = intentOf(c.texts, slices.Concat(variables.of(p.Unit, c.texts), c.workingVariables()))
			return c
		}))
	}
}

// outsideSchema walks the part of a CRD around its schemas, of which v1 has one in
// each version, and v1beta1 may have one for all.
func (c *crd) outsideSchema(v manifest.Value) {
	c.descend(v, roleSetting, c.outsideSchema, func(key string, field manifest.Value) {
		switch {
		case key == "openAPIV3Schema" && (v.Key() == "schema" || v.Key() == "validation"):
			c.schema(field)
		case key == "description" && v.Parent().Key() == "additionalPrinterColumns",
			key == "kubectl.kubernetes.io/last-applied-configuration": // a copy of the schema
			c.all(field, roleDescription)
		default:
			c.outsideSchema(field)
		}
	})
}

// schema walks a schema, or a list of them, by its grammar: a property may be
// named pattern, and a default may hold anything.
func (c *crd) schema(v manifest.Value) {
	c.descend(v, roleData, c.schema, func(keyword string, field manifest.Value) {
		switch keyword {
		case "description", "externalDocs":
			c.all(field, roleDescription)
		case "pattern":
			c.patterns = append(c.patterns, field)
			c.note(field, field.Str(), rolePattern)
		case "patternProperties":
			c.patternProperties = append(c.patternProperties, field)
			c.namedSchemas(field)
		case "properties", "definitions", "dependencies":
			c.namedSchemas(field)
		case "items", "additionalItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not":
			c.schema(field)
		case "x-kubernetes-validations":
			c.validations(field)
		case "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
			c.all(field, roleSetting)
		case "default":
			c.all(field, defaultRole(v))
		default:
			c.all(field, roleData)
		}
	})
}

func defaultRole(schema manifest.Value) role {
	switch schema.Get("type").Str() {
	case "integer", "number", "boolean":
		return roleSetting
	}
	return roleData
}

func (c *crd) namedSchemas(v manifest.Value) {
	c.descend(v, roleData, c.schema, func(_ string, field manifest.Value) { c.schema(field) })
}

func (c *crd) validations(v manifest.Value) {
	c.descend(v, roleData, c.validations, func(key string, field manifest.Value) {
		if key == "rule" || key == "messageExpression" {
			c.note(field, field.Str(), roleCEL)
		} else {
			c.all(field, roleData)
		}
	})
}

// all notes every key and value in v.
func (c *crd) all(v manifest.Value, r role) {
	c.descend(v, r, func(item manifest.Value) { c.all(item, r) }, func(_ string, field manifest.Value) { c.all(field, r) })
}

// descend notes a string or a map's keys, and hands on a list's items and a map's fields.
func (c *crd) descend(v manifest.Value, r role, item func(manifest.Value), field func(string, manifest.Value)) {
	switch v.Type() {
	case manifest.String:
		c.note(v, v.Str(), r)
	case manifest.List:
		for _, each := range v.All {
			item(each)
		}
	case manifest.Map:
		for key, each := range v.Fields() {
			c.note(each, key, r)
			field(key, each)
		}
	}
}

func (c *crd) note(at manifest.Value, value string, r role) {
	if subst.MayAlter(value) {
		c.texts = append(c.texts, text{at, value, r})
	}
}
