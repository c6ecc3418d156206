// Package references finds references to a ConfigMap, a key or a ServiceAccount that miss
// the one in the input which was likely meant. What is simply not in the input is usually
// elsewhere, and no finding. Secrets are never judged, since operators and people add them.
package references

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules() []rule.Rule {
	return rule.Family(pages, missingConfigMap, missingConfigMapKey, missingServiceAccount)
}
