package drift

import (
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

// Argo CD reads most built-in kinds into their Go types, which forgives an empty field. A CRD is not among them.
func droppedField(a configured) rule.Rule {
	return rule.Rule{ID: "dropped-field", Each: func(p *rule.Pass, o *manifest.Object) {
		if !o.IsCRD() {
			return
		}
		d, compared := a.diffOf(p.Unit, o)
		if !compared {
			return
		}
		names := o.Get("spec", "names")
		fields := []manifest.Value{o.Get("metadata", "labels"), names.Get("categories"), names.Get("shortNames")}
		if !d.known || d.merges { // the other diff leaves empty annotations out
			fields = append(fields, o.Get("metadata", "annotations"))
		}
		for _, version := range o.Get("spec", "versions").All {
			fields = append(fields, version.Get("additionalPrinterColumns"), version.Get("selectableFields"))
		}
		fields = slices.DeleteFunc(fields, func(v manifest.Value) bool {
			return v.Len() > 0 || v.Type() != manifest.Map && v.Type() != manifest.List
		})
		if preserves, ok := o.Get("spec", "preserveUnknownFields").Bool(); ok && !preserves && o.APIVersion == "apiextensions.k8s.io/v1" {
			fields = append(fields, o.Get("spec", "preserveUnknownFields")) // in v1beta1 its default is true
		}
		if !d.known && o.Get("status").Exists() { // by default, no status is compared
			fields = append(fields, o.Get("status"))
		}
		if fields = slices.DeleteFunc(fields, d.MayIgnore); len(fields) == 0 {
			return
		}
		f := rule.Finding{Severity: rule.Warning, At: fields[0], Remedy: "remove what it does not store"}
		var keys []string
		for _, v := range fields {
			keys, f.Fix = append(keys, v.Key()), append(f.Fix, v.Delete())
		}
		f.Message = "the API server does not store " + phrase.List(slices.Compact(keys)) + " as written here, which Argo CD can show as OutOfSync"
		p.Report(f)
	}}
}
