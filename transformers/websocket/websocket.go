// Package websocket holds the rules that make a server's port, its probes and
// its Service agree, from a known app's config or from the user's declaration.
package websocket

import (
	"embed"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(declarations []Declaration, proxies []PulsarProxy, profiles []apps.Profile) []rule.Rule {
	f := family{declarations, apps.NewSet(profiles)}
	return rule.Family(pages, pulsarProxyWebsocket(proxies), f.websocketMiswired(), f.probeTLSMismatch(), f.websocketPortUnexposed())
}

// A family is what the rules know besides their input.
type family struct {
	declarations []Declaration
	apps         *apps.Set
}
