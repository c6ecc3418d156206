package place

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A keep is why a place stays as it is. A patch goes only when its unit was
// rendered and does not need it, or when the user withdraws the request.
type keep struct {
	reason string
	remedy string // empty if another finding says what to do
}

const belowRoot = "this run is below the repository's root, and other files may use this one"

// unknown returns a keep if nobody can say what is right for some unit that a place serves.
func (p *Placer) unknown(pl *place) *keep {
	if p.repo.Incomplete != "" {
		return &keep{reason: p.repo.Incomplete}
	}
	for _, u := range pl.serves {
		if u.Stray && p.lost != nil {
			return &keep{reason: fmt.Sprintf("%s may be meant to apply it, and could not be built", p.lost.ID)}
		}
		if len(u.Files) == 0 || u.Uncertain != "" && len(pl.serves) > 1 {
			return &keep{reason: fmt.Sprintf("%s also serves %s, which was not inspected", p.repo.Relative(pl.file), u.ID)}
		}
	}
	return nil
}

// needed returns a keep if the place would lose a repair that may still be needed.
func (p *Placer) needed(pl *place) *keep {
	if pl.isBootstrap() && len(pl.stored) > 0 {
		return &keep{"flux bootstrap generates this file", "run flux bootstrap again, which removes the patches"}
	}
	wanted := map[types.Selector][]string{}
	for _, a := range pl.wanted {
		for _, e := range a.patches {
			wanted[e.Target] = append(wanted[e.Target], e.Rules...)
		}
	}
	var found *keep
	for target, stored := range pl.stored {
		for _, e := range stored {
			for _, rule := range e.Rules {
				if slices.Contains(wanted[target], rule) || p.requests.withdraws(rule) {
					continue
				}
				if k := p.mayNeed(pl, e, rule); k != nil && (found == nil || k.reason < found.reason) {
					found = k
				}
			}
		}
	}
	return found
}

func (p *Placer) mayNeed(pl *place, e export.Entry, rule string) *keep {
	if p.repo.Below {
		return &keep{belowRoot, "run chartmend at the root"}
	}
	if k := p.requests.forgotten(e, rule); k != nil {
		return k
	}
	if !p.repo.Applied && p.requests.needsApplier(rule) {
		return &keep{"its " + rule + " patch serves an applier that this folder does not show", "run chartmend at the repository's root, or remove the patch with --disable " + rule}
	}
	for _, u := range pl.serves {
		if u.Uncertain != "" {
			return &keep{reason: u.Uncertain}
		}
		if u.Release == nil || u.Revealed == nil || isRequest(rule) || !slices.ContainsFunc(u.selected(e.Target), func(o *manifest.Object) bool { return o.Root().Unknown() }) {
			continue
		}
		if _, err := u.Release.Patched([]types.Patch{e.Patch()}, u.later); err == nil {
			return &keep{"its " + rule + " patch still applies, to an object with values that chartmend does not look at", "if it is not needed, remove it with --disable " + rule}
		}
	}
	return nil
}
