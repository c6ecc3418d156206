package schema

import (
	_ "embed"
	"encoding/json"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/manifest"
)

// flux has a line for each of Flux's kinds and versions: the kind, the apiVersion, "served" or
// "removed", the newest release that was read, and a schema of the spec that suits every release read.
//
//go:embed flux.txt
var flux string

// A FluxKind is one of Flux's kinds in one version.
type FluxKind struct {
	Name, APIVersion string

	// Release is the newest in which the table knows the kind, such as "helm-controller 1.7.3".
	Release string

	// Removed says that Release no longer serves this version.
	Removed bool

	// Served parses the schema on first use.
	Served func() Served
}

// Group returns the API group.
func (k FluxKind) Group() string { return Kind{APIVersion: k.APIVersion}.Group() }

// FluxVersions returns the versions of one of Flux's kinds, whose name may be in the wrong case.
func FluxVersions(kind string) []FluxKind { return fluxKinds()[strings.ToLower(kind)] }

var fluxKinds = sync.OnceValue(func() map[string][]FluxKind {
	kinds := map[string][]FluxKind{}
	for line := range strings.Lines(flux) {
		word := strings.SplitN(line, " ", 5)
		release, dash := word[3], strings.LastIndexByte(word[3], '-')
		k := FluxKind{Name: word[0], APIVersion: word[1], Removed: word[2] == "removed", Release: release[:dash] + " " + release[dash+1:]}
		k.Served = sync.OnceValue(func() Served {
			root, _ := manifest.ValueOf(json.RawMessage(`{"type": "object", "properties": {"status": {}, "spec": ` + word[4] + `}}`)) // a test parses every line
			return served(k.APIVersion[len(k.Group())+1:], root, true)
		})
		kinds[strings.ToLower(k.Name)] = append(kinds[strings.ToLower(k.Name)], k)
	}
	return kinds
})
