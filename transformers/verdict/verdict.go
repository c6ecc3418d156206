// Package verdict names the findings about a repository's units and patches as a whole.
// The driver reports them, since they are about no object that a rule could see.
package verdict

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

// The ids.
const (
	BrokenUnit   = "broken-unit"
	NotInspected = "not-inspected"
	StalePatch   = "stale-patch"
)

//go:embed rules
var pages embed.FS

// Rules returns the family. None of them runs.
func Rules() []rule.Rule {
	return rule.Family(pages,
		rule.Rule{ID: BrokenUnit, Repository: true}, rule.Rule{ID: NotInspected, Repository: true}, rule.Rule{ID: StalePatch, Repository: true})
}
