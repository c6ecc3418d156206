package crdregex

import (
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/subst"
)

// fragile returns a rule that gives the texts of one role a spelling that substitution
// leaves alone. The annotation would not do: flux envsubst and clusterctl ignore it.
func fragile(id string, variables *variables, r role, respell func(string, subst.Intent) string) rule.Rule {
	return rule.Rule{
		ID:           id,
		Substitution: true,
		Each: eachCRD(variables, func(p *rule.Pass, _ *manifest.Object, c *crd) {
			for _, h := range c.hazards(r) {
				respelled := respell(h.value, c.intent)
				if respelled == h.value {
					continue
				}
				remedy := "write the same pattern as " + shorten(respelled)
				if r == roleCEL {
					remedy = "rewrite its string literals with escapes that Flux leaves alone"
				}
				p.Report(rule.Finding{
					Severity:   rule.Warning,
					At:         h.at,
					Message:    h.effect(),
					Remedy:     remedy + h.unlessIntended(),
					Fix:        []manifest.Edit{h.at.Set(respelled)},
					Suggestion: c.mayBeSkipped(),
				})
			}
		}),
	}
}
