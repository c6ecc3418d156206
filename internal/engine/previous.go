package engine

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// loadPrevious parses the previous state. A finding about one of its objects goes to the
// unit that had it or, if that is gone, to the first.
func (j *job) loadPrevious(results []*Result) error {
	j.previous = map[*manifest.File]bool{}
	byID := resultsByID(results)
	for _, u := range j.Previous {
		if len(u.Files) == 0 || j.members[u.Files[0]] != nil { // both states may share a unit that has not changed
			continue
		}
		err := manifest.Load(u.Files, func(o *manifest.Object) error {
			if o.IsCRD() {
				return o.Release()
			}
			return j.ctx.Err()
		})
		if err != nil {
			return fmt.Errorf("the previous state: %w", err)
		}
		heir := &member{Result: byID[u.ID]}
		if heir.Result == nil {
			heir.Result = results[0]
		}
		for _, f := range u.Files {
			j.members[f], j.previous[f] = heir, true
		}
	}
	return nil
}

func (j *job) isAboutPrevious(f Finding) bool { return f.Object != nil && j.previous[f.Object.File()] }

// reportUncompared warns of each unit whose upgrade is unknown, unless its present state is unknown too.
func (j *job) reportUncompared(results []*Result) {
	byID := resultsByID(results)
	for _, u := range j.Previous {
		owner := byID[u.ID]
		if u.Fault == nil || owner != nil && owner.Fault != nil {
			continue
		}
		if owner == nil {
			owner = results[0]
		}
		state := map[source.Status]string{source.Broken: "is broken", source.NotInspected: "was not inspected"}[u.Fault.Status]
		f := locate("not-inspected", rule.Finding{
			Severity: rule.Warning,
			Message:  fmt.Sprintf("the previous state %s, so the upgrade was not checked: %s", state, u.Fault.Reason),
			Remedy:   "give --against the state that the cluster has",
		})
		if u.ID.Name != "" {
			f.Resource, f.File, f.Line = u.ID.Ref, owner.Entry.File, owner.Entry.Line
		}
		owner.Findings = append(owner.Findings, f)
	}
}

func resultsByID(results []*Result) map[source.ID]*Result {
	byID := map[source.ID]*Result{}
	for _, r := range results {
		byID[r.ID] = r
	}
	return byID
}
