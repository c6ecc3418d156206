package validation

import (
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/internal/source"
)

const objectMeta = "meta.v1.ObjectMeta"

// check returns the faults that show in an object by itself.
func check(o *manifest.Object, newer bool, delivery source.Delivery) []finding {
	if o.Encrypted() {
		return nil
	}
	c := checker{object: o, newer: newer, delivery: delivery}
	if kind, ok := schema.Lookup(o.APIVersion, o.Kind); ok {
		c.walk(o.Root(), kind.Type())
		c.identity(kind)
		c.excusePatch()
	} else if kind, ok := successor(o); ok {
		c.kindAndVersion()
		c.depth = typesOnly
		c.walk(o.Root(), kind.Type())
	} else {
		c.kindAndVersion()
		c.anyMetadata(o.Get("metadata"))
	}
	return c.found
}

// successor returns the current version of a built-in kind whose own version is not in the table.
func successor(o *manifest.Object) (schema.Kind, bool) {
	for kind := range schema.Versions(o.Kind) {
		if kind.Group() == o.Group() || o.Group() == "extensions" {
			return kind, true
		}
	}
	return schema.Kind{}, false
}

// walk checks a value that is there. It returns false if the value is not even of the right shape.
func (c *checker) walk(v manifest.Value, t *schema.Type) bool {
	switch {
	case t.Form == schema.Any || isVariable(v):
		return true
	case !fits(v, t):
		c.wrongType(v, t)
		return t.Form < schema.List
	case t.Name == jsonSchemaProps:
		if c.depth == everything {
			c.crdSchema(v, schemaSite{root: true})
		}
		return true
	}
	switch t.Form {
	case schema.List:
		c.list(v, t)
	case schema.Map:
		for _, entry := range v.Fields() {
			c.field(entry, t.Elem, false)
		}
	case schema.Struct:
		c.fields(v, t)
	default:
		c.scalar(v, t)
	}
	if t.Custom != nil && c.depth == everything {
		c.constraints(v, t.Custom)
	}
	return true
}

// field checks an entry of a map or struct, which may be null.
func (c *checker) field(v manifest.Value, t *schema.Type, required bool) bool {
	if v.Exists() {
		return c.walk(v, t)
	}
	if c.depth == everything && !required && refusesNull(t) {
		c.null(v)
	}
	return true
}

func (c *checker) list(v manifest.Value, t *schema.Type) {
	claimed := c.claimedVolumes(t)
	for _, item := range v.All {
		switch {
		case claimed != nil && claimed[item.Get("name").Str()]:
			c.dropped(item, t.Elem)
		case item.Exists():
			c.walk(item, t.Elem)
		case c.depth == typesOnly:
		case t.Keys != nil || t.Set || c.depth == everything && refusesNull(t.Elem):
			c.refuse(wrongType, item, "", "the item is null, but Kubernetes expects %s", describe(t.Elem)).suggest("remove it", item.Delete())
		case t.Custom != nil:
		case t.Elem.Form == schema.Struct: // the server reads null as the zero value
			c.fields(item, t.Elem)
		case t.Elem.Enum != nil && c.depth == everything:
			c.oneOf(item, t.Elem.Enum)
		}
	}
	if v.Len() > 1 && c.depth != typesOnly && (t.Keys != nil || t.Set) {
		c.duplicates(v.Items(), t)
	}
}

func (c *checker) fields(v manifest.Value, t *schema.Type) {
	c.stack = append(c.stack, frame{v, t})
	sound := true // until a fault that would make the checks of the whole misleading
	for key, value := range v.Fields() {
		switch f := t.Field(key); {
		case t.Custom != nil && t.Custom.Resource && (key == "apiVersion" || key == "kind" || key == "metadata"):
		case f == nil:
			sound = c.unknownField(value, t) && sound
		case key == "status" && c.dropsStatus(), t.Custom == nil && isGated(key):
			c.dropped(value, f.Type)
		default:
			sound = c.field(value, f.Type, f.Required) && sound
			sound = sound && (f.Type.Form < schema.List || !isVariable(value))
		}
	}
	if sound && c.depth == everything {
		c.required(v, t)
		c.across(v, t.Name)
	}
	c.stack = c.stack[:len(c.stack)-1]
}

// dropped checks a value that the server decodes and then drops.
func (c *checker) dropped(v manifest.Value, t *schema.Type) {
	outer := c.depth
	c.depth = max(outer, structure)
	c.field(v, t, false)
	c.depth = outer
}

// isGated reports whether a pod's field needs a feature that is off by default in the table's release.
func isGated(key string) bool {
	switch key {
	case "restartPolicyRules", "fileKeyRef", "stopSignal", "clusterTrustBundle", "podCertificate":
		return true
	}
	return false
}

// dropsStatus reports whether the struct in hand is an object, or the template of one, whose status is the server's to write.
func (c *checker) dropsStatus() bool {
	if c.custom != nil {
		return len(c.stack) == 1 && c.ownStatus
	}
	return c.owner().Field("metadata") != nil
}

// owner returns the type of the struct in hand.
func (c *checker) owner() *schema.Type {
	if len(c.stack) == 0 {
		return schema.Named(objectMeta)
	}
	return c.stack[len(c.stack)-1].of
}

// inside reports whether the value in hand is in a struct of that name.
func (c *checker) inside(structName string) bool {
	return slices.ContainsFunc(c.stack, func(f frame) bool { return f.of.Name == structName })
}
