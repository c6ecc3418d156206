// Package schema knows the kinds that Kubernetes has built in: their scope,
// fields and types. It also reads the same from a CRD, and has it for Flux's kinds.
//
// The table is generated from a real API server by "make schema". Its lines are
// sorted, so a run finds and parses only those of the kinds in its input.
package schema

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
)

// kinds has a line for each kind and version: the kind, the apiVersion, the scope and the type.
//
//go:embed kinds.txt
var kinds string

//go:embed version.txt
var version string

// Version returns the release of Kubernetes that the table describes, such as "1.34".
func Version() string { return strings.TrimSpace(version) }

// TableRelease is Version as a number.
func TableRelease() Release {
	minor, _ := strconv.Atoi(strings.TrimPrefix(Version(), "1."))
	return Release(minor)
}

// A Kind is a built-in kind in one version.
type Kind struct {
	Name, APIVersion string
	Namespaced       bool

	typeName string
}

// Group returns the API group, which is empty for the core group.
func (k Kind) Group() string { return k.APIVersion[:max(strings.IndexByte(k.APIVersion, '/'), 0)] }

// Type returns the type of the kind's objects.
func (k Kind) Type() *Type { return Named(k.typeName) }

// Lookup returns a kind that the server can serve, if need be with its alpha and beta APIs switched on.
func Lookup(apiVersion, kind string) (Kind, bool) {
	for k := range Versions(kind) {
		if k.APIVersion == apiVersion {
			return k, true
		}
	}
	return Kind{}, false
}

// Versions yields the built-in kinds of a name, in any group. Within a group, a stable version comes first.
func Versions(kind string) iter.Seq[Kind] {
	return func(yield func(Kind) bool) {
		for line := range strings.Lines(seek(kinds, kind)) {
			if k := parseKind(line); k.Name != kind || !yield(k) {
				return
			}
		}
	}
}

// All yields every built-in kind.
func All() iter.Seq[Kind] {
	return func(yield func(Kind) bool) {
		for line := range strings.Lines(kinds) {
			if !yield(parseKind(line)) {
				return
			}
		}
	}
}

// Namespaced returns a built-in kind's scope, whatever its version. It also
// knows the kinds of the removed group "extensions", and PodSecurityPolicy.
func Namespaced(group, kind string) (namespaced, known bool) {
	for k := range Versions(kind) {
		if k.Group() == group || group == "extensions" {
			return k.Namespaced, true
		}
	}
	return false, kind == "PodSecurityPolicy" && (group == "policy" || group == "extensions")
}

func parseKind(line string) Kind {
	var k Kind
	k.Name, line, _ = strings.Cut(strings.TrimSpace(line), " ")
	k.APIVersion, line, _ = strings.Cut(line, " ")
	scope, typeName, _ := strings.Cut(line, " ")
	k.Namespaced, k.typeName = scope == "Namespaced", typeName
	return k
}

// seek returns a sorted table from the first line whose first word is not less than word.
func seek(table, word string) string {
	low, high := 0, len(table)
	for low < high {
		start := strings.LastIndexByte(table[:(low+high)/2], '\n') + 1
		line, _, _ := strings.Cut(table[start:], "\n")
		if first, _, _ := strings.Cut(line, " "); first < word {
			low = min(start+len(line)+1, len(table))
		} else {
			high = start
		}
	}
	return table[low:]
}
