package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// A Comparison says how Argo CD compares a unit's objects with the live ones.
type Comparison struct {
	// ServerSide is "true" if a dry run predicts the live object, and empty if nobody has said.
	ServerSide string
	Ignores    []Ignore

	// Defaults, if set, are Argo CD's own settings.
	Defaults *Comparison
}

// An Ignore is an entry of ignoreDifferences.
type Ignore struct {
	Group     string   `json:"group"`
	Kind      string   `json:"kind"`
	Name      string   `json:"name"`
	Namespace string   `json:"namespace"`
	Pointers  []string `json:"jsonPointers"`
	Queries   []string `json:"jqPathExpressions"`
	Managers  []string `json:"managedFieldsManagers"`
}

// ByDryRun reports whether the API server's own changes never show as a difference.
func (c Comparison) ByDryRun() bool {
	if c.Defaults != nil {
		return cmp.Or(c.ServerSide, c.Defaults.ServerSide) == "true"
	}
	return c.ServerSide == "true"
}

// MayIgnore reports whether an entry may hide a difference in a field.
func (c Comparison) MayIgnore(field manifest.Value) bool {
	return slices.ContainsFunc(c.Ignores, func(e Ignore) bool { return e.mayCover(field) }) || c.Defaults != nil && c.Defaults.MayIgnore(field)
}

func (e Ignore) mayCover(field manifest.Value) bool {
	o, at := field.Object(), field.Path()
	group, _ := path.Match(e.Group, o.Group())
	kind, _ := path.Match(e.Kind, o.Kind)
	if !group || !kind || cmp.Or(e.Name, o.Name) != o.Name || o.Namespace != "" && cmp.Or(e.Namespace, o.Namespace) != o.Namespace {
		return false
	}
	// jq is not run: a query counts if it names the field, or ends above it.
	queries := func(query string) bool {
		return slices.ContainsFunc(at, func(step manifest.Step) bool {
			return !step.IsIndex() && (strings.HasSuffix(strings.TrimRight(query, `[]?" `), step.Key) || step == at[len(at)-1] && strings.Contains(query, step.Key))
		})
	}
	points := func(pointer string) bool { return strings.HasPrefix(at.Pointer()+"/", pointer+"/") }
	return len(e.Managers) > 0 || slices.ContainsFunc(e.Queries, queries) || slices.ContainsFunc(e.Pointers, points)
}
