package repo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// holds are the fixes of a unit that cannot be written, each with the reason.
// They outlast a run of the rules, so they point at none of its objects.
type holds struct {
	fixes   map[string]string // by fixKey
	objects map[manifest.Ref]string
	all     string
}

// explain serves as source.Unit.Hold.
func (h *holds) explain(ruleID string, changes []manifest.Change) source.Hold {
	return source.Hold{Reason: h.reason(ruleID, changes)}
}

func (h *holds) reason(ruleID string, changes []manifest.Change) string {
	for _, c := range changes {
		if reason := h.objects[identity(c.Object)]; reason != "" {
			return reason
		}
	}
	if len(h.fixes) == 0 {
		return h.all
	}
	return cmp.Or(h.fixes[fixKey(ruleID, changes)], h.all)
}

func identity(o *manifest.Object) manifest.Ref {
	if o.IsNew() {
		return o.Ref
	}
	return o.OriginalRef()
}

// fixKey is the same for the same fix in two runs, or in two environments.
func fixKey(ruleID string, changes []manifest.Change) string {
	var b strings.Builder
	b.WriteString(ruleID)
	for _, c := range changes {
		if ref := identity(c.Object); c.Op != manifest.Require {
			value, _ := c.New.MarshalJSON()
			fmt.Fprintf(&b, "\n%s %s %d %s %s", ref.Kind, ref.Name, c.Op, c.Path, value)
		}
	}
	return b.String()
}

// hold keeps back every fix that touches an object. If that has been tried, or
// there is no one object to blame, it keeps back all, so that the runs end.
func (u *unit) hold(o *manifest.Object, reason string) {
	switch {
	case o == nil, u.holds.objects[identity(o)] != "" && !u.rerun:
		u.holds.all = cmp.Or(u.holds.all, reason)
	case u.holds.objects == nil:
		u.holds.objects = map[manifest.Ref]string{identity(o): reason}
	default:
		u.holds.objects[identity(o)] = cmp.Or(u.holds.objects[identity(o)], reason)
	}
	u.rerun = true
}

// holdUnshared keeps back the fixes of an object that another unit does not make,
// so that those which both make can still be written. It reports whether there were any.
func (u *unit) holdUnshared(o *manifest.Object, other *unit, reason string) (held bool) {
	shared := map[string]bool{}
	if other.result != nil {
		for _, f := range other.result.Findings {
			shared[fixKey(f.Rule, f.Changes)] = f.Repaired()
		}
	}
	for _, f := range u.result.Findings {
		key := fixKey(f.Rule, f.Changes)
		if !touches(f, o) || shared[key] || u.holds.fixes[key] != "" && !u.rerun {
			continue
		}
		if u.holds.fixes == nil {
			u.holds.fixes = map[string]string{}
		}
		u.holds.fixes[key], u.rerun, held = reason, true, true
	}
	return held
}

func touches(f engine.Finding, o *manifest.Object) bool {
	return f.Repaired() && slices.ContainsFunc(f.Changes, func(c manifest.Change) bool { return c.Object == o })
}
