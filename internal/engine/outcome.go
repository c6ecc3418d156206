package engine

import (
	"errors"
	"fmt"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// decide applies a finding's fix, if it may, and records the outcome.
func (t *turn) decide(reported rule.Finding) {
	if o := reported.At.Object(); o != nil && t.Excluded(t.rule.ID, o) {
		return
	}
	if u := reported.Unit; u != nil && u.Definition != nil && t.Excluded(t.rule.ID, u.Definition) {
		return
	}
	f := locate(t.rule.ID, reported)
	f.Lasting = t.rule.Lasting
	if len(reported.Fix) == 0 {
		if why := t.unproven(reported, nil); why != "" && f.Severity != rule.Info {
			t.soften(&f, why)
		}
		t.leave(f, reported.Requested && f.Severity == rule.Error)
		return
	}
	if t.holdBack(&f, reported) {
		return
	}
	changes, err := manifest.Apply(reported.Fix, t.permit)
	if err != nil {
		t.failed++
		f.Message += fmt.Sprintf(" (not repaired: %v)", err)
		t.leave(f, reported.Requested)
		return
	}
	t.keep(f, changes)
}

// holdBack records a finding whose fix must not be applied, and reports whether it did.
func (t *turn) holdBack(f *Finding, reported rule.Finding) bool {
	if !reported.Suggestion && reported.RestsOn == 0 && len(t.partial) == 0 && !t.guarded {
		return false
	}
	changes, err := manifest.Plan(reported.Fix, t.permit)
	if err == nil && len(changes) == 0 {
		return true
	}
	why := t.unproven(reported, changes)
	if f.Accepted = why != "" || reported.Suggestion; f.Accepted && !t.accepts(f.Rule, f.Object) {
		f.Accepted = false
		if hold := t.held(f, changes); hold.Reason != "" && !hold.Suggestion { // to accept it would not help
			f.Remedy += "; chartmend cannot write that, since " + hold.Reason
		} else if err == nil {
			f.Outcome = Suggested
		}
		if why != "" {
			f.Message += " (not certain: " + why + ")"
			f.Severity = rule.Warning
		}
		t.leave(*f, reported.Requested && why != "")
		return true
	}
	if err != nil {
		return false
	}
	hold := t.held(f, changes)
	if hold.Reason == "" {
		return false
	}
	if hold.Suggestion {
		f.Outcome, f.Message = Suggested, f.Message+" (not repaired by default: "+hold.Reason+")"
	} else {
		f.Remedy += "; chartmend cannot write that, since " + hold.Reason
	}
	if f.Severity == rule.Info {
		f.Severity = rule.Warning
	}
	t.leave(*f, reported.Requested)
	return true
}

// held asks each unit that a fix would change.
func (t *turn) held(f *Finding, changes []manifest.Change) source.Hold {
	var asked *member
	for _, c := range changes {
		if m := t.memberOf(c.Object); m != asked && m.Hold != nil && c.Op != manifest.Require {
			hold := m.Hold(f.Rule, changes)
			if hold.Reason != "" && (!hold.Suggestion || !t.accepts(f.Rule, f.Object)) {
				return hold
			}
			asked = m
		}
	}
	return source.Hold{}
}

// soften lowers a finding that the rest of the cluster may disprove. Where that rest
// is in the user's own files, a command can settle it, so a warning is only a hint.
func (t *turn) soften(f *Finding, why string) {
	f.Message += " (not certain: " + why + ")"
	if f.Severity == rule.Error {
		f.Severity = rule.Warning
	} else if t.partial[f.Object] != "" || f.Object != nil && t.memberOf(f.Object).Uncertain != "" {
		f.Severity = rule.Info
	}
}

func (t *turn) leave(f Finding, unmet bool) {
	if unmet {
		f.Outcome, f.Severity = Unmet, rule.Error
	}
	t.left = append(t.left, f)
}

func (t *turn) permit(o *manifest.Object) error {
	switch {
	case t.Excluded(t.rule.ID, o):
		return fmt.Errorf("it would change %s, which is excluded or ignored", o)
	case t.touched[o]:
		return errors.New("it waits for the rule's next turn") // which replaces this finding
	}
	return nil
}

// keep records a repair. One that changed nothing was not needed.
func (t *turn) keep(f Finding, changes []manifest.Change) {
	if len(changes) == 0 {
		return
	}
	f.Outcome, f.Changes = Repaired, changes
	t.repaired, t.changes = append(t.repaired, f), append(t.changes, changes...)
	if t.rule.Serial {
		if t.touched == nil {
			t.touched = map[*manifest.Object]bool{}
		}
		for o := range changed(changes) {
			t.touched[o] = true
		}
	}
}
