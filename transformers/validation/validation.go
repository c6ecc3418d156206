// Package validation holds the rules about what the API server refuses. They go
// by the tables of built-in and Flux's kinds, by the CRDs in the input, and by the server's
// checks across fields.
package validation

import (
	"embed"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
)

//go:embed rules
var pages embed.FS

// A fault is the id of a rule on single objects.
type fault string

const (
	unknownKind       fault = "unknown-kind"
	wrongType         fault = "wrong-type"
	duplicateEntry    fault = "duplicate-entry"
	unknownField      fault = "unknown-field"
	missingField      fault = "missing-field"
	invalidValue      fault = "invalid-value"
	invalidName       fault = "invalid-name"
	invalidLabel      fault = "invalid-label"
	conflictingFields fault = "conflicting-fields"
	missingVolume     fault = "missing-volume"
	invalidSelector   fault = "invalid-selector"
	invalidSchema     fault = "invalid-crd-schema"
)

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(kubeVersion string) []rule.Rule {
	cluster, _ := schema.ParseRelease(kubeVersion) // the config has been checked
	newer := cluster > schema.TableRelease()
	var rules []rule.Rule
	for _, id := range []fault{
		unknownKind, wrongType, duplicateEntry, unknownField, missingField,
		invalidValue, invalidName, invalidLabel, conflictingFields, missingVolume, invalidSelector, invalidSchema,
	} {
		r := rule.Rule{ID: string(id), Phase: rule.Normalize, Each: func(p *rule.Pass, o *manifest.Object) {
			// One walk of the object serves all these rules.
			for _, f := range rule.Shared(p, func() []finding { return check(o, newer, p.Unit.Delivery) }) {
				if f.fault == id {
					p.Report(f.Finding)
				}
			}
		}}
		if id == invalidLabel {
			r.Run = replacePlusSigns
		}
		rules = append(rules, r)
	}
	return rule.Family(pages, append(rules, invalidCustomResource())...)
}
