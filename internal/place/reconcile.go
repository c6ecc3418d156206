package place

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// reconcile works out what belongs in a place, and holds back the repairs that do not hold in every unit that it serves.
func (p *Placer) reconcile(pl *place) {
	if slices.ContainsFunc(pl.serves, func(u *unit) bool { return u.dirty }) {
		return
	}
	owners := slices.DeleteFunc(slices.Clone(pl.serves), func(u *unit) bool { return u.place != pl })
	if pl.keeps = p.unknown(pl); pl.keeps == nil {
		p.agree(pl, owners)
		pl.keeps = p.needed(pl)
	}
	for _, u := range owners {
		pending := map[manifest.Ref]bool{}
		for _, a := range u.list {
			if !a.evidence && !u.placeOf(a).has(a) {
				pending[a.ref] = true
			}
		}
		switch {
		case u.dirty || len(pending) == 0:
		case pl.keeps != nil:
			u.holdUnshared(pending, nil, pl.keeps.reason)
		case p.repo.Below:
			u.holdFixes(source.Hold{Reason: belowRoot, Suggestion: true}, func(f engine.Finding, _ string) bool { return touches(f, pending) && pl.isNew(u, f) })
		}
	}
}

// agree chooses, for each object, a unit's patch that is right for all.
func (p *Placer) agree(pl *place, owners []*unit) {
	pl.wanted = nil
	agreed := map[repairKey]bool{}
	type conflict struct{ unit, other *unit }
	var conflicts []conflict
	objects := map[conflict][]*repair{}
	for _, u := range owners {
		for _, a := range u.list {
			if agreed[a.key()] || u.placeOf(a) != pl {
				continue
			}
			i := slices.IndexFunc(pl.serves, func(other *unit) bool { return other != u && !pl.holdsIn(a, other) })
			if agreed[a.key()] = i < 0; i < 0 {
				pl.wanted = append(pl.wanted, a)
			} else if c := (conflict{u, pl.serves[i]}); !a.evidence { // a test that only one needs is left out
				if objects[c] = append(objects[c], a); len(objects[c]) == 1 {
					conflicts = append(conflicts, c)
				}
			}
		}
	}
	for _, c := range conflicts {
		refs := map[manifest.Ref]bool{}
		for _, a := range objects[c] {
			if !agreed[a.key()] {
				refs[a.ref] = true
			}
		}
		c.unit.holdUnshared(refs, c.other.result, fmt.Sprintf("%s also serves %s, where the same patch does not hold", p.repo.Relative(pl.file), c.other.ID))
	}
}

// holdsIn reports whether a repair is right for another unit too: it makes
// that one's repair, or that one has nothing which the patches would select.
func (pl *place) holdsIn(a *repair, other *unit) bool {
	if a.serves(other.byKey[a.key()]) {
		return true
	}
	if pl.form == export.Component { // it fails a build in which a patch finds no object
		return false
	}
	selector := a.target()
	selector.Namespace = "" // a post-renderer sees objects before they get theirs
	return len(other.selected(selector)) == 0
}

func (u *unit) selected(selector types.Selector) []*manifest.Object {
	target, err := kube.NewTarget(selector)
	return slices.DeleteFunc(u.Objects(), func(o *manifest.Object) bool { return err == nil && !target.Matches(o) })
}

// placeOf returns where a repair is written. That is the unit's own place, unless
// it gets the same from the Component of a base.
func (u *unit) placeOf(a *repair) *place {
	innermost := u.place
	for _, base := range u.bases {
		makes := slices.ContainsFunc(base.serves, func(other *unit) bool {
			theirs := other.byKey[a.key()]
			return other.place == base && theirs != nil && theirs.serves(a)
		})
		if makes && len(base.serves) > len(innermost.serves) {
			innermost = base
		}
	}
	return innermost
}

// isNew reports whether a fix has no earlier patch in the place, which holding it back would remove.
func (pl *place) isNew(u *unit, f engine.Finding) bool {
	if len(pl.stored) == 0 {
		return true
	}
	return !slices.ContainsFunc(u.list, func(a *repair) bool {
		return a.patches != nil && touches(f, map[manifest.Ref]bool{a.ref: true}) &&
			slices.ContainsFunc(pl.stored[a.target()], func(e export.Entry) bool { return slices.Contains(e.Rules, f.Rule) })
	})
}

// dropped returns the stored patches for objects that nothing wanted is for.
func (pl *place) dropped() (entries []export.Entry) {
	wanted := map[types.Selector]bool{}
	for _, a := range pl.wanted {
		wanted[a.key().target] = true
	}
	for target, stored := range pl.stored {
		if !wanted[target] {
			entries = append(entries, stored...)
		}
	}
	return entries
}
