package repo

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// settle inspects the units until each place has only repairs that hold in all
// the units that it serves. Every round but the last holds back at least one more.
func (r *repository) settle() {
	for units := r.units; len(units) > 0; {
		variants := r.inspectAll(units)
		for _, v := range variants {
			v.place.serves = append(v.place.serves, v)
		}
		units = nil
		for _, p := range r.places {
			r.reconcile(p)
		}
		for _, p := range r.places {
			for _, u := range p.serves {
				if u.rerun && u.err == nil && u.place == p {
					units = append(units, u)
				}
			}
		}
	}
}

// inspectAll works on units in parallel, and returns the variants that it made of them.
func (r *repository) inspectAll(units []*unit) []*unit {
	var (
		wg       sync.WaitGroup
		done     atomic.Int32
		cores    = make(chan struct{}, runtime.GOMAXPROCS(0)) // Helm's client has its own bound
		variants = make([][]*unit, len(units))
	)
	inspect := func(u *unit) {
		cores <- struct{}{}
		defer func() { <-cores }()
		if u.err == nil {
			u.err = r.inspect(u)
		}
	}
	for i, u := range units {
		wg.Go(func() {
			if u.err == nil && u.release != nil && u.release.helm.Chart == nil {
				u.text, u.err = r.inflate(u.release)
			}
			inspect(u)
			if variants[i] = r.vary(u); u.rerun {
				inspect(u)
			}
			for _, v := range variants[i] {
				inspect(v)
			}
			r.progress(fmt.Sprintf("inspected %d of %d: %s", done.Add(1), len(units), u.name))
		})
	}
	wg.Wait()
	return slices.DeleteFunc(slices.Concat(variants...), func(v *unit) bool { return v.err != nil })
}

// vary renders a release again wherever the cluster's render may differ from ours.
// That costs a run of Helm each, so it is done only for patches that are to be written.
func (r *repository) vary(u *unit) (variants []*unit) {
	rel := u.release
	if rel == nil || u.err != nil || u.varied || !slices.ContainsFunc(u.repairs, func(a repair) bool { return !u.place.has(a) }) {
		return nil
	}
	u.varied = true
	add := func(text []byte, how string) {
		variants = append(variants, &unit{name: u.name, build: u.build, release: rel, text: text, place: u.place, variant: how, varied: true})
	}
	if u.mayRestOnRandom() {
		if text, err := r.render(rel, rel.values.Values); err == nil && !bytes.Equal(text, u.text) {
			add(text, "it rests on a value that the chart makes anew in each render")
			u.renders = [2][]byte{u.text, text}
		}
	}
	if values, changed := rel.values.unknownsOff(); changed {
		if text, err := r.render(rel, values); err == nil { // else the variable cannot be empty
			add(text, "it rests on a variable whose value is not in the repository")
		}
	}
	if slices.ContainsFunc(u.export.Patches(), func(p export.Patch) bool { return mentionsAny(p.Text, rel.values.variables) }) {
		if text, err := r.render(rel, rel.values.changedVariables()); err == nil {
			u.renders = [2][]byte{u.text, text}
		}
	}
	if u.rerun = u.renders[0] != nil; u.rerun {
		for _, v := range variants { // their patches must leave out the same guards
			if v.renders = [2][]byte{v.text, u.renders[1]}; bytes.Equal(v.text, u.renders[1]) {
				v.renders[1] = u.text
			}
		}
	}
	return variants
}

// mayRestOnRandom reports whether a repair has read an object whose template calls a
// random function. A checksum reads all of a workload's config.
func (u *unit) mayRestOnRandom() bool {
	var templates []string
	for _, f := range u.result.Findings {
		for _, c := range f.Changes {
			templates = append(templates, c.Object.Template())
		}
	}
	if slices.ContainsFunc(u.export.Patches(), func(p export.Patch) bool { return strings.Contains(p.Text, "checksum") }) {
		templates = append(templates, "")
	}
	return len(templates) > 0 && u.release.helm.Chart.MayVary()
}

// reconcile holds back the repairs that do not hold in every unit that the place serves.
func (r *repository) reconcile(p *place) {
	type conflict struct {
		unit, other *unit
		object      *manifest.Object
	}
	var conflicts []conflict
	unknown := p.uninspected()
	for _, u := range p.serves {
		for _, a := range u.repairs {
			switch {
			case u.place != p || u.err != nil:
			case unknown != nil && !p.has(a):
				u.hold(a.object, fmt.Sprintf("%s also serves %s, which was not inspected, so a patch there might not hold", r.relative(p.file), unknown.name))
			case unknown == nil:
				if i := slices.IndexFunc(p.serves, func(other *unit) bool { return !p.holdsIn(a, u, other) }); i >= 0 {
					conflicts = append(conflicts, conflict{u, p.serves[i], a.object})
				}
			}
		}
	}
	reason := func(c conflict) string {
		if c.other.variant != "" && c.other.release == c.unit.release {
			return c.other.variant
		}
		return fmt.Sprintf("%s also serves %s, where the same patch does not hold", r.relative(p.file), c.other.name)
	}
	narrowed := false
	for _, c := range conflicts {
		narrowed = c.unit.holdUnshared(c.object, c.other, reason(c)) || narrowed
	}
	for _, c := range conflicts {
		if !narrowed {
			c.unit.hold(c.object, reason(c))
		}
	}
}

// holdsIn reports whether a repair of u is right for another unit too: that one
// makes the same, or has nothing that the patches would select.
func (p *place) holdsIn(a repair, u, other *unit) bool {
	sameRelease := u.release != nil && u.release == other.release
	switch {
	case u == other, u.variant != "" && !sameRelease, other.variant != "" && !sameRelease:
		return true
	case slices.ContainsFunc(other.repairs, a.equal):
		return true
	case p.form == export.Component: // it fails a build in which a patch finds no object
		return false
	case sameRelease && other.variant != "": // the object may not be there at all, or be named anew each time
		return false
	}
	selector := *a.patches[0].Target
	selector.Namespace = "" // a post-renderer sees objects before they get theirs
	target, err := kube.NewTarget(selector)
	return err == nil && !slices.ContainsFunc(other.objects(), target.Matches)
}
