package upgrade

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// A state is an object before or after the upgrade.
type state struct {
	*manifest.Object // as the cluster gets it

	own     *manifest.Object // as its unit has it, before substitution: the one to report and edit
	unit    *source.Unit
	applier source.Applier // empty if nobody has said
}

// editable returns the unit's own value at the place of v.
func (s state) editable(v manifest.Value) manifest.Value { return s.own.Root().At(v.Path()) }

// A change is an object that both states have.
type change struct{ before, after state }

// A history pairs a cluster's objects with their previous states. It outlasts a pass, since a
// directory has many views, and each must know what all the others hold.
type history struct {
	applier source.Applier // of the config

	refs    map[*manifest.Object]manifest.Ref // the names by which the current objects were paired
	before  map[*manifest.Object]state
	present map[compare.Identity]bool
	all     []state // the previous objects
	gone    []state // those that no unit has now
	added   []state

	goneIDs     map[compare.Identity]bool
	credentials *strings.Replacer // drops those of the previous Secrets; nil until it is needed
}

// update pairs the objects, again if a repair has added or renamed one. It reports whether there is a previous state.
func (h *history) update(p *rule.Pass) bool {
	if len(p.Previous) == 0 {
		return false
	}
	if h.refs != nil && !slices.ContainsFunc(p.All(), func(o *manifest.Object) bool { return h.refs[o] != o.Ref }) {
		return true
	}
	if h.refs == nil {
		h.all = h.statesOf(slices.DeleteFunc(slices.Clone(p.Previous), func(u *source.Unit) bool { return u.Fault != nil }))
	}
	current := h.statesOf(p.Units)
	h.refs, h.before, h.present = map[*manifest.Object]manifest.Ref{}, map[*manifest.Object]state{}, map[compare.Identity]bool{}
	h.gone, h.added, h.goneIDs = nil, nil, map[compare.Identity]bool{}
	states := map[*manifest.Object]state{}
	objectsOf := func(all []state) (objects []*manifest.Object) {
		for _, s := range all {
			objects, states[s.Object] = append(objects, s.Object), s
		}
		return objects
	}
	place := func(o *manifest.Object) string { // which tells apart the environments in a directory
		name := filepath.ToSlash(states[o].own.File().Name)
		dir, file := path.Split(name[strings.LastIndexByte(name, ':')+1:]) // without a revision
		return states[o].unit.ID.String() + "/" + path.Base(dir) + "/" + file
	}
	for _, s := range current {
		h.refs[s.own], h.present[compare.IdentityOf(s.Object)] = s.own.Ref, true
	}
	for _, pair := range compare.Objects(objectsOf(h.all), objectsOf(current), place) {
		switch before, after := states[pair.Before], states[pair.After]; {
		case pair.Before == nil:
			h.added = append(h.added, after)
		case pair.After != nil:
			h.before[after.own], h.present[compare.IdentityOf(pair.Before)] = before, true
		case !h.present[compare.IdentityOf(pair.Before)]: // or two units had it, and one still does
			h.gone, h.goneIDs[compare.IdentityOf(pair.Before)] = append(h.gone, before), true
		}
	}
	return true
}

func (h *history) statesOf(units []*source.Unit) []state {
	var states []state
	for _, u := range units {
		for _, o := range u.Objects() {
			if !o.Removed() && !kube.IsLocalConfig(o) {
				states = append(states, h.stateOf(o, u))
			}
		}
	}
	return states
}

func (h *history) stateOf(o *manifest.Object, u *source.Unit) state {
	s := state{Object: o, own: o, unit: u, applier: cmp.Or(u.Delivery.Applier, h.applier)}
	if u.Delivery.PostBuild != nil && !o.IsCRD() && o.Root().Unknown() {
		substituted, _ := u.Delivery.PostBuild.Substitute(o) // an error is the unit's own fault
		s.Object = substituted.Object
	}
	return s
}

// changeOf returns both states of one of the pass's objects, if the upgrade may change it.
func (h *history) changeOf(p *rule.Pass, o *manifest.Object) (change, bool) {
	before, found := h.before[o]
	if !found || before.own == o || o.Name == "" {
		return change{}, false
	}
	return change{before, h.stateOf(o, p.UnitOf(o))}, true
}

func (h *history) isGone(kind kube.Kind, namespace, name string) bool {
	return h.goneIDs[compare.Identity{Kind: kind, Namespace: namespace, Name: name}]
}
