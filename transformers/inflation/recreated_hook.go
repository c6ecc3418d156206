package inflation

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Argo CD has no delete policy for "never", and reads neither Prune=false nor resource-policy on a hook.
// So the object must stop being one.
func recreatedHook(a applier, hooks Hooks) rule.Rule {
	return rule.Rule{
		ID: "recreated-hook",
		Run: func(p *rule.Pass) {
			if a != argoCD {
				return
			}
			var early *earlyHooks
			for _, o := range p.All() {
				stake := stakeOf(o)
				if _, synced := turnOf(o); stake == "" || !synced || !kube.IsHook(o) || o.Annotation(hookKey) == "crd-install" || !isRecreated(o) || hooks.removes(o, a) {
					continue
				}
				if early == nil {
					early = findEarlyHooks(p)
				}
				f := rule.Finding{
					Severity: rule.Warning, At: annotation(o, hookKey), Remedy: "make it an ordinary object that is never deleted",
					Message: "Argo CD deletes and recreates this hook at every sync, which deletes " + stake,
				}
				switch user := early.users[o]; {
				case o.Annotation(argoHookKey) != "":
					f.At = annotation(o, argoHookKey)
				case user != nil:
					f.Remedy += ", and run " + user.String() + ", which needs it, as a Sync hook"
				default:
					f.Fix = asOrdinary(o)
					// Helm recreates it for an upgrade too, so it may be meant to start empty. And a script may use any kind or namespace.
					f.Suggestion = !o.IsCRD() && !isKept(o) && strings.Contains(o.Annotation(hookKey), upgrade) || early.runPods && !strings.HasPrefix(o.Kind, "PersistentVolume")
				}
				p.Report(f)
			}
		},
	}
}

// stakeOf says what is lost with an object, or returns "".
func stakeOf(o *manifest.Object) string {
	switch kind := kube.KindOf(o); {
	case o.IsCRD():
		return "every object of its kind"
	case kind == kube.NamespaceKind:
		return "everything in it"
	case kind == kube.Kind{Name: "PersistentVolumeClaim"}, kind == kube.Kind{Name: "PersistentVolume"}:
		return "its data"
	}
	return ""
}

// isRecreated is false for a hook that is meant to go once it has served, and for one that only a failure deletes.
func isRecreated(o *manifest.Object) bool {
	policies := commaList(strings.ToLower(strings.ReplaceAll(o.Annotation(deletePolicyKey)+","+o.Annotation("argocd.argoproj.io/hook-delete-policy"), "-", "")))
	return !slices.Contains(policies, "hooksucceeded") && (slices.Contains(policies, "beforehookcreation") || !slices.Contains(policies, "hookfailed"))
}

// asOrdinary keeps what Helm promises of a hook: no upgrade and no uninstall deletes it. The weight
// would become a sync wave, and a claim in a wave before its pod may never be bound.
func asOrdinary(o *manifest.Object) []manifest.Edit {
	options := kube.SyncOptions(o)
	for _, name := range []string{"Prune", "Delete"} {
		if !hasSyncOption(o, name) {
			options = append(options, name+"=false")
		}
	}
	return []manifest.Edit{
		annotation(o, kube.ArgoOptionsKey).Set(strings.Join(options, ",")),
		annotation(o, hookKey).Delete(), annotation(o, weightKey).Delete(), annotation(o, deletePolicyKey).Delete(),
	}
}

// earlyHooks sums up the PreSync hooks, which come before every ordinary object.
type earlyHooks struct {
	users   map[*manifest.Object]*manifest.Object // by what they need
	runPods bool
}

func findEarlyHooks(p *rule.Pass) *earlyHooks {
	e, crds := &earlyHooks{users: map[*manifest.Object]*manifest.Object{}}, map[kube.Kind]*manifest.Object{}
	for _, o := range p.All() {
		if o.IsCRD() {
			crds[kube.DefinedKind(o)] = o
		}
	}
	for _, o := range p.All() {
		if t, synced := turnOf(o); !synced || !t.isPreSync() || o.IsCRD() {
			continue
		}
		e.users[crds[kube.KindOf(o)]] = o
		e.users[p.Find(kube.NamespaceKind, "", o.Namespace)] = o
		e.users[p.Find(kube.Kind{Name: "PersistentVolume"}, "", o.Get("spec", "volumeName").Str())] = o
		if w, ok := kube.AsWorkload(o); ok {
			e.runPods = true
			for _, r := range podReferences(p, w) {
				e.users[r.to] = o
			}
		}
	}
	return e
}
