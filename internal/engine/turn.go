package engine

import (
	"fmt"
	"math"
	"reflect"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// A scope is what rules take turns on: one object, or the index of all.
type scope struct {
	*job
	object *manifest.Object
	index  *kube.Index
}

// A record holds every repair that was made, and the other findings of each rule's last turn.
type record struct{ repaired, left []Finding }

// maxRounds is far beyond any chain of faults in which one repair uncovers the next.
const maxRounds = 20

// settle gives the rules turns until each has seen the objects as they end up.
// That is what a second run would do, so a second run changes nothing.
// It calls after, if not nil, with the changes of each turn that made some.
func (s *scope) settle(rules []int, after func([]manifest.Change) error) (record, error) {
	var all record
	left := map[int][]Finding{}
	t := s.newTurn()
	for n, quiet, waiting := 0, 0, math.MaxInt; quiet < len(rules); {
		i := n % len(rules)
		if err := t.take(rules[i]); err != nil {
			return all, err
		}
		if added := len(t.repaired) + len(t.left) - len(left[i]); added != 0 && s.findings.Add(int64(added)) > maxFindings {
			return all, errTooManyFindings
		}
		if delete(left, i); len(t.left) > 0 {
			left[i] = t.left
		}
		if quiet++; len(t.repaired) > 0 {
			if f := t.repaired[0]; n >= maxRounds*len(rules) {
				return all, fmt.Errorf("the repairs do not settle: rule %s keeps changing %s of %s; look for two settings that contradict each other, or disable the rule",
					f.Rule, f.Field, f.Resource)
			}
			all.repaired, quiet = append(all.repaired, t.repaired...), 0
			clear(t.pass.Memo)
			if after != nil {
				if err := after(t.changes); err != nil {
					return all, err
				}
			}
			// Fixes that met an earlier one of the turn are worked out afresh at once, while that helps.
			if 0 < t.failed && t.failed < waiting {
				waiting = t.failed
				continue
			}
		}
		n, waiting = n+1, math.MaxInt
	}
	for i := range rules {
		all.left = append(all.left, left[i]...)
	}
	return all, nil
}

// A turn is one run of one rule, and what became of its findings. A scope uses one
// again and again, since there is a turn for every rule and object.
type turn struct {
	*scope
	pass rule.Pass

	rule     *rule.Rule
	reported []rule.Finding
	record
	changes []manifest.Change
	touched map[*manifest.Object]bool // for a Serial rule
	failed  int                       // fixes that could not be applied
}

func (s *scope) newTurn() *turn {
	t := &turn{scope: s}
	t.pass = rule.Pass{
		Units: s.units, Previous: s.Previous, Unit: s.units[0], Unseen: s.unseen, Memo: map[reflect.Type]any{},
		UnitOf:   func(o *manifest.Object) *source.Unit { return s.memberOf(o).Unit },
		Excluded: func(o *manifest.Object) bool { return s.Excluded(t.rule.ID, o) },
		Partial:  func(o *manifest.Object) bool { return s.partial[o] != "" },
		Report:   t.report,
	}
	return t
}

// maxFindings bounds a run's memory, of which each finding takes a few kilobytes.
const maxFindings = 200_000

var errTooManyFindings = fmt.Errorf("finding count limit: more than %d findings; run on a part of the input at a time", maxFindings)

func (t *turn) report(f rule.Finding) {
	if len(t.reported) <= maxFindings {
		t.reported = append(t.reported, f)
	}
}

// take runs a rule and then applies its fixes. A panic becomes an error, so that
// it is reported like any other failure and nothing is written.
func (t *turn) take(position int) (err error) {
	r := &t.Rules[position]
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("rule %s failed: %v; this is a bug in chartmend, and disabling the rule avoids it", r.ID, cause)
		}
	}()
	*t = turn{scope: t.scope, pass: t.pass, rule: r}
	t.pass.Index = t.index
	switch {
	case t.object == nil && t.ctx.Err() != nil:
		return t.ctx.Err()
	case t.object == nil && r.PerUnit:
		t.runPerUnit(position)
	case t.object == nil:
		r.Run(&t.pass)
	case !t.object.Removed() && !t.Excluded(r.ID, t.object):
		m := t.memberOf(t.object)
		if r.PerUnit {
			r = &m.rules[position]
		}
		if t.pass.Unit = m.Unit; !r.SparesUnit(m.Unit) {
			r.Each(&t.pass, t.object)
		}
	}
	if len(t.reported) > maxFindings {
		return errTooManyFindings
	}
	for i, f := range t.reported {
		t.decide(f)
		t.reported[i] = rule.Finding{} // its cursors hold old trees
	}
	return nil
}

func (t *turn) runPerUnit(position int) {
	for _, u := range t.units {
		if len(u.Files) == 0 || t.rule.SparesUnit(u) {
			continue
		}
		m, pass := t.members[u.Files[0]], t.pass
		if len(t.units) > 1 {
			if m.index == nil {
				m.index = indexOf(u.Objects())
			}
			pass.Unit, pass.Index, pass.Memo = u, m.index, map[reflect.Type]any{}
		}
		m.rules[position].Run(&pass)
	}
}

// changed returns the set of objects that the changes edit or create.
func changed(changes []manifest.Change) map[*manifest.Object]bool {
	objects := map[*manifest.Object]bool{}
	for _, c := range changes {
		if c.Op != manifest.Require {
			objects[c.Object] = true
		}
	}
	return objects
}
