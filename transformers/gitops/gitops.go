// Package gitops holds the rules about a repository's units: what in them does
// nothing, and what could not come up on a fresh cluster. They have no settings.
package gitops

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules returns the family.
func Rules() []rule.Rule {
	return rule.Family(pages, unmatchedPatch, unusedValue, unmetDependency, resourceBeforeCRD)
}
