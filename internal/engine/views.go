package engine

import (
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// enter notes which objects are seen only in part. That is known only once all is
// parsed, so what the Each rules did to those, and to a kustomization's patches,
// is taken back.
func (j *job) enter(views []source.View) error {
	stale := j.records
	j.records, j.partial = map[*manifest.Object]record{}, map[*manifest.Object]string{}
	var again []*manifest.Object
	for _, view := range views {
		for _, o := range view.Objects {
			early, found := stale[o]
			switch {
			case view.Partial != "":
				if j.partial[o] = view.Partial; found {
					again = append(again, o)
				}
			case found:
				j.records[o] = early
				delete(stale, o)
			}
		}
	}
	for o := range stale {
		o.Revert()
	}
	for _, o := range again {
		if err := j.visit(o); err != nil {
			return err
		}
	}
	return nil
}

// unproven returns why the input does not prove a finding or make its changes safe, or "".
func (t *turn) unproven(f rule.Finding, changes []manifest.Change) string {
	for _, c := range changes {
		if t.partial[c.Object] != "" || c.Op == manifest.Create && len(t.partial) > 0 {
			if why := t.memberOf(c.Object).PatchBrokenBy(c); why != "" {
				return why
			}
		}
	}
	if f.Requested {
		return ""
	}
	objects := append([]*manifest.Object{f.At.Object()}, f.Evidence...)
	for _, c := range changes {
		if why := t.partial[c.Object]; why != "" && shiftsItems(c) {
			return why
		}
		objects = append(objects, c.Object)
	}
	for _, o := range objects {
		if why := t.partial[o]; why != "" && f.RestsOn != 0 {
			return why
		}
		if o != nil && t.guarded && t.memberOf(o).Uncertain != "" {
			return t.memberOf(o).Uncertain
		}
	}
	if f.RestsOn&rule.AllPods == 0 || t.index == nil {
		return ""
	}
	for _, o := range objects {
		if o == nil {
			continue
		}
		if why := t.index.UnseenPods(o); why != "" {
			return why
		}
	}
	return ""
}

// shiftsItems reports whether a patch that names a list's item by its index could
// reach another after the change.
func shiftsItems(c manifest.Change) bool {
	if len(c.Path) == 0 || !c.Path[len(c.Path)-1].IsIndex() {
		return false
	}
	if c.Op != manifest.Add {
		return c.Op == manifest.Remove || c.Op == manifest.Move
	}
	list, item := c.Path[:len(c.Path)-1], c.Path[len(c.Path)-1]
	return item.Index < len(c.Object.Root().At(list).Items())
}

// An Acceptance applies a rule's suggestions: all, or those on the target's objects.
type Acceptance struct {
	Rule     string
	Target   *kube.Target
	Optional bool // the target need not match anything
}

func (e Engine) accepts(ruleID string, o *manifest.Object) bool {
	return slices.ContainsFunc(e.Accept, func(a Acceptance) bool {
		return a.Rule == ruleID && (a.Target == nil || o != nil && len(kube.NewIndex([]*manifest.Object{o}).Select(*a.Target)) > 0)
	})
}

// Combine joins the findings of several views or units. One about the config stands
// once and, if it says that nothing matched, only when that is so in all of them.
func Combine(groups ...[]Finding) []Finding {
	type key struct{ rule, field, message string }
	counts := map[key]int{}
	for _, findings := range groups {
		seen := map[key]bool{}
		for _, f := range findings {
			if k := (key{f.Rule, f.Field, f.Message}); f.General() && !seen[k] {
				counts[k], seen[k] = counts[k]+1, true
			}
		}
	}
	var general, rest []Finding
	for _, findings := range groups {
		for _, f := range findings {
			k := key{f.Rule, f.Field, f.Message}
			switch {
			case !f.General():
				rest = append(rest, f)
			case counts[k] == len(groups) || counts[k] > 0 && !f.unmatched:
				general, counts[k] = append(general, f), 0
			}
		}
	}
	return append(general, rest...)
}
