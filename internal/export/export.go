// Package export turns the edit log into kustomize patches, for Flux, which runs
// no functions. Each patch tests what it rests on before it changes anything.
package export

import (
	"errors"
	"slices"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Form is the place that the patches are written for.
type Form string

// The forms.
const (
	Component     Form = "component"     // a folder, which can also add objects
	Kustomization Form = "kustomization" // spec.patches of a Flux Kustomization
	HelmRelease   Form = "helmrelease"   // spec.postRenderers of a Flux HelmRelease
)

// Forms returns the name of each form.
func Forms() []string {
	return []string{string(Component), string(Kustomization), string(HelmRelease)}
}

// An Export is the repairs of one run, in one form.
type Export struct {
	// Text is what a Flux form prints, or the Component's kustomization file.
	Text []byte
	// Objects is the file of objects that a Component adds, if it adds any.
	Objects []byte
	// Notes say what else the user must see to, or the repairs may not arrive.
	Notes []string

	form    Form
	scope   *scope
	patches []Patch
	created []*manifest.Object
}

// A Patch tests and changes one object, or only tests what the repair of another rests on.
// An object that is removed has two: one that tests it, and one that deletes it.
type Patch struct {
	Entry
	Object *manifest.Object

	// Lasting says that it keeps an earlier value. It comes before the object's other patch.
	Lasting bool

	operations []operation
}

func (p Patch) deletes() bool { return p.operations == nil }

// Patches returns the patches in the order of the input.
func (e *Export) Patches() []Patch { return e.patches }

// Created returns the objects that a Component adds.
func (e *Export) Created() []*manifest.Object { return e.created }

// ErrNoObjects refuses an export that would only erase the last one.
var ErrNoObjects = errors.New("the input has no objects, so nothing was written; did the command that renders it fail?")

// New exports the repairs of a run, and checks that the export gives the repaired
// objects. The base is the kustomization that the input was built from, or nil.
// What the form cannot carry gives a *RefusalError.
func New(result *engine.Result, form Form, base *Base) (*Export, error) {
	s := newScope(result, form, base)
	if len(s.objects) == 0 {
		return nil, ErrNoObjects
	}
	if err := base.load(); err != nil {
		return nil, err
	}
	inferred := base.infer(s.objects)
	if second := result.Delivery.Renders[1]; second != nil && len(s.changed) > 0 {
		again, err := parse(second)
		if err != nil {
			return nil, err
		}
		inferred.noteRandom(s.changed, again)
		s.knowsRandom = true
		if s.randomName, err = randomlyNamed(s.changed, result.Delivery.Renders[0], again); err != nil {
			return nil, err
		}
	}
	for _, text := range result.Delivery.Others {
		other, err := parse(text)
		if err != nil {
			return nil, err
		}
		inferred.noteRandom(s.changed, other)
	}
	for {
		e, err := s.export(inferred)
		refusal, refused := errors.AsType[*RefusalError](err)
		if refused && refusal.Obstacles[0].Mismatch && base != nil {
			var probed *unresolved
			if probed, err = base.probe(form, s.changed); err == nil {
				e, err = s.export(probed)
			}
			refusal, refused = errors.AsType[*RefusalError](err)
		}
		if !refused || !s.dropEvidence(refusal.Obstacles) {
			return e, err
		}
	}
}

func (s *scope) export(u *unresolved) (*Export, error) {
	e := &Export{form: s.form, scope: s}
	for _, o := range s.changed {
		if o.IsNew() {
			e.created = append(e.created, o)
			continue
		}
		for _, p := range s.patchesOf(o, u) {
			var err error
			if p.Text, err = p.text(s.form, u); err != nil {
				return nil, err
			}
			e.patches = append(e.patches, p)
		}
	}
	if err := e.refuse(e.obstacles()...); err != nil {
		return nil, err
	}
	if err := e.write(); err != nil {
		return nil, err
	}
	if err := e.verify(); err != nil {
		return nil, err
	}
	e.Notes = e.notes()
	return e, nil
}

// patchesOf returns an object's patches, with no text yet.
func (s *scope) patchesOf(o *manifest.Object, u *unresolved) (patches []Patch) {
	for _, lasting := range []bool{true, false} {
		p := Patch{Object: o, Lasting: lasting, Entry: Entry{Rules: slices.DeleteFunc(slices.Clone(s.rules[o]), func(id string) bool { return s.lastingRules[id] != lasting })}}
		if len(p.Rules) == 0 {
			continue
		}
		p.operations = operations(o, u.random, s.credentials, func(c manifest.Change) bool { return s.lasting[keyOf(c)] == lasting })
		if p.Target, p.exact = s.target(o, u.name(o)); lasting || o.Removed() {
			p.exact = nil // a lasting patch must not fail the build when its object goes
		}
		if o.Changed() || len(p.operations) > 1 { // the first tests only its API version
			patches = append(patches, p)
		}
		if p.operations = nil; o.Removed() && !lasting {
			patches = append(patches, p)
		}
	}
	return patches
}

func (e *Export) empty() bool { return len(e.patches)+len(e.created) == 0 }

func (e *Export) notes() []string {
	if e.empty() && e.scope.suggestions {
		return []string{"the export is empty, since every repair above is only a suggestion"}
	} else if e.empty() {
		return []string{"nothing to repair, so the export is empty; if the input already has the patches of an earlier export, render it without them"}
	}
	var notes []string
	for _, p := range e.patches {
		if slices.ContainsFunc(p.operations, operation.writesChecksum) {
			notes = append(notes, p.Object.String()+" gets a checksum of its config, which is a constant in a patch: "+
				"after an edit to that config, export again to roll the pods")
		}
	}
	if e.form == HelmRelease {
		notes = append(notes, e.releaseNotes()...)
	}
	return notes
}

func (o operation) writesChecksum() bool {
	const key = "chartmend.dev/checksum"
	holds := o.path.last() == key || o.value.Has(key) || o.value.Get("annotations").Has(key)
	return holds && o.op != "test" && o.value.Exists()
}
