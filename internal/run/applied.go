package run

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/subst"
)

// The rules repair objects as patches find them, where a variable is no evidence. This
// file has the repaired objects judged again as their applier sends them.

// A sent is a second look at some of a cluster's objects.
type sent struct {
	units []*source.Unit
	from  map[*manifest.Object]*manifest.Object // each copy's own object
}

// add puts in a unit of these objects, which no fix may change. Edit may change their text.
func (s *sent) add(u *source.Unit, objects []source.Applied, edit func([]byte) []byte) error {
	copied, err := u.Holding(objects, edit)
	if err != nil {
		return err
	}
	for i, o := range copied.Objects() {
		s.from[o] = objects[min(i, len(objects)-1)].From
	}
	s.keep(copied)
	return nil
}

func (s *sent) keep(u *source.Unit) {
	copied := *u
	copied.Hold = func(string, []manifest.Change) source.Hold { return source.Hold{Reason: heldMark} }
	s.units = append(s.units, &copied)
}

const heldMark = "it shows only once the object is applied"

type findingKey struct {
	object      *manifest.Object
	rule, field string
}

func (s *sent) keyOf(f engine.Finding) findingKey {
	if own := s.from[f.Object]; own != nil {
		return findingKey{own, f.Rule, f.Field}
	}
	return findingKey{f.Object, f.Rule, f.Field}
}

// judgeApplied adds the faults that show only after substitution, or with the applier's labels.
func (d driver) judgeApplied(ctx context.Context, results []*engine.Result) error {
	s := sent{from: map[*manifest.Object]*manifest.Object{}}
	changed, labelled := false, false
	for _, r := range results {
		objects, fault := r.Apply(nil)
		if fault != nil && r.Fault == nil {
			r.Fail(*fault)
		}
		if !slices.ContainsFunc(objects, func(o source.Applied) bool { return o.Object != o.From }) {
			s.keep(r.Unit)
		} else if err := s.add(r.Unit, objects, nil); err != nil {
			return err
		} else {
			changed, labelled = true, labelled || len(r.Delivery.Common.Labels) > 0
		}
	}
	if changed {
		ran := map[string]bool{}
		again, err := d.runRules(ctx, s.units, func(r rule.Rule) bool {
			ran[r.ID] = !r.PerUnit && !r.Substitution && r.Phase != rule.Request
			return ran[r.ID]
		})
		if err != nil {
			return err
		}
		for i, r := range results {
			if labelled { // a selector may find its object after all
				stays := s.keys(again[i])
				r.Findings = slices.DeleteFunc(r.Findings, func(f engine.Finding) bool {
					return ran[f.Rule] && f.Object != nil && !f.Repaired() && !stays[s.keyOf(f)]
				})
			}
			s.merge(r, again[i], afterSubstitution)
		}
	}
	for _, r := range results {
		if err := d.judgeHidden(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (s *sent) keys(r *engine.Result) map[findingKey]bool {
	keys := map[findingKey]bool{}
	for _, f := range r.Findings {
		keys[s.keyOf(f)] = true
	}
	return keys
}

// merge adds the findings of a second look that the first did not give, and that reword lets through.
func (s *sent) merge(r, again *engine.Result, reword func(f *engine.Finding, written manifest.Value) bool) {
	known := s.keys(r)
	for _, f := range again.Findings {
		key := s.keyOf(f)
		if f.Object == nil || known[key] {
			continue
		}
		f.Object, f.File, f.Line, f.Outcome = key.object, "", 0, engine.Reported
		if f.Remedy, _, _ = strings.Cut(f.Remedy, "; chartmend cannot write that"); reword(&f, key.object.Root().At(f.Path)) {
			// It stands with the other findings of its object.
			at := len(r.Findings)
			for i, other := range r.Findings {
				if other.Object == f.Object {
					at = i + 1
				}
			}
			r.Findings, known[key] = slices.Insert(r.Findings, at, f), true
		}
	}
}

func afterSubstitution(f *engine.Finding, written manifest.Value) bool {
	if text := written.Str(); strings.Contains(text, "${") {
		f.Message, f.Remedy = "once Flux has substituted "+variablesIn(text)+", "+f.Message, "correct the variable's value"
		if f.Rule == "wrong-type" {
			f.Remedy += `; for a string put the quotes inside it, as in '"8080"', since kustomize drops those around the variable`
		}
	}
	return true
}

func variablesIn(text string) string {
	_, rest, _ := strings.Cut(text, "${")
	end := strings.IndexFunc(rest, func(r rune) bool { return !subst.ValidName("_" + string(r)) })
	return "${" + rest[:max(end, 0)] + "}"
}

// judgeHidden asks whether the API server would refuse text that the rules take for unknown: what
// comes from a Secret, and a variable that nothing substitutes. Its findings quote neither.
func (d driver) judgeHidden(ctx context.Context, r *engine.Result) error {
	if len(r.Files) == 0 || r.Uncertain != "" {
		return nil
	}
	objects, _ := r.Apply(secret.Itself)
	if r.Revealed != nil {
		f, err := manifest.Parse(r.ID.String(), r.Revealed)
		if err != nil || len(f.Objects()) != len(objects) {
			return nil //nolint:nilerr // its twin with the placeholders has been judged
		}
		for i, o := range f.Objects() {
			objects[i].Object, objects[i].Secrets = o, objects[i].From.Root().Unknown()
		}
	}
	literal := func(o *manifest.Object) bool {
		return r.Delivery.Literal || r.Delivery.PostBuild != nil && subst.OptedOut(o)
	}
	for _, secrets := range []bool{true, false} {
		chosen := slices.DeleteFunc(slices.Clone(objects), func(o source.Applied) bool {
			return o.IsCRD() || o.Secrets != secrets || !secrets && (!literal(o.From) || r.Stray || !o.Root().Unknown())
		})
		if len(chosen) == 0 {
			continue
		}
		s := sent{from: map[*manifest.Object]*manifest.Object{}}
		err := s.add(r.Unit, chosen, func(text []byte) []byte {
			if secrets {
				return text
			}
			return bytes.ReplaceAll(text, []byte("${"), []byte("%{")) // as invalid, and no variable
		})
		if err != nil {
			return err
		}
		again, err := d.runRules(ctx, s.units, func(r rule.Rule) bool { return r.Phase == rule.Normalize && !r.PerUnit })
		if err != nil {
			return err
		}
		s.merge(r, again[0], func(f *engine.Finding, written manifest.Value) bool {
			for secrets && !written.Exists() && len(f.Path) > 1 && f.Rule != "missing-field" { // its key may be from the Secret too
				f.Path = f.Path[:len(f.Path)-1]
				written = f.Object.Root().At(f.Path)
			}
			f.Resource, f.Field = f.Object.Ref, f.Path.String()
			if f.Message = "the API server refuses the value that a Secret gives this field"; secrets {
				f.Remedy = "correct the value in the Secret; chartmend explain " + f.Rule + " says what is allowed"
			} else {
				f.Message = "nothing substitutes " + variablesIn(written.Str()) + " here, and the API server refuses that text"
				f.Remedy = "give its Flux Kustomization a postBuild with that variable, or write the value"
			}
			return f.Severity == rule.Error && (secrets && written.Unknown() || strings.Contains(written.Str(), "${"))
		})
	}
	return nil
}
