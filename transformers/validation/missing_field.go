package validation

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

// required checks the fields that a struct's type requires.
func (c *checker) required(v manifest.Value, t *schema.Type) {
	for _, f := range t.Fields() {
		switch {
		case !f.Required:
		case t.Custom == nil && v.Has(f.Name) && f.Type.Form != schema.String && f.Type.Form != schema.List && f.Type.Form != schema.IntOrString:
		case t.Custom == nil:
			c.require(v, f.Name)
		case !v.Has(f.Name) && (refusesNull(f.Type) || !hasKey(v, f.Name)):
			c.missing(v.Get(f.Name), "")
		}
	}
}

// require checks that fields are there and not empty.
func (c *checker) require(v manifest.Value, names ...string) { c.requireFor("", v, names...) }

// requireFor is require where the need has a condition, such as "a Service of several ports".
func (c *checker) requireFor(condition string, v manifest.Value, names ...string) {
	if v.Exists() && v.Type() != manifest.Map {
		return
	}
	for _, name := range names {
		if field := v.Get(name); isEmpty(field) {
			c.missing(field, condition)
		}
	}
}

func (c *checker) missing(field manifest.Value, condition string) {
	state := "is required"
	if field.Exists() {
		state = "cannot be empty"
	}
	if condition != "" {
		condition = " for " + condition
	}
	c.refuse(missingField, field, "set it", "%s %s%s", field.Key(), state, condition)
}

// exactlyOne checks fields of the struct in hand that are alternatives.
func (c *checker) exactlyOne(v manifest.Value, names ...string) {
	c.atMostOne(v, names...)
	if slices.ContainsFunc(names, v.Has) {
		return
	}
	for key := range v.Fields() {
		if c.owner().Field(key) == nil {
			return // perhaps an alternative that is newer than the table
		}
	}
	c.refuse(missingField, v, "add one, or remove this entry", "one of %s is required", either(names))
}

// excusePatch allows for an object that is applied over one in the cluster, and holds only what it changes.
func (c *checker) excusePatch() {
	if len(c.found) == 0 || !strings.EqualFold(c.object.Annotation("kustomize.toolkit.fluxcd.io/ssa"), "merge") &&
		!strings.Contains(c.object.Annotation("argocd.argoproj.io/sync-options"), "Validate=false") {
		return
	}
	for i := range c.found {
		if f := &c.found[i]; f.fault == missingField || f.fault == missingVolume || f.fault == invalidSelector {
			f.doubt("unless the object in the cluster supplies it")
		}
	}
}
