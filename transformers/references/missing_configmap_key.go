package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
)

// A Job or an operator may add keys, so one is missing only beside the key that was likely meant.
var missingConfigMapKey = rule.Rule{
	ID: "missing-configmap-key",
	Run: func(p *rule.Pass) {
		v := viewOf(p)
		var spare map[*manifest.Object]spareKeys
		for _, ref := range v.keyed {
			for _, k := range ref.keys {
				if !lacksKey(ref.to, k) {
					continue
				}
				if spare == nil {
					spare = spareKeysOf(v.keyed)
				}
				if meant, ok := spare[ref.to].meantBy(k); ok {
					p.Report(rule.Finding{
						Severity: rule.Warning, At: k.Value, RestsOn: rule.Absence, Evidence: []*manifest.Object{ref.to},
						Message: fmt.Sprintf("%s has no key %q, but it has %q", ref.to, k.name(), meant),
						Remedy:  fmt.Sprintf("set %s to %s", k.Key(), meant),
						Fix:     []manifest.Edit{k.Set(meant)}, Suggestion: true,
					})
				}
			}
		}
	},
}

func lacksKey(configMap *manifest.Object, k key) bool {
	return !kube.IsUnsettled(k.Value) && !configMap.Get("data").HasPointer("/"+manifest.EscapeKey(k.name())) &&
		!configMap.Get("binaryData").Has(k.name())
}

// spareKeys are the keys of a ConfigMap that no reference names.
type spareKeys struct {
	names []string
	index suggest.Index
}

func (s spareKeys) meantBy(k key) (string, bool) {
	if k.byDefault != "" && len(s.names) == 1 { // a file of values under another name than Flux's default
		return s.names[0], true
	}
	return s.index.Near(k.name())
}

func spareKeysOf(refs []keyedReference) map[*manifest.Object]spareKeys {
	named := map[*manifest.Object]map[string]bool{}
	for _, ref := range refs {
		if named[ref.to] == nil {
			named[ref.to] = map[string]bool{}
		}
		for _, k := range ref.keys {
			named[ref.to][k.name()] = true
		}
	}
	spare := map[*manifest.Object]spareKeys{}
	for configMap := range named {
		var names []string
		for _, field := range []string{"data", "binaryData"} {
			for name := range configMap.Get(field).Fields() {
				if !named[configMap][name] {
					names = append(names, name)
				}
			}
		}
		if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "${") }) {
			spare[configMap] = spareKeys{names, suggest.NewIndex(names)}
		}
	}
	return spare
}
