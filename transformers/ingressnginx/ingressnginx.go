// Package ingressnginx serves openPorts: it opens TCP and UDP ports on ingress-nginx, and on Gateways too.
package ingressnginx

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(open []OpenPort) []rule.Rule { return rule.Family(pages, openPort(open)) }
