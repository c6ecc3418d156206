package place

import (
	"context"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

var differs = map[render.Variation]string{
	render.Again:   "it depends on a randomly generated value",
	render.Upgrade: "a new patch upgrades the release, and the upgrade renders this object differently",
	render.Found:   "this object depends on what the chart looks up in the cluster",
}

// vary tries the patches that are about to be written into releases on the other renders that
// they will meet. That costs runs of Helm, so a place that is up to date is spared.
func (p *Placer) vary(ctx context.Context, cluster []*source.Unit, judge run.Judge) error {
	var releases []*unit
	for _, member := range cluster {
		if u := p.unitOf[member]; u.Release != nil && len(u.list) > 0 && !u.varied && u.place.keeps == nil && !u.place.isCurrent() {
			u.varied, releases = true, append(releases, u)
		}
	}
	others := map[*unit][]render.Other{}
	for i, all := range render.Vary(renderedOf(releases)) {
		u := releases[i]
		u.warn(ctx)
		for _, other := range all {
			if other.Err != nil && other.Variation == render.Upgrade {
				u.holdFixes(source.Hold{Reason: "a new patch upgrades the release, and its chart fails on an upgrade"}, func(f engine.Finding, _ string) bool { return u.place.isNew(u, f) })
			} else if other.Err == nil {
				// A patch must test nothing that differs.
				u.Delivery.Others, u.exported, u.dirty = append(u.Delivery.Others, other.Text), "?", true
				others[u] = append(others[u], other)
			}
		}
	}
	for _, v := range []render.Variation{render.Variables, render.Again, render.Upgrade, render.Found} {
		if err := p.tryOn(v, cluster, others, judge); err != nil {
			return err
		}
	}
	return nil
}

func renderedOf(units []*unit) (rendered []*render.Unit) {
	for _, u := range units {
		rendered = append(rendered, u.Unit)
	}
	return rendered
}

// warn makes suggestions of the new fixes of a release that an upgrade could harm.
func (u *unit) warn(ctx context.Context) {
	isNew := func(f engine.Finding, _ string) bool { return !f.Lasting && u.place.isNew(u, f) }
	if u.Release.KeepsOlderChart(ctx) {
		u.holdFixes(source.Hold{Suggestion: true, Reason: "the chart has changed since its version did, so Flux keeps an older copy; raise its version"}, isNew)
	}
	if secret := u.Release.RotatedSecret(); secret != "" {
		u.holdFixes(source.Hold{Suggestion: true, Reason: "a new patch would upgrade the release and regenerate " + secret}, isNew)
	}
}

// tryOn has the cluster judged with one variation of its releases, and holds back the fixes that are not the same there.
func (p *Placer) tryOn(v render.Variation, cluster []*source.Unit, others map[*unit][]render.Other, judge run.Judge) error {
	varied, tried := slices.Clone(cluster), false
	for i, member := range cluster {
		u := p.unitOf[member]
		at := slices.IndexFunc(others[u], func(other render.Other) bool { return other.Variation == v })
		if at < 0 {
			continue
		}
		varying := compare.Renders([2][]byte{u.Files[0].Original(), others[u][at].Text})
		if v == render.Variables {
			u.holdFixes(source.Hold{Reason: "the value comes from a variable; correct that, with quotes inside its value if it is to be a string"}, func(f engine.Finding, _ string) bool {
				return slices.ContainsFunc(f.Changes, func(c manifest.Change) bool {
					return u.isChangedBy(c) && c.Op == manifest.Replace && varying.Has(refOf(c.Object), c.Path) && !compare.IsChecksum(c.Path)
				})
			})
			continue
		}
		var err error
		if varied[i], err = member.WithText(others[u][at].Text); err != nil {
			return err
		}
		varied[i].Hold, tried = nil, true
	}
	if !tried {
		return nil
	}
	results, err := judge(varied)
	for i, result := range results {
		if u := p.unitOf[cluster[i]]; varied[i] != cluster[i] {
			shared := map[string]bool{}
			for _, f := range slices.Concat(result.Findings, result.Foreign) {
				shared[fixKey(f.Rule, f.Changes)] = f.Repaired()
			}
			u.holdFixes(source.Hold{Reason: differs[v]}, func(f engine.Finding, key string) bool { return !shared[key] && !f.Lasting })
			if failure := newError(u.result, result); failure != "" && v == render.Upgrade {
				u.holdFixes(source.Hold{Reason: "a new patch upgrades the release, and only an upgrade has " + failure}, func(f engine.Finding, _ string) bool {
					return !f.Lasting && u.place.isNew(u, f)
				})
			}
		}
	}
	return err
}

// newError names an error that only the second of two runs has, or returns "".
func newError(before, after *engine.Result) string {
	name := func(f engine.Finding) string {
		return fmt.Sprintf("the error %s in %s %s", f.Rule, f.Resource.Kind, f.Resource.Name)
	}
	known := map[string]bool{}
	for _, f := range before.Findings {
		known[name(f)] = true
	}
	for _, f := range after.Findings {
		if f.Severity == rule.Error && !known[name(f)] {
			return name(f)
		}
	}
	return ""
}
