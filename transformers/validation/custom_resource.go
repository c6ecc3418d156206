package validation

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/transformers/validation/internal/syntax"
)

func invalidCustomResource() rule.Rule {
	var d definitions
	return rule.Rule{ID: "invalid-custom-resource", Phase: rule.Normalize, Each: d.readInAdvance, Run: d.checkResources}
}

func (d *definitions) checkResources(p *rule.Pass) {
	defining := map[kube.Kind][]*manifest.Object{}
	spelling := map[kube.Kind]string{} // by the kind in lower case
	for _, crd := range p.OfKind(kube.CRDKind) {
		kind := kube.DefinedKind(crd)
		defining[kind] = append(defining[kind], crd)
		spelling[kube.Kind{Group: kind.Group, Name: strings.ToLower(kind.Name)}] = kind.Name
	}
	fluxPatterns := patterns{}
	for _, o := range p.All() {
		if !strings.Contains(o.Group(), ".") || o.Encrypted() || p.Excluded(o) {
			continue
		}
		c, crds := checker{object: o, delivery: p.UnitOf(o).Delivery}, defining[kube.KindOf(o)]
		switch meant := spelling[kube.Kind{Group: o.Group(), Name: strings.ToLower(o.Kind)}]; {
		case len(crds) > 0:
			c.found = d.refusedByAll(o, crds)
		case meant != "":
			c.refuse(unknownKind, o.Get("kind"), "", "its CRD spells the kind %s", meant).suggest("write "+meant, o.Get("kind").Set(meant))
		case isFlux(o):
			c.fluxResource(fluxPatterns, p.UnitOf(o).Delivery.Repository)
		}
		c.excusePatch()
		for _, f := range c.found {
			f.Evidence = crds
			p.Report(f.Finding)
		}
	}
}

// refusedByAll returns the faults on which the CRDs of a kind agree. Two units
// may each install one, and either could be in force.
func (d *definitions) refusedByAll(o *manifest.Object, crds []*manifest.Object) []finding {
	const most = 8 // bounds the work
	unreadable := func(crd *manifest.Object) bool { return crd.APIVersion != "apiextensions.k8s.io/v1" || crd.Encrypted() }
	if len(crds) > most || slices.ContainsFunc(crds, unreadable) {
		return nil
	}
	verdict := func(f finding) string { return f.At.Path().String() + f.Message + f.Remedy }
	var common []finding
	for i, crd := range crds {
		c := checker{object: o, custom: d.of(crd)}
		if c.customResource(); i == 0 {
			common = c.found
			continue
		}
		agreed := map[string]bool{}
		for _, f := range c.found {
			agreed[verdict(f)] = true
		}
		common = slices.DeleteFunc(common, func(f finding) bool { return !agreed[verdict(f)] })
	}
	return common
}

func (c *checker) customResource() {
	o, d := c.object, c.custom
	var served []string
	for _, v := range d.versions {
		served = append(served, v.Version)
	}
	i := slices.Index(served, o.APIVersion[len(o.Group())+1:])
	if i < 0 {
		if len(served) > 0 && !o.Get("apiVersion").Unknown() && !isVariableKey(strings.Join(served, "")) {
			c.refuse(unknownKind, o.Get("apiVersion"), "move to a version that it serves", "its CRD serves only %s", either(served))
		}
		return
	}
	c.ownStatus = d.versions[i].OwnStatus
	c.walk(o.Root(), d.versions[i].Type)

	metadata := o.Get("metadata")
	c.custom = nil
	c.named(metadata, d.namespaced)
	c.name(metadata.Get("name"), syntax.Subdomain)
	c.stack = []frame{{metadata, schema.Named(objectMeta)}}
	for key, field := range metadata.Fields() {
		if c.owner().Field(key) == nil {
			c.unknownField(field, c.owner())
		}
	}
}

// refusesNull reports whether a field of a custom resource cannot be null. A built-in field always can.
func refusesNull(t *schema.Type) bool {
	return t.Custom != nil && t.Form != schema.Any && !t.Custom.Nullable && !t.Custom.HasDefault
}

// null removes what a plain create drops by itself. In a patch, null deletes a field, so the view must be complete.
func (c *checker) null(v manifest.Value) {
	f := c.refuse(wrongType, v, "remove it", "the CRD does not allow null here, so server-side apply refuses it")
	f.Fix = []manifest.Edit{v.Delete()}
}

func (c *checker) constraints(v manifest.Value, limits *schema.Constraints) {
	measure, what := float64(v.Len()), "the number of entries"
	if n, ok := number(v); ok {
		measure, what = n, "the value"
	} else if v.Type() == manifest.String {
		measure, what = float64(utf8.RuneCountInString(v.Str())), "the length"
		if re := c.custom.patterns.get(limits.Pattern); re != nil && !re.MatchString(v.Str()) {
			if f := c.refuse(invalidValue, v, fromChart, "the value must match %s", limits.Pattern); strings.Contains(limits.Pattern, "(ms|s|m") {
				f.Remedy = "write a duration such as 30s or 5m"
			}
		}
	}
	if b := limits.Min; b != nil && (measure < b.Value || b.Exclusive && measure == b.Value) {
		c.refuse(invalidValue, v, fromChart, "%s must be %s", what, spellBound(b, "at least", "more than"))
	}
	if b := limits.Max; b != nil && (measure > b.Value || b.Exclusive && measure == b.Value) {
		c.refuse(invalidValue, v, fromChart, "%s must be %s", what, spellBound(b, "at most", "less than"))
	}
}

func spellBound(b *schema.Bound, inclusive, exclusive string) string {
	if b.Exclusive {
		return fmt.Sprintf("%s %.15g", exclusive, b.Value)
	}
	return fmt.Sprintf("%s %.15g", inclusive, b.Value)
}
