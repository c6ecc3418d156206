package inflation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

const argoHookKey = "argocd.argoproj.io/hook"

// syncPhases are those of Argo CD's sync, in order.
var syncPhases = []string{"PreSync", "Sync", "PostSync"}

// A turn is when a sync first creates an object. It waits for each turn's objects to be healthy before the next.
type turn struct{ phase, wave int }

// turnOf reports false for a hook that no sync creates. Argo CD's own annotations win over Helm's.
func turnOf(o *manifest.Object) (turn, bool) {
	phases := commaList(o.Annotation(argoHookKey))
	if len(phases) == 0 {
		for _, event := range commaList(o.Annotation(hookKey)) {
			when, step, _ := strings.Cut(event, "-")
			if event == "crd-install" {
				phases = append(phases, "Sync")
			} else if step == install || step == upgrade {
				phases = append(phases, map[string]string{"pre": "PreSync", "post": "PostSync"}[when])
			}
		}
	}
	if o.Annotation(argoHookKey)+o.Annotation(hookKey) == "" {
		phases = []string{"Sync"}
	}
	t := turn{phase: slices.IndexFunc(syncPhases, func(phase string) bool { return slices.Contains(phases, phase) })}
	t.wave, _ = strconv.Atoi(cmp.Or(o.Annotation("argocd.argoproj.io/sync-wave"), o.Annotation(weightKey))) // or it is 0
	return t, t.phase >= 0
}

func (t turn) before(other turn) bool {
	return cmp.Or(cmp.Compare(t.phase, other.phase), cmp.Compare(t.wave, other.wave)) < 0
}

func (t turn) isPreSync() bool { return t.phase == 0 }
