package upgrade

import (
	"maps"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/secret"
)

// keepValues returns the edits that put the previous values back, also where other fields repeat the new ones.
func (h *history) keepValues(p *rule.Pass, together []regeneration, copies copies) (edits []manifest.Edit, obstacle string) {
	var (
		swaps   []string // new and previous values in turn
		holders []manifest.Value
		bundles = map[string]bool{}
	)
	for _, r := range together {
		for _, key := range r.whole() {
			was, now := r.was[key], r.now[key]
			if why := outdated(was, now); why != "" {
				return nil, why
			}
			edits = append(edits, setData(dataField(r.after.own, key), was))
			swaps, holders = append(swaps, now, was, encoded(now), encoded(was)), append(holders, copies[now]...)
			if !isPEM(now) {
				continue
			}
			b := rule.Shared(p, func() caBundles { return h.caBundlesOf(p) })
			for _, at := range b.now {
				if id := at.Object().String() + at.Path().String(); !bundles[id] && vouchesFor(decoded(at), now) {
					i := slices.IndexFunc(b.before, func(bundle string) bool { return vouchesFor(bundle, was) })
					if i < 0 {
						return nil, "the previous state has no caBundle for " + at.Object().String()
					}
					edits, bundles[id] = append(edits, at.Set(encoded(b.before[i]))), true
				}
			}
		}
		for key, text := range r.now {
			if _, had := r.was[key]; !had && isPEM(text) {
				return nil, "the new " + r.after.own.String() + " has more certificates or keys"
			}
		}
	}
	swap, done := strings.NewReplacer(swaps...), map[string]bool{}
	for _, at := range holders {
		o := at.Object()
		if !secret.Is(o) { // a diff would show the value there
			return nil, o.String() + " repeats the new value at " + at.Path().String()
		}
		if id := o.String() + at.Path().String(); !done[id] {
			edits, done[id] = append(edits, setData(at, swap.Replace(secret.Data(o)[at.Key()]))), true
		}
	}
	return edits, ""
}

// caBundles are the fields of that name now, and the distinct texts that they had.
type caBundles struct {
	now    []manifest.Value
	before []string
}

func (h *history) caBundlesOf(p *rule.Pass) (b caBundles) {
	fieldsOf := func(o *manifest.Object) (fields []manifest.Value) {
		for v := range o.Outline().Walk {
			if v.Key() == "caBundle" && decoded(v) != "" {
				fields = append(fields, v)
			}
		}
		return fields
	}
	for _, o := range p.All() {
		for _, v := range fieldsOf(o) {
			b.now = append(b.now, o.Root().At(v.Path()))
		}
	}
	for _, s := range h.all {
		for _, v := range fieldsOf(s.Object) {
			b.before = append(b.before, decoded(v))
		}
	}
	b.before = kube.Distinct(b.before)
	return b
}

// copies holds, for each new value, the other fields that repeat it, as it is or in base64.
type copies map[string][]manifest.Value

func copiesOf(p *rule.Pass, all []regeneration) copies {
	type needle struct{ text, value string }
	byMiddle, kept := map[string][]needle{}, map[*manifest.Object][]string{}
	middleOf := func(text string) string { return text[len(text)/2:][:shortestSecret/2] } // all PEM starts alike
	for _, r := range all {
		kept[r.after.own] = r.whole()
		for _, key := range kept[r.after.own] {
			for _, text := range []string{r.now[key], encoded(r.now[key])} {
				if len(r.now[key]) >= shortestSecret && (r.varying != nil || len(randomWords(r.now[key])) > 0) {
					byMiddle[middleOf(text)] = append(byMiddle[middleOf(text)], needle{text, r.now[key]})
				}
			}
		}
	}
	found := copies{}
	search := func(at manifest.Value, text string) {
		for i := 0; i+shortestSecret/2 <= len(text); i++ {
			for _, n := range byMiddle[text[i:i+shortestSecret/2]] {
				if start := i - len(n.text)/2; start >= 0 && strings.HasPrefix(text[start:], n.text) {
					found[n.value] = append(found[n.value], at)
				}
			}
		}
	}
	for _, o := range p.All() {
		switch {
		case len(byMiddle) == 0:
		case secret.Is(o):
			data := secret.Data(o)
			for _, key := range slices.Sorted(maps.Keys(data)) {
				if !slices.Contains(kept[o], key) {
					search(dataField(o, key), data[key])
				}
			}
		default:
			for v := range o.Outline().Walk {
				if v.Key() != "caBundle" {
					search(v, v.Str())
				}
			}
		}
	}
	return found
}

// keepChecksums spares the pods a restart once all the config that they use is as it was.
func (h *history) keepChecksums(p *rule.Pass, w kube.Workload, renders varyingByUnit) {
	c, ok := h.changeOf(p, w.Object)
	if !ok || c.after.writesPatches() {
		return
	}
	var restored *manifest.Object
	for v := range w.PodSpec().Walk {
		kind := kube.ConfigMapKind
		if strings.HasPrefix(v.Key(), "secret") {
			kind = kube.SecretKind
		} else if !strings.HasPrefix(v.Key(), "configMap") {
			continue
		}
		o := p.Find(kind, w.Namespace, v.Get("name").Str()+v.Get("secretName").Str())
		if o == nil {
			continue
		}
		before, found := h.before[o]
		if !found || !maps.Equal(secret.Data(before.own), secret.Data(o)) || !before.Get("binaryData").Equal(o.Get("binaryData")) {
			return
		}
		if was := o.Original(); secret.Is(o) && o.Changed() && (!was.Get("data").Equal(o.Get("data")) || !was.Get("stringData").Equal(o.Get("stringData"))) {
			restored = o
		}
	}
	if restored == nil {
		return
	}
	varying := renders.of(c.after.unit)
	for key, at := range w.Pod().Get("metadata", "annotations").Fields() {
		before := c.before.Root().At(at.Path())
		if !compare.IsChecksum(at.Path()) || strings.HasPrefix(key, "chartmend.dev/") || !before.Exists() || at.Equal(before) {
			continue
		}
		if varying.Has(w.OriginalRef(), at.Path()) || varying == nil && credentialKey.MatchString(key) {
			p.Report(rule.Finding{
				Severity: rule.Warning, At: at, Fix: []manifest.Edit{at.Set(before)},
				Message: "the checksum would restart the pods, although " + restored.String() + " keeps its previous values",
				Remedy:  "keep the previous checksum",
			})
		}
	}
}
