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

var crdKind = kube.Kind{Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition"}

func invalidCustomResource() rule.Rule {
	var d definitions
	return rule.Rule{ID: "invalid-custom-resource", Phase: rule.Normalize, Each: d.readInAdvance, Run: d.checkResources}
}

func (d *definitions) checkResources(p *rule.Pass) {
	defining := map[kube.Kind][]*manifest.Object{}
	spelling := map[kube.Kind]string{} // by the kind in lower case
	for _, crd := range p.OfKind(crdKind) {
		spec := crd.Outline().Get("spec")
		kind := kube.Kind{Group: spec.Get("group").Str(), Name: spec.Get("names", "kind").Str()}
		defining[kind] = append(defining[kind], crd)
		spelling[kube.Kind{Group: kind.Group, Name: strings.ToLower(kind.Name)}] = kind.Name
	}
	if len(defining) == 0 {
		return
	}
	for _, o := range p.All() {
		if !strings.Contains(o.Group(), ".") || o.Encrypted() {
			continue
		}
		c, crds := checker{object: o, delivery: p.UnitOf(o).Delivery}, defining[kube.KindOf(o)]
		switch meant := spelling[kube.Kind{Group: o.Group(), Name: strings.ToLower(o.Kind)}]; {
		case len(crds) == 0 && meant != "":
			c.refuse(unknownKind, o.Get("kind"), "", "its CRD spells the kind %s", meant).suggest("write "+meant, o.Get("kind").Set(meant))
		case len(crds) != 1: // of two, either could be the one in force
		case crds[0].APIVersion == "apiextensions.k8s.io/v1" && !crds[0].Encrypted() && !p.Excluded(o):
			c.custom = d.of(crds[0])
			c.customResource()
		}
		for _, f := range c.found {
			f.Evidence = crds
			p.Report(f.Finding)
		}
	}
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
			c.refuse(unknownKind, o.Get("apiVersion"), "move to a version that it serves", "the CRD %s serves only %s", d.name, either(served))
		}
		return
	}
	c.ownStatus = d.versions[i].OwnStatus
	c.walk(o.Root(), d.versions[i].Type)
	for i := range c.found {
		c.found[i].Message = "by the CRD " + d.name + ", " + c.found[i].Message
	}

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
	f := c.refuse(wrongType, v, "remove it", "this cannot be null, and server-side apply refuses it")
	f.Fix = []manifest.Edit{v.Delete()}
}

func (c *checker) constraints(v manifest.Value, limits *schema.Constraints) {
	measure, what := float64(v.Len()), "the number of entries"
	if n, ok := number(v); ok {
		measure, what = n, "the value"
	} else if v.Type() == manifest.String {
		measure, what = float64(utf8.RuneCountInString(v.Str())), "the length"
		if re := c.custom.pattern(limits.Pattern); re != nil && !re.MatchString(v.Str()) {
			c.refuse(invalidValue, v, fromChart, "the value must match %s", limits.Pattern)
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
