package drift

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
)

// Argo CD respells quantities too, unless the object has a field that its own version of Kubernetes' types lacks.
func respeltQuantity(a configured) rule.Rule {
	return rule.Rule{ID: "respelt-quantity", Each: func(p *rule.Pass, o *manifest.Object) {
		d, compared := a.diffOf(p.Unit, o)
		if !compared || o.IsCRD() {
			return
		}
		kind, builtIn := schema.Lookup(o.APIVersion, o.Kind)
		if !builtIn {
			return
		}
		var q quantities
		q.find(o.Root(), kind.Type())
		if q.respelt = slices.DeleteFunc(q.respelt, d.MayIgnore); len(q.respelt) == 0 || d.known && !q.unknownField {
			return
		}
		first := q.respelt[0]
		f := rule.Finding{
			Severity: rule.Warning, At: first, Remedy: "write each quantity as the server does",
			Message: fmt.Sprintf("the API server stores %s as %q, which Argo CD can show as OutOfSync", first.Str(), canonical(first)),
		}
		for _, v := range q.respelt {
			f.Fix = append(f.Fix, v.Set(canonical(v)))
		}
		p.Report(f)
	}}
}

type quantities struct {
	respelt      []manifest.Value
	unknownField bool
}

func (q *quantities) find(v manifest.Value, t *schema.Type) {
	switch t.Form {
	case schema.Quantity:
		if text := canonical(v); text != "" && (text != v.Str() || v.Type() != manifest.String) {
			q.respelt = append(q.respelt, v)
		}
	case schema.List:
		for _, item := range v.All {
			q.find(item, t.Elem)
		}
	case schema.Map:
		for _, value := range v.Fields() {
			q.find(value, t.Elem)
		}
	case schema.Struct:
		for key, value := range v.Fields() {
			if field := t.Field(key); field == nil {
				q.unknownField = q.unknownField || len(t.Fields()) > 0
			} else if key != "status" {
				q.find(value, field.Type)
			}
		}
	default:
	}
}

// canonical returns "" for what is no quantity, and for one that the server may round.
func canonical(v manifest.Value) string {
	if _, ok := kube.ParseQuantity(v.Str()); !ok || v.Unknown() {
		return ""
	}
	var q resource.Quantity
	if v.Decode(&q) != nil { // as JSON, in which 010 is 8
		return ""
	}
	if rounded := q.DeepCopy(); !rounded.RoundUp(resource.Milli) {
		return ""
	}
	return q.String()
}
