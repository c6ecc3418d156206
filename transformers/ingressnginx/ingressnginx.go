// Package openport opens TCP and UDP ports on a Gateway or on ingress-nginx. Its setting is [Entry].
package openport

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(open []Entry) []rule.Rule { return rule.Family(pages, openPort(open)) }
