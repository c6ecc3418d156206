package place

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// holds are the fixes of a unit that cannot be written, each with the reason.
// They outlast a run of the rules, so they point at none of its objects.
type holds struct {
	fixes   map[string]source.Hold // by fixKey
	objects map[manifest.Ref]string
	all     string
}

// explain serves as source.Unit.Hold.
func (u *unit) explain(ruleID string, changes []manifest.Change) source.Hold {
	for _, c := range changes {
		if !u.isChangedBy(c) {
			continue
		}
		reason := u.holds.objects[refOf(c.Object)]
		switch {
		case u.Release != nil && kube.FromCRDs(c.Object.Template()):
			reason = "no patch reaches a chart's crds/ folder"
		case u.Release != nil && kube.IsHook(c.Object):
			reason = cmp.Or(u.Release.HidesHooks, reason)
		case u.ignored != nil:
			reason = cmp.Or(u.ignored(), reason)
		}
		if reason = cmp.Or(reason, u.holds.all); reason != "" {
			return source.Hold{Reason: reason}
		}
	}
	if len(u.holds.fixes) == 0 {
		return source.Hold{}
	}
	return u.holds.fixes[fixKey(ruleID, changes)]
}

// refOf is the same for an object in every run of the rules. It is zero for nil.
func refOf(o *manifest.Object) manifest.Ref {
	switch {
	case o == nil:
		return manifest.Ref{}
	case o.IsNew():
		return o.Ref
	}
	return o.OriginalRef()
}

// fixKey is the same for the same fix in two runs, or in two environments.
func fixKey(ruleID string, changes []manifest.Change) string {
	var b strings.Builder
	b.WriteString(ruleID)
	for _, c := range changes {
		if ref := refOf(c.Object); c.Op != manifest.Require {
			value, _ := c.New.MarshalJSON()
			fmt.Fprintf(&b, "\n%s %s %d %s %s", ref.Kind, ref.Name, c.Op, c.Path, value)
		}
	}
	return b.String()
}

// holdObject keeps back every fix that changes an object. If that has been tried, or
// there is no one object to blame, it keeps back all, so that the runs end.
func (u *unit) holdObject(ref manifest.Ref, reason string) {
	switch {
	case ref == manifest.Ref{}, u.holds.objects[ref] != "" && !u.dirty:
		u.holds.all = cmp.Or(u.holds.all, reason)
	case u.holds.objects == nil:
		u.holds.objects = map[manifest.Ref]string{ref: reason}
	default:
		u.holds.objects[ref] = cmp.Or(u.holds.objects[ref], reason)
	}
	u.dirty = true
}

// holdFixes keeps back the fixes that match, and reports whether any of them was not held before.
func (u *unit) holdFixes(hold source.Hold, matches func(f engine.Finding, key string) bool) (held bool) {
	for _, f := range slices.Concat(u.result.Findings, u.result.Foreign) {
		if !f.Repaired() || !slices.ContainsFunc(f.Changes, u.isChangedBy) {
			continue
		}
		key := fixKey(f.Rule, f.Changes)
		if before, ok := u.holds.fixes[key]; ok && (!before.Suggestion || hold.Suggestion) || !matches(f, key) {
			continue
		}
		if u.holds.fixes == nil {
			u.holds.fixes = map[string]source.Hold{}
		}
		u.holds.fixes[key], u.dirty, held = hold, true, true
	}
	return held
}

// holdUnshared keeps back the fixes of some objects that another run of the rules does not make, so that
// those which both make can still be written. If there are none, it keeps back all fixes of those objects.
func (u *unit) holdUnshared(refs map[manifest.Ref]bool, other *engine.Result, reason string) {
	wasDirty := u.dirty
	if len(refs) == 0 || u.holdFixesNotIn(other, refs, reason) || wasDirty {
		return
	}
	for ref := range refs {
		u.holdObject(ref, reason)
	}
}

func (u *unit) holdFixesNotIn(other *engine.Result, refs map[manifest.Ref]bool, reason string) bool {
	shared := map[string]bool{}
	if other != nil {
		for _, f := range slices.Concat(other.Findings, other.Foreign) {
			shared[fixKey(f.Rule, f.Changes)] = f.Repaired()
		}
	}
	return u.holdFixes(source.Hold{Reason: reason}, func(f engine.Finding, key string) bool { return !shared[key] && touches(f, refs) })
}

func touches(f engine.Finding, refs map[manifest.Ref]bool) bool {
	return slices.ContainsFunc(f.Changes, func(c manifest.Change) bool { return c.Op != manifest.Require && refs[refOf(c.Object)] })
}
