package upgrade

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

// A database keeps the password that it was created with, whatever the Secret says later.
func changedSecret(h *history) rule.Rule {
	renders := varyingByUnit{}
	return rule.Rule{
		ID: "changed-secret",
		Run: func(p *rule.Pass) {
			if !h.update(p) {
				return
			}
			var all []regeneration
			certificates := map[*source.Unit][]regeneration{}
			for _, o := range p.OfKind(kube.SecretKind) {
				if c, ok := h.changeOf(p, o); ok && c.updated() && !p.Excluded(o) {
					if r := regenerationOf(c, renders.of(c.after.unit)); len(r.keys) > 0 {
						if all = append(all, r); r.hasPEM() {
							certificates[c.after.unit] = append(certificates[c.after.unit], r)
						}
					}
				}
			}
			copies := copiesOf(p, all)
			for _, r := range all {
				together := []regeneration{r}
				if r.hasPEM() { // one CA may have signed them all
					together = certificates[r.after.unit]
				}
				p.Report(h.regenerated(p, r, together, copies))
			}
			for _, w := range p.Workloads() {
				h.keepChecksums(p, w, renders)
			}
		},
	}
}

// varyingByUnit remembers what two renders show. It holds nil for a unit that was rendered once.
type varyingByUnit map[*source.Unit]compare.Varying

func (v varyingByUnit) of(u *source.Unit) compare.Varying {
	if v[u] == nil && u.Delivery.Renders[1] != nil {
		v[u] = compare.Renders(u.Delivery.Renders)
	}
	return v[u]
}

// A regeneration is the keys of a Secret that the chart has generated anew.
type regeneration struct {
	change
	keys     []string
	was, now map[string]string
	varying  compare.Varying // if it is known, it proves that
}

func regenerationOf(c change, varying compare.Varying) regeneration {
	r := regeneration{change: c, was: secret.Data(c.before.own), now: secret.Data(c.after.own), varying: varying}
	if varying == nil && c.after.unit.Delivery.Repository && c.after.applier != source.Helm && !kube.FromChart(c.after.own) {
		return r // someone wrote it
	}
	for _, key := range slices.Sorted(maps.Keys(r.now)) {
		was, now, at := r.was[key], r.now[key], dataField(c.after.own, key)
		switch {
		case was == now || was == "" || now == "" || at.Unknown() || dataField(c.before.own, key).Unknown():
		case varying != nil && !varying.Has(c.after.own.OriginalRef(), at.Path()):
		case swapsRandomWords(was, now), isOneValue(now) && (varying != nil || isPEM(now) || credentialKey.MatchString(key) || len(randomWords(now)) > 0):
			r.keys = append(r.keys, key)
		}
	}
	return r
}

// whole returns the keys whose previous value can be kept as it is.
func (r regeneration) whole() []string {
	return slices.DeleteFunc(slices.Clone(r.keys), func(key string) bool { return !isOneValue(r.was[key]) || !isOneValue(r.now[key]) })
}

func (r regeneration) hasPEM() bool {
	return slices.ContainsFunc(r.keys, func(key string) bool { return isPEM(r.now[key]) })
}

func dataField(o *manifest.Object, key string) manifest.Value {
	if o.Get("stringData").Has(key) {
		return o.Get("stringData", key)
	}
	return o.Get("data", key)
}

func setData(field manifest.Value, text string) manifest.Edit {
	if field.Parent().Key() == "data" {
		text = encoded(text)
	}
	return field.Set(text)
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func decoded(v manifest.Value) string {
	text, _ := base64.StdEncoding.DecodeString(v.Str())
	return string(text)
}

func (h *history) regenerated(p *rule.Pass, r regeneration, together []regeneration, copies copies) rule.Finding {
	f := rule.Finding{
		Severity: rule.Warning,
		At:       dataField(r.after.own, r.keys[0]),
		Message:  "the upgrade changes " + phrase.ListUpTo(4, r.keys) + ", which the chart seems to generate; the app may need the old value",
		Remedy:   "set the previous value in the chart's values, or use an existing Secret",
	}
	if r.varying != nil {
		f.Message = strings.Replace(f.Message, "seems to generate", "generates", 1)
	}
	// A previous state that was just rendered has a throwaway value, and not the cluster's.
	if r.after.writesPatches() || r.before.own.File().Generated || len(r.whole()) == 0 {
		return f
	}
	edits, obstacle := h.keepValues(p, together, copies)
	if obstacle != "" {
		f.Message += " (not kept: " + obstacle + ")"
		return f
	}
	var kept []string
	for _, other := range together {
		if other.after.own != r.after.own {
			kept = append(kept, other.after.own.String())
		}
	}
	f.Fix, f.Suggestion = edits, r.varying == nil || rule.Shared(p, func() derivations { return derivations{} }).in(r)
	f.Remedy = "keep the previous " + phrase.ListUpTo(4, r.whole())
	if len(kept) > 0 {
		f.Remedy += ", and the certificates of " + phrase.ListUpTo(3, kept)
	}
	return f
}

// derivations remembers whether a unit has random fields that keepValues does not follow. One may be a hash of a password.
type derivations map[*source.Unit]bool

func (d derivations) in(r regeneration) bool {
	if _, known := d[r.after.unit]; !known {
		d[r.after.unit] = false
		for ref, fields := range r.varying {
			if ref.Kind != "Secret" && slices.ContainsFunc(fields, func(field manifest.Path) bool {
				return field[len(field)-1].Key != "caBundle" && !slices.ContainsFunc(field, func(s manifest.Step) bool { return s.Key == "metadata" })
			}) {
				d[r.after.unit] = true
			}
		}
	}
	return d[r.after.unit]
}
