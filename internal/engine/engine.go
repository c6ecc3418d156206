// Package engine runs the rules that it is given over the units of one cluster. It is
// the one place where fixes are applied.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// An Engine is the rules to run, and the user's limits on them.
type Engine struct {
	Rules   []rule.Rule
	Exclude []kube.Target
	Accept  []Acceptance

	// Previous holds the units of the same cluster before the upgrade, as they were applied.
	Previous []*source.Unit

	// RulesOf, if set, returns the same list as Rules, made for one unit. Its PerUnit rules are used.
	RulesOf func(*source.Unit) []rule.Rule
}

// A job is one run of an Engine.
type job struct {
	Engine
	ctx         context.Context //nolint:containedctx // a job lasts for one call
	units       []*source.Unit
	members     map[*manifest.File]*member
	previous    map[*manifest.File]bool // the files that only Previous has
	unseen      func(namespace string) string
	each, whole []int // the positions in Rules of those with Each and those with Run, by phase
	guarded     bool  // some unit holds fixes back or is uncertain

	partial map[*manifest.Object]string // why an object is seen only in part

	findings atomic.Int64 // that are kept

	mu      sync.Mutex
	records map[*manifest.Object]record // of the Each rules, for the objects that have one
}

// A member is a unit's part in a job.
type member struct {
	*Result
	rules []rule.Rule
	index *kube.Index // of its own objects; nil until a PerUnit rule needs it, and after a change
}

func (j *job) memberOf(o *manifest.Object) *member { return j.members[o.File()] }

// Run loads the files of a cluster's units and repairs them in memory. It returns a result for each unit.
func (e Engine) Run(ctx context.Context, units ...*source.Unit) ([]*Result, error) {
	j, results := e.newJob(ctx, units)
	for _, u := range units {
		if err := manifest.Load(u.Files, j.visit); err != nil {
			return nil, err
		}
	}
	if err := j.loadPrevious(results); err != nil {
		return nil, err
	}
	views := source.ViewsOf(units)
	if err := j.enter(views); err != nil {
		return nil, err
	}
	findings := make([][]Finding, len(views))
	for i, view := range views {
		var err error
		if findings[i], err = j.repair(view.Objects); err != nil {
			return nil, err
		}
		if i > 0 { // every view sees the whole previous state
			findings[i] = slices.DeleteFunc(findings[i], j.isAboutPrevious)
		}
		for _, o := range view.Objects {
			j.memberOf(o).Objects++
		}
		if view.Partial != "" && !slices.Contains(results[0].Partial, view.Partial) {
			results[0].Partial = append(results[0].Partial, view.Partial)
		}
	}
	for _, f := range Combine(findings...) {
		owner := results[0]
		if f.Object != nil {
			owner = j.memberOf(f.Object).Result
		} else if f.unit != nil && len(f.unit.Files) > 0 {
			owner = j.members[f.unit.Files[0]].Result
		}
		owner.Findings = append(owner.Findings, f)
		told := []*Result{owner}
		for _, c := range f.Changes {
			if other := j.memberOf(c.Object).Result; c.Op != manifest.Require && !slices.Contains(told, other) {
				other.Foreign, told = append(other.Foreign, f), append(told, other)
			}
		}
	}
	j.reportUncompared(results)
	return results, nil
}

func (e Engine) newJob(ctx context.Context, units []*source.Unit) (*job, []*Result) {
	j := &job{
		Engine: e, ctx: ctx, units: units, unseen: source.Unseen(units),
		members: map[*manifest.File]*member{}, records: map[*manifest.Object]record{},
	}
	for i, r := range e.Rules {
		if r.Each != nil {
			j.each = append(j.each, i)
		}
		if r.Run != nil {
			j.whole = append(j.whole, i)
		}
	}
	byPhase := func(a, b int) int { return cmp.Compare(e.Rules[a].Phase, e.Rules[b].Phase) }
	slices.SortStableFunc(j.each, byPhase)
	slices.SortStableFunc(j.whole, byPhase)
	results := make([]*Result, len(units))
	for i, u := range units {
		results[i] = &Result{Unit: u}
		m := &member{Result: results[i], rules: e.Rules}
		if e.RulesOf != nil && len(u.Files) > 0 {
			m.rules = e.RulesOf(u)
		}
		for _, f := range u.Files {
			j.members[f] = m
		}
		j.guarded = j.guarded || u.Hold != nil || u.Uncertain != ""
	}
	return j, results
}

// repair runs the Run rules on the objects of one view, and returns all findings about them.
func (j *job) repair(objects []*manifest.Object) ([]Finding, error) {
	s := &scope{job: j, index: indexOf(objects)}
	findings := j.unmatchedAcceptances(s.index)
	all, err := s.settle(j.whole, func(changes []manifest.Change) error {
		for _, c := range changes {
			if c.Op == manifest.Create {
				objects = append(objects, c.Object)
			}
		}
		for o := range changed(changes) {
			j.memberOf(o).index = nil
			if err := j.visit(o); err != nil {
				return err
			}
		}
		s.index = indexOf(objects)
		return nil
	})
	for _, o := range objects {
		findings = append(append(findings, j.records[o].repaired...), j.records[o].left...)
	}
	findings = append(append(findings, all.repaired...), all.left...)
	sortFindings(findings, objects, j.Rules)
	return findings, err
}

func indexOf(objects []*manifest.Object) *kube.Index {
	return kube.NewIndex(slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return o.Removed() || kube.IsLocalConfig(o) }))
}

func (e Engine) unmatchedAcceptances(index *kube.Index) (findings []Finding) {
	for i, a := range e.Accept {
		if a.Target != nil && !a.Optional && len(index.Select(*a.Target)) == 0 {
			f := locate(a.Rule, rule.Unmatched(fmt.Sprintf("accept[%d].target", i), *a.Target, "object"))
			f.Outcome = Unmet
			findings = append(findings, f)
		}
	}
	return findings
}

// visit runs the Each rules on an object that has just been parsed or changed.
func (j *job) visit(o *manifest.Object) error {
	if kube.IsLocalConfig(o) {
		return nil
	}
	if err := j.ctx.Err(); err != nil {
		return err
	}
	now, err := (&scope{job: j, object: o}).settle(j.each, nil)
	if err != nil {
		return fmt.Errorf("%s: %s: %w", o.File().Name, o, err)
	}
	j.mu.Lock()
	if earlier, ok := j.records[o]; ok || len(now.repaired)+len(now.left) > 0 {
		j.findings.Add(-int64(len(earlier.left)))
		j.records[o] = record{append(earlier.repaired, now.repaired...), now.left}
	}
	j.mu.Unlock()
	if o.IsCRD() && !o.Removed() {
		return o.Release()
	}
	return nil
}

// Excluded reports whether the user keeps a rule away from an object.
func (e Engine) Excluded(ruleID string, o *manifest.Object) bool {
	return slices.ContainsFunc(kube.IgnoredRules(o), func(id string) bool { return id == ruleID || id == "all" }) ||
		slices.ContainsFunc(e.Exclude, func(t kube.Target) bool { return t.Matches(o) })
}

// sortFindings puts those about config first, and then goes by object and by rule.
func sortFindings(findings []Finding, objects []*manifest.Object, rules []rule.Rule) {
	position := make(map[*manifest.Object]int, len(objects))
	for i, o := range objects {
		position[o] = i + 1
	}
	ids := rule.IDs(rules)
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Object != b.Object {
			return cmp.Compare(position[a.Object], position[b.Object])
		}
		return cmp.Compare(slices.Index(ids, a.Rule), slices.Index(ids, b.Rule))
	})
}
