package inflation

import (
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/subst"
)

// The other rules of the family wait for --for, so "nothing to repair" would mislead without this hint.
func unknownApplier(a applier, namespace string, hooks Hooks, variables []string) rule.Rule {
	var large sync.Map
	// Every view then has the same message, which is shown once.
	examples := once(func(p *rule.Pass) []string {
		objects := slices.DeleteFunc(inAnyView(p), func(o *manifest.Object) bool {
			return kube.IsLocalConfig(o) || inPostRenderer(o) || p.Excluded(o)
		})
		var found []string
		note := func(what string, has func(*manifest.Object) bool) {
			if i := slices.IndexFunc(objects, has); i >= 0 {
				found = append(found, objects[i].String()+" "+what)
			}
		}
		if substitutionOf(p, a, variables) == nil { // or else unshielded-text has spoken
			note("has $ text that Flux would substitute", func(o *manifest.Object) bool { return hasOwnDollars(o, variables) })
		}
		note("is a hook", func(o *manifest.Object) bool {
			return hooks.removes(o, flux) || len(eventsOf(o)) > 0 && runsToCompletion(o) && !hasPolicy(o, kube.FluxForceKey)
		})
		note("must not be pruned", func(o *manifest.Object) bool {
			return isKept(o) && !hasPolicy(o, kube.FluxPruneKey) && !hasSyncOption(o, "Prune")
		})
		note("is too large for client-side apply", func(o *manifest.Object) bool {
			_, over := large.Load(o)
			return over && !hasSyncOption(o, "ServerSideApply")
		})
		if s := scopesOf(p); namespace == "" {
			note("names no namespace", func(o *manifest.Object) bool { return s.lacksNamespace(o) && kube.FromChart(o) })
		}
		return found
	})
	return rule.Rule{
		ID:   "unknown-applier",
		Hint: true,
		// No other kind comes near the limit, and measuring every object would cost more than a hint is worth.
		Each: func(_ *rule.Pass, o *manifest.Object) {
			if kind := kube.KindOf(o); a == "" && (o.IsCRD() || kind == kube.ConfigMapKind || kind == kube.SecretKind) && oversized(o) {
				large.Store(o, true)
			}
		},
		Run: func(p *rule.Pass) {
			if a != "" || p.Unit.Delivery.Repository || len(examples(p)) == 0 {
				return
			}
			p.Report(rule.Finding{
				Severity: rule.Info,
				Message:  "the result depends on what applies these objects; for example, " + strings.Join(examples(p)[:min(2, len(examples(p)))], ", and "),
				Remedy:   "unless Helm installs them, pass --for flux, argocd or kubectl, and --namespace",
			})
		},
	}
}

// hasOwnDollars reports whether an object that is not shielded has $ text besides the user's variables.
func hasOwnDollars(o *manifest.Object, variables []string) bool {
	if o.IsCRD() || !mayShield(o) || o.Annotation(subst.MarkKey) != "" || isFluxObject(o) {
		return false
	}
	return escapeTexts(appendTexts(nil, o.Root()), func(_ text, h subst.Hazard) bool {
		return h.Kind != subst.Variable || !slices.Contains(variables, h.Names[0])
	}).needed()
}
