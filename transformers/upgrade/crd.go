package upgrade

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

func (u *update) definition() {
	u.fixed("spec.scope", orDefault("Namespaced"))
	u.fixed("spec.names.kind", plainly)
	before, after := u.field("spec.versions")
	if dropped := u.droppedVersions(); len(dropped) > 0 {
		u.refuse(before, after, "", "the upgrade drops %s, in which the cluster has stored this CRD's objects", phrase.List(dropped))
	}
}

// droppedVersions returns the stored versions that the CRD no longer has: its storage version, and those that we kept for having been that.
func (c change) droppedVersions() (names []string) {
	before, after := c.field("spec.versions")
	kept := slices.Contains(keptFields(c.before.Object), "spec.versions")
	for _, version := range before.All {
		name := version.Get("name").Str()
		if _, stays := kube.Named(after, name); !stays && after.Len() > 0 && (version.Get("storage").IsTrue() || kept && !version.Get("served").IsTrue()) {
			names = append(names, name)
		}
	}
	return names
}

// keepStoredVersions adds them again. They are not served, since the chart no longer converts to them.
func (c change) keepStoredVersions() (edits []manifest.Edit) {
	type version struct {
		Name    string         `json:"name"`
		Served  bool           `json:"served"`
		Storage bool           `json:"storage"`
		Schema  manifest.Value `json:"schema"`
	}
	for _, name := range c.droppedVersions() {
		old, _ := kube.Named(c.before.Get("spec", "versions"), name)
		if !old.Has("schema") {
			return nil
		}
		edits = append(edits, c.after.own.Get("spec", "versions").Append(version{Name: name, Schema: old.Get("schema")}).Unguarded())
	}
	return edits
}

// definitions holds the pass's CRDs by the kind that they define.
type definitions map[kube.Kind]*manifest.Object

func definitionsOf(p *rule.Pass) definitions {
	all := definitions{}
	for _, crd := range p.OfKind(kube.CRDKind) {
		all[kube.DefinedKind(crd)] = crd
	}
	return all
}

func (u *update) customResource() {
	if !kube.IsCustom(u.after.Object) || u.before.APIVersion != u.after.APIVersion || u.before.Get("spec").Exists() && u.before.Get("spec").Equal(u.after.Get("spec")) {
		return
	}
	if crd := rule.Shared(u.pass, func() definitions { return definitionsOf(u.pass) })[kube.KindOf(u.after.Object)]; crd != nil {
		version, _ := kube.Named(crd.Get("spec", "versions"), strings.TrimPrefix(u.after.APIVersion, u.after.Group()+"/"))
		u.transitions(version.Get("schema", "openAPIV3Schema"), u.before.Root(), u.after.Root())
	}
}

var equality = regexp.MustCompile(`^\s*(self|oldSelf)((?:\.\w+)*)\s*==\s*(self|oldSelf)((?:\.\w+)*)\s*$`)

// transitions follows a schema to its rules of the form self == oldSelf. The server runs one only where both states have a value.
func (u *update) transitions(schema, before, after manifest.Value) {
	was, now := orSchemaDefault(schema, before), orSchemaDefault(schema, after)
	if !schema.Exists() || !was.Exists() || !now.Exists() || was.Equal(now) {
		return
	}
	for _, validation := range schema.Get("x-kubernetes-validations").All {
		match := equality.FindStringSubmatch(validation.Get("rule").Str())
		if match == nil || match[1] == match[3] || match[2] != match[4] {
			continue
		}
		s, a, b := schema, before, after
		for _, key := range strings.Split(match[2], ".")[1:] {
			s, a, b = s.Get("properties", key), a.Get(key), b.Get(key)
		}
		if found := bySchema(s, a, b); len(found) > 0 && len(b.Path()) > 0 {
			u.refuse(a, b, "", "the CRD makes the field immutable, and the upgrade changes %s", describe(b, found))
			if match[2] == "" {
				return
			}
		}
	}
	for _, key := range keysOf(before, after) {
		if key != "status" || len(after.Path()) > 0 {
			u.transitions(fieldSchema(schema, key), before.Get(key), after.Get(key))
		}
	}
	if schema.Get("x-kubernetes-list-type").Str() == "map" {
		earlier := map[string]manifest.Value{}
		for _, item := range before.All {
			earlier[itemKey(schema, item)] = item
		}
		for _, item := range after.All {
			if twin, found := earlier[itemKey(schema, item)]; found {
				u.transitions(schema.Get("items"), twin, item)
			}
		}
	}
}

// bySchema compares two values with the schema's defaults, and a set's items in any order.
func bySchema(schema, before, after manifest.Value) (found []compare.Difference) {
	was, now := orSchemaDefault(schema, before), orSchemaDefault(schema, after)
	switch {
	case was.Equal(now):
	case was.Type() == manifest.Map && now.Type() == manifest.Map:
		for _, key := range keysOf(was, now) {
			if len(bySchema(fieldSchema(schema, key), was.Get(key), now.Get(key))) > 0 {
				found = append(found, compare.Difference{Before: before.Get(key), After: after.Get(key)})
			}
		}
	case was.Type() == manifest.List && now.Type() == manifest.List && was.Len() == now.Len():
		a, b := was.Items(), now.Items()
		if form := schema.Get("x-kubernetes-list-type").Str(); form == "set" || form == "map" {
			byKey := func(x, y manifest.Value) int { return strings.Compare(itemKey(schema, x), itemKey(schema, y)) }
			slices.SortFunc(a, byKey)
			slices.SortFunc(b, byKey)
		}
		if !slices.EqualFunc(a, b, func(x, y manifest.Value) bool { return len(bySchema(schema.Get("items"), x, y)) == 0 }) {
			found = append(found, compare.Difference{Before: before, After: after})
		}
	case !isVariable(was) && !isVariable(now):
		found = append(found, compare.Difference{Before: before, After: after})
	}
	return found
}

func orSchemaDefault(schema, v manifest.Value) manifest.Value {
	if v.Exists() {
		return v
	}
	return schema.Get("default")
}

func fieldSchema(schema manifest.Value, key string) manifest.Value {
	if schema.Get("properties").Has(key) {
		return schema.Get("properties", key)
	}
	return schema.Get("additionalProperties")
}

func keysOf(before, after manifest.Value) (keys []string) {
	for _, v := range []manifest.Value{after, before} {
		for key := range v.Fields() {
			keys = append(keys, key)
		}
	}
	return kube.Distinct(keys)
}

// itemKey returns what tells an item of a set or of a keyed list from the others.
func itemKey(list, item manifest.Value) string {
	parts := []string{item.Str()}
	for _, key := range list.Get("x-kubernetes-list-map-keys").Strings() {
		parts = append(parts, orSchemaDefault(list.Get("items", "properties", key), item.Get(key)).Str())
	}
	return strings.Join(parts, "\x00")
}
