// Package reloader makes a change to a ConfigMap or Secret reach the running app:
// by the app's own flag, by a sidecar that posts to it or signals it, or else by
// a checksum that rolls the pod. It acts only on request.
package reloader

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(cfg Config, fluxVariables []string) []rule.Rule {
	return rule.Family(pages, staleConfig(cfg, fluxVariables))
}
