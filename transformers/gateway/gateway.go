// Package gateway checks that the Gateway API's routes and ListenerSets attach, and that
// references across namespaces are granted. It repairs nothing by default, since each
// remedy exposes something. Package ports checks the routes' backends.
package gateway

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules() []rule.Rule {
	return rule.Family(pages, missingGateway, unattachedListenerSet, unattachedRoute, missingReferenceGrant)
}
