// Package transformers holds chartmend's configuration. Each package below it is
// one family of rules, with the type of its own settings.
//
// To run the rules, use package fn.
package transformers

import (
	"slices"

	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/apiversion"
	"github.com/chartmend/chartmend/transformers/crdregex"
	"github.com/chartmend/chartmend/transformers/document"
	"github.com/chartmend/chartmend/transformers/drift"
	"github.com/chartmend/chartmend/transformers/gateway"
	"github.com/chartmend/chartmend/transformers/gitops"
	"github.com/chartmend/chartmend/transformers/inflation"
	"github.com/chartmend/chartmend/transformers/ingressnginx"
	"github.com/chartmend/chartmend/transformers/ports"
	"github.com/chartmend/chartmend/transformers/references"
	"github.com/chartmend/chartmend/transformers/reloader"
	"github.com/chartmend/chartmend/transformers/upgrade"
	"github.com/chartmend/chartmend/transformers/validation"
	"github.com/chartmend/chartmend/transformers/verdict"
	"github.com/chartmend/chartmend/transformers/websocket"
)

// Rules returns every rule, in the order in which they run. Like the Rules of
// each family it serves chartmend's own engine: its result's type is internal,
// and no part of the supported API.
func Rules(cfg Config) []rule.Rule {
	return slices.Concat(
		verdict.Rules(),
		document.Rules(func() []string { return rule.IDs(Rules(cfg)) }),
		apiversion.Rules(cfg.KubeVersion),
		validation.Rules(cfg.KubeVersion),
		crdregex.Rules(cfg.Flux),
		ports.Rules(),
		gateway.Rules(),
		references.Rules(),
		gitops.Rules(),
		ingressnginx.Rules(cfg.OpenPorts),
		websocket.Rules(cfg.Websockets, cfg.PulsarProxies, cfg.Reload.Profiles),
		reloader.Rules(cfg.Reload, cfg.Flux.Variables), // its checksum and its choice of port must see the other repairs
		drift.Rules(cfg.For),
		inflation.Rules(cfg.For, cfg.Namespace, cfg.Hooks, cfg.Flux.Variables), // it shields what the others add
		upgrade.Rules(cfg.For), // last: it judges what will be applied
	)
}
