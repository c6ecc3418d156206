package validation

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
)

// unknownField reports a key that its struct does not declare. That is an error
// only where it cannot well be a field newer than the table. It returns false
// if the key stands for one of the struct's own.
func (c *checker) unknownField(v manifest.Value, t *schema.Type) bool {
	key := v.Key()
	switch {
	case c.depth == typesOnly, t.Custom != nil && t.Custom.Open:
		return true
	case strings.HasPrefix(key, "$") || isVariableKey(key): // a directive of a strategic merge patch, or a variable
		return false
	}
	f := c.refuse(unknownField, v, "remove it, or correct its name or its indentation", "%s has no such field", c.nameOf(t))
	f.Severity = rule.Error
	meant, isTypo := likelyField(v, t)
	place, isMisplaced := c.likelyPlace(v)
	certain := isTypo || isMisplaced || !isCamelCase(key) || c.knownAsOf() == ""
	switch {
	case strings.ContainsRune(key, '\u00a0'):
		f.Message += "; the key holds a no-break space, which looks like a space but is text"
		f.Remedy = "replace it with a space"
	case isTypo || meant != "" && !isMisplaced:
		f.suggest("rename it to "+meant, v.Rename(meant))
	case isMisplaced && place.certain:
		f.suggest(fmt.Sprintf("move it to %s", place.Path()), v.MoveTo(place.Value))
	case isMisplaced:
		f.Remedy = fmt.Sprintf("move it to where it belongs, such as %s", place.Path())
	case key == "enabled": // a chart's own switch, copied along with the values beside it
		if certain = true; v.IsTrue() {
			f.suggest("remove it", v.Delete())
		}
	}
	if c.delivery.ClientSide { // the server drops the field, and the object is installed
		f.Severity = rule.Warning
	}
	if !certain {
		f.Severity = rule.Warning
		f.Message += " in " + c.knownAsOf()
	}
	if isCamelCase(key) {
		c.unlessNewer(f)
	}
	return !isTypo
}

// knownAsOf names the release whose schema is in hand, or returns "" for a CRD of the input.
func (c *checker) knownAsOf() string {
	if c.custom != nil {
		return c.custom.release
	}
	return "Kubernetes " + schema.Version()
}

func (c *checker) nameOf(t *schema.Type) string {
	if c.custom != nil {
		return "the CRD of " + c.object.Kind
	}
	return t.Name[strings.LastIndexByte(t.Name, '.')+1:]
}

func isCamelCase(key string) bool {
	return key != "" && unicode.IsLower(rune(key[0])) && !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// likelyField returns the field, not yet set, that is nearest to v's key, and whether it differs by a mere typo.
func likelyField(v manifest.Value, t *schema.Type) (string, bool) {
	if len(t.Fields()) > maxCandidates {
		return "", false
	}
	var names []string
	for _, f := range t.Fields() {
		names = append(names, f.Name)
	}
	name, ok := closest(unpunctuated(v.Key()), names)
	if !ok || v.Parent().Has(name) {
		return "", false
	}
	// Kubernetes lets a field take several values by adding its plural, as with clusterIPs.
	mayBeNew := v.Key() == name+"s" && v.Type() == manifest.List && t.Field(name).Type.Form != schema.List
	return name, isTypoOf(v.Key(), name) && !mayBeNew
}

func unpunctuated(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "_", ""), "-", "")
}

// isTypoOf reports whether two names differ only by case, punctuation, or a letter or two.
func isTypoOf(a, b string) bool {
	a, b = strings.ToLower(unpunctuated(a)), strings.ToLower(unpunctuated(b))
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && len(b) < 8 { // in a short name, two edits make another word, unless they swap neighbours
		for i := 1; i < len(a); i++ {
			if a[:i-1]+a[i:i+1]+a[i-1:i]+a[i+1:] == b {
				return true
			}
		}
		return false
	}
	return distance <= 2
}

// A place is where a misplaced field could go.
type place struct {
	manifest.Value
	steps int

	// certain says that the place is free, and that the way there has no list of several items.
	certain bool
}

// likelyPlace looks near v for a struct that has a field of its name and type.
func (c *checker) likelyPlace(v manifest.Value) (place, bool) {
	s := search{field: v, home: v.Parent().Key(), best: place{steps: maxSteps + 1}}
	for up := 0; up < len(c.stack) && up <= maxSteps; up++ {
		around := c.stack[len(c.stack)-1-up]
		s.descend(around.value, around.of, up, true)
	}
	return s.best, s.best.steps <= maxSteps
}

// maxSteps reaches from a pod's securityContext to a container's, and from a workload's spec to its pod's.
const maxSteps = 3

type search struct {
	field manifest.Value
	home  string // the key of the struct that it is in
	best  place
}

// descend follows the structs that are there, and at the end may create one.
func (s *search) descend(v manifest.Value, t *schema.Type, steps int, certain bool) {
	if steps >= s.best.steps {
		return
	}
	// Three steps away, only a struct of the same name is evidence enough.
	if f := t.Field(s.field.Key()); f != nil && resembles(s.field, f.Type) && (steps < maxSteps || v.Key() == s.home) {
		if to := v.Get(f.Name); isEmpty(to) || to.Type() == manifest.List || to.Type() == manifest.Map {
			s.best = place{to, steps, certain && !to.Exists()}
			return
		}
	}
	if !v.Exists() || len(t.Fields()) > maxCandidates {
		return
	}
	for _, f := range t.Fields() {
		if f.Name == "status" || f.Type.Form != schema.Struct && f.Type.Form != schema.List {
			continue
		}
		switch inner := v.Get(f.Name); {
		case inner.Type() == manifest.Map && f.Type.Form == schema.Struct:
			s.descend(inner, f.Type, steps+1, certain)
		case inner.Type() == manifest.List && f.Type.Form == schema.List && f.Type.Elem.Form == schema.Struct && inner.Index(0).Type() == manifest.Map:
			s.descend(inner.Index(0), f.Type.Elem, steps+1, certain && inner.Len() == 1)
		case !inner.Exists() && f.Type.Form == schema.Struct && (steps == 0 || f.Name == s.home) && isOnlyHolder(t, f, s.field.Key()):
			s.descend(inner, f.Type, steps+1, certain)
		}
	}
}

// isOnlyHolder reports whether no other field of t leads to a struct that has the key.
func isOnlyHolder(t *schema.Type, holder schema.Field, key string) bool {
	for _, f := range t.Fields() {
		if f.Name != holder.Name && f.Name != "status" && f.Type.Field(key) != nil {
			return false
		}
	}
	return true
}

// resembles reports whether a value could be of a type, going by its shape and its first key.
func resembles(v manifest.Value, t *schema.Type) bool {
	if !v.Exists() || isVariable(v) {
		return true
	}
	if t.Form == schema.Struct && t.Custom == nil {
		for key := range v.Fields() {
			return t.Field(key) != nil
		}
	}
	return fits(v, t) || t.Form == schema.String && v.Str() != ""
}
