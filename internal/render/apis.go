package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

// apis are those that a cluster has beside Kubernetes' own, as .Capabilities.APIVersions lists
// them. Each has the release that alone brings it, which does not find it when it is installed.
type apis struct {
	owners map[string]*Unit
	sorted []string // nil after a change
}

// note adds the kinds that a CRD defines. Outside a release, it adds a kind that is used too.
func (a *apis) note(o *manifest.Object, release *Unit) {
	add := func(apiVersion, kind string) {
		for _, api := range []string{apiVersion, apiVersion + "/" + kind} {
			if owner, known := a.owners[api]; !known {
				a.owners[api], a.sorted = release, nil
			} else if owner != release {
				a.owners[api] = nil
			}
		}
	}
	if a.owners == nil {
		a.owners = map[string]*Unit{}
	}
	if o.IsCRD() {
		spec := o.Outline().Get("spec")
		for _, version := range spec.Get("versions").All {
			if version.Get("served").IsTrue() {
				add(spec.Get("group").Str()+"/"+version.Get("name").Str(), spec.Get("names", "kind").Str())
			}
		}
	} else if _, builtIn := schema.Namespaced(o.Group(), o.Kind); !builtIn && release == nil && strings.Contains(o.Group(), ".") {
		if _, removed := schema.Removed(o.APIVersion, o.Kind); !removed {
			add(o.APIVersion, o.Kind)
		}
	}
}

// seenBy returns those that a release finds, in the groups of those that its chart names.
func (a *apis) seenBy(release *Unit, named []string) (found []string) {
	groups := map[string]bool{}
	for _, api := range named {
		group, _, _ := strings.Cut(api, "/")
		groups[group] = true
	}
	if a.sorted == nil {
		for api := range a.owners {
			a.sorted = append(a.sorted, api)
		}
		slices.Sort(a.sorted)
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		i, _ := slices.BinarySearch(a.sorted, group+"/")
		for ; i < len(a.sorted) && strings.HasPrefix(a.sorted[i], group+"/"); i++ {
			if a.owners[a.sorted[i]] != release {
				found = append(found, a.sorted[i])
			}
		}
	}
	return found
}

// builtInAPIs lists what a version of Kubernetes serves by default. helm template offers removed APIs too.
func builtInAPIs(kubeVersion string) []string {
	release, _ := schema.ParseRelease(cmp.Or(kubeVersion, schema.Version())) // the config has been checked
	var served []string
	for kind := range schema.All() {
		if !strings.Contains(kind.APIVersion, "alpha") && !strings.Contains(kind.APIVersion, "beta") {
			served = append(served, kind.APIVersion, kind.APIVersion+"/"+kind.Name)
		}
	}
	for apiVersion, kind := range schema.RemovedAfter(release) {
		served = append(served, apiVersion, apiVersion+"/"+kind)
	}
	slices.Sort(served)
	return slices.Compact(served)
}
