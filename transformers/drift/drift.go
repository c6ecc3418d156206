// Package drift holds the rules about fields that the cluster does not keep as they were applied,
// because the API server or another controller changes them.
package drift

import (
	"embed"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(applier string) []rule.Rule {
	a := configured(applier)
	rules := rule.Family(pages, omittedDefault(a), droppedField(a), respeltQuantity(a), placeholderCABundle, autoscaledReplicas)
	for i := range rules {
		rules[i].Phase = rule.Request // so that they cover what the requests add
	}
	return rules
}

// configured is the applier that the config names, which counts where a unit knows nothing of its own.
type configured source.Applier

// A diff is how Argo CD compares an object with the live one.
type diff struct {
	source.Comparison

	// known is false outside a repository, where the Application may be set up in any way.
	known bool
	// merges says that it predicts a server-side apply by itself, and knows none of a CRD's defaults.
	merges bool
}

// diffOf reports false if the API server's changes to an object show in no diff.
func (a configured) diffOf(u *source.Unit, o *manifest.Object) (diff, bool) {
	applier := u.Delivery.Applier
	if applier == "" && !u.Delivery.Repository {
		applier = source.Applier(a)
	}
	if applier != source.ArgoCD || kube.IsHook(o) || o.Encrypted() || u.Delivery.Comparison.ByDryRun() {
		return diff{}, false
	}
	d := diff{Comparison: u.Delivery.Comparison, known: u.Delivery.Repository}
	d.merges = !u.Delivery.ClientSide || kube.HasSyncOption(o, "ServerSideApply=true")
	return d, true
}
