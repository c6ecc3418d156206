package drift

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

// To predict a server-side apply, Argo CD puts the manifest's list in place of the live one, which has the defaults.
func omittedDefault(a configured) rule.Rule {
	read := map[*manifest.Object]map[string]*node{}
	return rule.Rule{ID: "omitted-default", Run: func(p *rule.Pass) {
		defining := map[kube.Kind][]*manifest.Object{}
		for _, crd := range p.OfKind(kube.CRDKind) {
			kind := kube.DefinedKind(crd)
			defining[kind] = append(defining[kind], crd)
		}
		for _, o := range p.All() {
			d, compared := a.diffOf(p.UnitOf(o), o)
			if !compared || d.known && !d.merges {
				continue
			}
			crds := defining[kube.KindOf(o)]
			found := wellKnown(kube.KindOf(o)).omitted(o.Root(), false, nil)
			for i, crd := range crds { // if there are two, either could be in force
				if read[crd] == nil {
					read[crd] = schemaIn(crd)
				}
				own := read[crd][o.APIVersion].omitted(o.Root(), false, nil)
				if i > 0 {
					own = common(own, found)
				}
				found = own
			}
			reportOmitted(p, slices.DeleteFunc(found, func(m omission) bool { return m.at.Path()[0].Key == "status" || d.MayIgnore(m.at) }))
		}
	}}
}

func common(a, b []omission) []omission {
	values := map[string][]byte{}
	for _, m := range b {
		values[m.at.Path().Pointer()] = m.value
	}
	return slices.DeleteFunc(a, func(m omission) bool { return !bytes.Equal(values[m.at.Path().Pointer()], m.value) })
}

func reportOmitted(p *rule.Pass, found []omission) {
	if len(found) == 0 {
		return
	}
	f := rule.Finding{Severity: rule.Warning, At: found[0].at, Remedy: "write the defaults out"}
	var keys []string
	for _, m := range found {
		keys, f.Fix = append(keys, m.at.Key()), append(f.Fix, m.at.Set(m.value))
	}
	const most = 4
	f.Message = fmt.Sprintf("the CRD fills in %s inside lists, so with server-side apply Argo CD stays OutOfSync", phrase.ListUpTo(most, kube.Distinct(keys)))
	p.Report(f)
}
