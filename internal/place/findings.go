package place

import (
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers/verdict"
)

// Finish works out the changes. It drops the findings whose repair is in place, and adds one for each place that is out of date.
func (p *Placer) Finish() error {
	pending := map[*manifest.File]map[manifest.Ref]bool{}
	for _, u := range p.units {
		refs := map[manifest.Ref]bool{}
		for _, a := range u.list {
			refs[a.ref] = !a.evidence && !u.placeOf(a).has(a)
		}
		for _, f := range u.Files {
			pending[f] = refs
		}
	}
	for _, f := range p.plain {
		for _, u := range f.serves {
			if f.wanted != nil {
				pending[u.FileAt(f.path)] = u.changedIn(f.path)
			}
		}
		if f.wanted != nil {
			p.changes = append(p.changes, p.edit(f))
		}
	}
	for _, u := range p.units {
		u.result.Findings = slices.DeleteFunc(u.result.Findings, func(f engine.Finding) bool {
			return f.Repaired() && !slices.ContainsFunc(f.Changes, func(c manifest.Change) bool {
				return c.Op != manifest.Require && pending[c.Object.File()][refOf(c.Object)]
			})
		})
		if u.Release != nil {
			p.addCaveats(u)
		}
	}
	var outdated []*place
	for _, pl := range p.places {
		stale, reports := pl.isStale(), !p.requests.withdraws(verdict.StalePatch) && len(pl.serves) > 0
		if stale && reports && (pl.keeps == nil || pl.keeps.remedy != "") {
			result := pl.serves[0].result
			result.Findings = append(result.Findings, p.staleFinding(pl))
		}
		if pl.keeps == nil && (pl.lacksRepairs() || stale && reports) {
			outdated = append(outdated, pl)
		}
	}
	return p.change(outdated)
}

func (pl *place) isCurrent() bool { return !pl.lacksRepairs() && !pl.isStale() }

func (pl *place) lacksRepairs() bool {
	return slices.ContainsFunc(pl.wanted, func(a *repair) bool { return !a.evidence && !pl.has(a) })
}

// isStale reports whether the place holds something that must change or go.
func (pl *place) isStale() bool {
	created := 0
	for _, a := range pl.wanted {
		if a.patches == nil && pl.has(a) {
			created++
		} else if stored := pl.stored[a.key().target]; a.patches != nil && stored != nil && (!pl.has(a) || outdates(stored, a.patches)) {
			return true
		}
	}
	if pl.form == export.Component && len(pl.wanted)+len(pl.lasting) == 0 {
		return mark.IsComponent(pl.dir)
	}
	return len(pl.dropped()) > 0 || created < len(pl.objects) || pl.document != nil && !pl.isLast()
}

func (p *Placer) failsByPatches(u *unit) bool {
	return p.Broken != nil && u.Status() == source.Rendered && p.Broken()[u.ID]
}

func (p *Placer) staleFinding(pl *place) engine.Finding {
	f := engine.Finding{
		Rule: verdict.StalePatch, Severity: rule.Error, Outcome: engine.Repaired,
		Message: "the patches that chartmend wrote here are out of date", Remedy: "regenerate them",
	}
	switch failing := slices.IndexFunc(pl.serves, p.failsByPatches); {
	case pl.keeps != nil:
		f.Severity, f.Outcome = rule.Warning, engine.Reported
		f.Message, f.Remedy = "chartmend cannot update its patches here, since "+pl.keeps.reason, pl.keeps.remedy
		if failing >= 0 {
			f.Severity, f.Message = rule.Error, fmt.Sprintf("the patches here make %s fail, and cannot be updated, since %s", pl.serves[failing].ID.Ref, pl.keeps.reason)
		}
	case failing >= 0:
		f.Message = fmt.Sprintf("the patches that chartmend wrote here are out of date, and make %s fail", pl.serves[failing].ID.Ref)
		if len(pl.wanted) == 0 {
			f.Remedy = "remove them"
		}
	case len(pl.wanted) == 0:
		f.Message, f.Remedy = "the patches that chartmend wrote here are not needed any more", "remove them"
	}
	if pl.form == export.Component {
		f.Resource = manifest.Ref{APIVersion: types.ComponentVersion, Kind: types.ComponentKind, Name: p.repo.Relative(pl.dir)}
		f.File, f.Line = p.repo.Shown(filepath.Join(pl.dir, mark.ComponentFile)), 1
	} else {
		f.Resource, f.Field = pl.document.Ref, "spec."+listKey(pl.form)
		f.File, f.Line = p.repo.Shown(pl.file), ourPatches(pl.document, pl.form)[0].Line()
	}
	return f
}
