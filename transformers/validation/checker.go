package validation

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/suggest"
)

// A checker collects the faults of one object.
type checker struct {
	object *manifest.Object
	found  []finding

	delivery source.Delivery

	// newer says that the cluster is of a later release than the table.
	newer bool

	depth depth
	stack []frame // the structs around the value in hand

	// custom is set while a resource is checked by its CRD.
	custom    *definition
	ownStatus bool // of the resource's version
}

type finding struct {
	fault fault
	rule.Finding
}

type frame struct {
	value manifest.Value
	of    *schema.Type
}

// A depth says how much of a value is checked.
type depth int

const (
	everything depth = iota
	structure        // what the server decodes and then drops: types, field names and list keys
	typesOnly        // what another version of the kind can tell us
)

// maxCandidates bounds a search for what was meant, so that it stays cheap in any input.
const maxCandidates = 200

// closest returns the candidate that a name was likely meant to be.
func closest(name string, candidates []string) (string, bool) {
	isLong := func(s string) bool { return len(s) > 64 }
	if len(candidates) > maxCandidates || isLong(name) {
		return "", false
	}
	return suggest.Closest(name, slices.DeleteFunc(slices.Clone(candidates), isLong))
}

const fromChart = "correct the chart's template or values"

// refuse records what the server refuses and what has no certain repair. An
// overlay could yet set it right, so it is an error only in a complete view.
// The result is for adding a suggestion, and holds until the next call.
func (c *checker) refuse(id fault, at manifest.Value, remedy, format string, args ...any) *finding {
	c.found = append(c.found, finding{id, rule.Finding{
		Severity: rule.Error, RestsOn: rule.Absence, At: at, Message: fmt.Sprintf(format, args...), Remedy: remedy,
	}})
	f := &c.found[len(c.found)-1]
	if kube.IsPlaceholder(at.Str()) {
		f.Severity = rule.Warning
	}
	return f
}

// repair gives a finding its one right answer.
func (f *finding) repair(remedy string, edits ...manifest.Edit) {
	f.Remedy, f.Fix, f.RestsOn = remedy, edits, 0
}

// suggest gives a finding its likely answer.
func (f *finding) suggest(remedy string, edits ...manifest.Edit) {
	f.Remedy, f.Fix, f.Suggestion = remedy, edits, true
}

// unlessNewer softens a finding about something that a later release may allow.
func (c *checker) unlessNewer(f *finding) {
	if c.newer && c.custom == nil {
		f.Severity = rule.Warning
	}
}

// show quotes a value for a message, unless it could be secret.
func (c *checker) show(v manifest.Value) string {
	const longest = 80
	switch s := v.Str(); {
	case c.custom != nil, len(s) > longest: // nothing says which fields of a custom resource are secret
		return "the value"
	case kube.KindOf(c.object) == kube.SecretKind && v.Path()[0].Key != "metadata":
		return "the value"
	case v.Type() == manifest.String:
		return strconv.Quote(s)
	default:
		return s
	}
}

// isVariable reports whether a value is text that the cluster will not see, and so may stand for anything.
func isVariable(v manifest.Value) bool { return v.Type() == manifest.String && v.Unknown() }

func isVariableKey(key string) bool { return strings.Contains(key, "${") }

// text returns a string that is no variable.
func text(v manifest.Value) (string, bool) {
	if v.Type() != manifest.String || v.Unknown() {
		return "", false
	}
	return v.Str(), true
}

// textOr returns a string, or the default for one that is empty. It fails for a variable or another type.
func textOr(v manifest.Value, otherwise string) (string, bool) {
	if isEmpty(v) {
		return otherwise, true
	}
	return text(v)
}

// number returns an integer's or a float's value.
func number(v manifest.Value) (float64, bool) {
	if n, ok := v.Int(); ok {
		return float64(n), true
	}
	if v.Type() != manifest.Float && v.Type() != manifest.Int {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(v.Str(), "_", ""), 64)
	return n, err == nil
}

// isWhole reports whether the server reads an integer, as it does for 1.0 and 1e+06.
func isWhole(v manifest.Value) bool {
	n, ok := number(v)
	return ok && n == math.Trunc(n)
}

// isEmpty reports whether a string or list is what the server cannot tell from a missing one.
func isEmpty(v manifest.Value) bool {
	switch v.Type() {
	case manifest.Null:
		return true
	case manifest.String:
		return v.Str() == ""
	case manifest.List:
		return v.Len() == 0
	}
	return false
}

// isSet reports whether a field is certainly not empty.
func isSet(v manifest.Value) bool { return !isEmpty(v) && !isVariable(v) }

// either spells alternatives: "a, b or c".
func either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
