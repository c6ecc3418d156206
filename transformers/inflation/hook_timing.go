package inflation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// No applier knows an install from an upgrade, and only Argo CD orders hooks.
func hookTiming(a applier, hooks Hooks) rule.Rule {
	return rule.Rule{
		ID: "hook-timing",
		Run: func(p *rule.Pass) {
			if a == "" {
				return
			}
			for _, o := range p.All() {
				named := eventsOf(o)
				if len(named) == 0 || hooks.removes(o, a) || a == argoCD && o.Annotation(argoHookKey) != "" {
					continue
				}
				if !writtenForArgoCD(p, o) {
					warnOfStep(p, a, o, named)
				}
				if runsToCompletion(o) && a != argoCD {
					warnOfOrder(p, a, o, named)
				}
				if ttl := o.Get("spec", "ttlSecondsAfterFinished"); a == flux && runsToCompletion(o) && ttl.Exists() {
					p.Report(precaution(p, rule.Finding{
						Severity: rule.Warning, At: ttl,
						Message: "Kubernetes deletes this Job once it has finished, and Flux then creates and runs it again",
						Remedy:  "remove ttlSecondsAfterFinished", Fix: []manifest.Edit{ttl.Delete()},
					}))
				}
			}
		},
	}
}

// writtenForArgoCD reports whether a hook is in a directory that Argo CD applies, with no sign of a chart behind it.
func writtenForArgoCD(p *rule.Pass, o *manifest.Object) bool {
	return p.Unit.Delivery.Applier == source.ArgoCD && p.Unit.Destination == source.Files &&
		o.Template() == "" && o.Label("helm.sh/chart") == "" && o.Label("app.kubernetes.io/managed-by") != "Helm"
}

// warnOfStep reports a hook that is for an install only, or for an upgrade only.
// Accounts and roles are passed over, since they only serve another hook.
func warnOfStep(p *rule.Pass, a applier, o *manifest.Object, named []string) {
	at := func(step string) bool {
		return slices.ContainsFunc(named, func(event string) bool { return stepOf(event) == step })
	}
	kind := kube.KindOf(o)
	f := rule.Finding{Severity: rule.Warning, At: annotation(o, hookKey)}
	switch {
	case at(install) == at(upgrade):
		return
	case runsToCompletion(o) && at(upgrade):
		f.Message = fmt.Sprintf("Helm runs this hook only at an upgrade, but %s also runs it at the first install", a)
		f.Remedy = "make sure that it can run then, or put upgrade in hooks.drop"
	case runsToCompletion(o):
		f.Message = fmt.Sprintf("Helm runs this hook only at the first install, but %s runs it again at an upgrade", a)
		f.Remedy = "make sure that it can run twice, or put install in hooks.drop once it has run"
	case at(install) && (kind == kube.SecretKind || kind == kube.ConfigMapKind) && (a != flux || !hasPolicy(o, kube.FluxApplyKey)):
		f.Message = fmt.Sprintf("Helm writes this hook only at the first install, but %s overwrites it at an upgrade", a)
		f.Remedy = "set its contents in the chart's values, so that they stay the same"
		if a == flux {
			f = withAnnotation(f, kube.FluxApplyKey, "IfNotPresent")
			f.Suggestion = true
		}
	default:
		return
	}
	p.Report(f)
}

func warnOfOrder(p *rule.Pass, a applier, o *manifest.Object, named []string) {
	f := rule.Finding{At: annotation(o, hookKey), Remedy: "if the order matters, apply it in a step of its own"}
	if a == flux {
		f.Remedy = "if the order matters, give it a Kustomization of its own and use dependsOn"
	}
	named = slices.DeleteFunc(slices.Clone(named), func(event string) bool { return stepOf(event) != install && stepOf(event) != upgrade })
	switch {
	case len(named) == 0:
		return
	case slices.ContainsFunc(named, func(event string) bool { return strings.HasPrefix(event, "pre-") }):
		f.Severity, f.Message = rule.Warning, fmt.Sprintf("Helm lets this hook finish before it applies the other objects, but %s applies them all at once", a)
	default:
		// Unless it is told to wait, Helm too starts such a hook before the app is ready.
		f.Severity, f.Message = rule.Info, fmt.Sprintf("Helm starts this hook after it has applied the other objects, but %s applies them all at once", a)
	}
	p.Report(f)
}
