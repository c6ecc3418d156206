package gitops

import "github.com/chartmend/chartmend/internal/rule"

// Helm takes any key, so one at the wrong depth leaves the default in force.
var unusedValue = rule.Rule{ID: "unused-value", Repository: true, Run: func(p *rule.Pass) {
	for _, u := range p.Units {
		if u.IdleValues == nil {
			continue
		}
		for _, value := range u.IdleValues() {
			remedy := "remove it, or look up its name in the chart's values.yaml"
			if value.Likely != "" {
				remedy = "move it to " + value.Likely + ", or remove it"
			}
			p.Report(rule.Finding{
				Severity: rule.Warning, Unit: u, Location: value.Location,
				Message: "the value " + value.Key + " does nothing: no template of the chart reads it", Remedy: remedy,
			})
		}
	}
}}
