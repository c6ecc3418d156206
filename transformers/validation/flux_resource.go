package validation

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

func isFlux(o *manifest.Object) bool { return strings.HasSuffix(o.Group(), ".toolkit.fluxcd.io") }

// fluxResource checks an object of Flux's by the table, for want of its CRD. The cluster's Flux
// may be older or newer, so only what every release refuses is an error.
func (c *checker) fluxResource(compiled patterns, inRepository bool) {
	o, versions := c.object, schema.FluxVersions(c.object.Kind)
	apiVersion := o.Get("apiVersion")
	if len(versions) == 0 || apiVersion.Unknown() {
		return
	}
	newest := slices.MaxFunc(versions, func(a, b schema.FluxKind) int { return rank(a.APIVersion) - rank(b.APIVersion) })
	i := slices.IndexFunc(versions, func(k schema.FluxKind) bool { return k.APIVersion == o.APIVersion })
	switch {
	case o.Kind != newest.Name:
		c.refuse(unknownKind, o.Get("kind"), "", "Flux spells the kind %s", newest.Name).suggest("write "+newest.Name, o.Get("kind").Set(newest.Name))
		return
	case o.Group() != newest.Group():
		c.refuse(unknownKind, apiVersion, "", "Flux has no %s in %s", o.Kind, o.Group()).suggest("write "+newest.APIVersion, apiVersion.Set(newest.APIVersion))
		return
	case i < 0 && rank(o.APIVersion) > rank(newest.APIVersion):
		c.refuse(unknownKind, apiVersion, "write "+newest.APIVersion+", unless your Flux is newer", "Flux has no %s in %s", o.Kind, o.APIVersion).
			doubt("as of " + newest.Release)
		return
	case i >= 0:
		c.custom = &definition{namespaced: true, versions: []schema.Served{versions[i].Served()}, patterns: compiled, release: newest.Release}
		c.customResource()
		for i := range c.found {
			switch f := &c.found[i]; {
			case f.fault == missingField && !inRepository:
				f.doubt("unless a patch of its Flux Kustomization supplies it")
			case f.Remedy == fromChart && o.Template() == "":
				f.Remedy = "correct the value"
			}
		}
	}
	if i < 0 || versions[i].Removed {
		c.refuse(unknownKind, apiVersion, "run flux migrate -f on the file", "%s does not serve %s", newest.Release, o.APIVersion).doubt("though an older Flux may")
	}
}

func rank(apiVersion string) int {
	n, _ := rankOf(apiVersion)
	return n
}
