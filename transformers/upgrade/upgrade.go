// Package upgrade holds the rules that compare the input with its previous state: what the API
// server will refuse, what the applier will delete, and what the chart has generated anew.
package upgrade

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(applier string) []rule.Rule {
	h := &history{applier: source.Applier(applier)}
	rules := rule.Family(pages,
		lostData(h), // first: an object that gets its name back has fields to compare
		changedSecret(h),
		immutableField(h),
		versionedLabel,
	)
	for i := range rules {
		rules[i].Phase = rule.Request // they judge the objects as those will be applied
	}
	return rules
}
