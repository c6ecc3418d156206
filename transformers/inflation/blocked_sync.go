package inflation

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Which of the two should move depends on what the pod does, so there is no fix.
func blockedSync(a applier) rule.Rule {
	return rule.Rule{
		ID: "blocked-sync",
		Run: func(p *rule.Pass) {
			if a != argoCD {
				return
			}
			for _, w := range p.Workloads() {
				own, synced := turnOf(w.Object)
				if !synced || w.Kind == "CronJob" || w.Get("spec", "replicas").Equal(0) || w.Get("spec", "suspend").IsTrue() {
					continue
				}
				told := map[*manifest.Object]bool{}
				for _, r := range podReferences(p, w) {
					needed, created := turnOf(r.to)
					if !created || !own.before(needed) || told[r.to] || r.at.Get("optional").IsTrue() || kube.KindOf(r.to) == serviceAccountKind && r.to.Name == "default" {
						continue
					}
					told[r.to] = true
					f := rule.Finding{Severity: rule.Warning, At: r.at, Remedy: fmt.Sprintf("give that object a sync wave of %d or less", own.wave)}
					when := fmt.Sprint("wave ", needed.wave)
					if own.phase < needed.phase {
						when, f.Remedy = "the "+syncPhases[needed.phase]+" phase", "make that object a PreSync hook too, or run this one in a later phase"
					}
					if !own.isPreSync() && own.phase < needed.phase {
						f.Remedy = "make that object an ordinary one, and no hook"
					}
					f.Message = fmt.Sprintf("a first sync hangs: Argo CD waits for this %s, whose pod needs %s, which comes only in %s", w.Kind, r.to, when)
					p.Report(f)
				}
			}
		},
	}
}
