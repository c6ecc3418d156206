package place

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/rule"
)

const (
	lostData     = "lost-data"
	suspendFirst = "commit spec.suspend: true alone, and once Flux has applied that, this change without it"
)

// addCaveats says what a release's patches need if they are to have their effect.
func (p *Placer) addCaveats(u *unit) {
	changesHook := func(c manifest.Change) bool { return u.isChangedBy(c) && kube.IsHook(c.Object) }
	for i, f := range u.result.Findings {
		switch {
		case f.Rule == lostData && f.Repaired() && u.Release.ChartComesFirst:
			u.result.Findings[i].Remedy += "; Flux may upgrade the chart before it has this patch, so " + suspendFirst
		case f.Repaired() && u.Release.MayHideHooks && slices.ContainsFunc(f.Changes, changesHook):
			u.result.Findings[i].Remedy += " (a patch on a hook needs helm-controller 1.6 or later, without UseHelm3Defaults)"
		}
	}
	keepsData := func(patch types.Patch) bool {
		return mark.Lasts(patch) && slices.Contains(mark.Read(patch.Patch).Rules, lostData)
	}
	if u.Release.ChartComesFirst && slices.ContainsFunc(u.Release.NewPatches, keepsData) && !p.requests.withdraws(lostData) {
		u.result.Findings = append(u.result.Findings, engine.Finding{
			Rule: lostData, Severity: rule.Error, Outcome: engine.Reported,
			Resource: u.Definition.Ref, Field: "spec.postRenderers", File: u.Entry.File, Line: u.Entry.Line,
			Message: "the chart changes together with the patch that keeps its data, and Flux may upgrade the chart before it applies the patch",
			Remedy:  suspendFirst,
		})
	}
}
