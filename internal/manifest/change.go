package manifest

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// An Op is a kind of Change. The first three mean what they do in a JSON patch.
type Op int

// The kinds of change.
const (
	Add          Op = iota // a key that was missing, or a list item
	Replace                // a value, which may have been an explicit null
	Remove                 // a key or a list item
	Require                // nothing changed, but the fix rests on Old
	Create                 // Object is new
	DropEarlier            // duplicates of the key at Path went; the meaning is the same
	Rename                 // the key at Path became the last key of To, and kept its place
	Move                   // the value at Path went to To, as in a JSON patch
	RemoveObject           // Object is no longer in its file
)

// A Change is an entry of the edit log: an Edit as it was carried out. Its path
// holds for the object as the changes before it left it, and ends at the first
// place that did not exist.
type Change struct {
	Op        Op
	Object    *Object
	Path      Path
	To        Path  // for Rename and Move; its parent exists, and it holds once Path has gone
	Old, New  Value // detached from the object; for Rename and Move, both are the value
	Unguarded bool
	Pinned    bool
}

// Apply carries out all of the edits, in order, or none. Edits that change
// nothing are left out of the result, which is empty if all of them are such.
// If permit is not nil, it may veto a change to an object that exists.
// Calls that touch different documents and create no object may run at once.
func Apply(edits []Edit, permit func(*Object) error) ([]Change, error) {
	t, err := prepare(edits, permit)
	for _, c := range t.changes {
		c.Object.commit(c, t.roots[c.Object])
	}
	return t.changes, err
}

// Plan returns what Apply would, and changes nothing.
func Plan(edits []Edit, permit func(*Object) error) ([]Change, error) {
	t, err := prepare(edits, permit)
	return t.changes, err
}

func prepare(edits []Edit, permit func(*Object) error) (transaction, error) {
	t := transaction{roots: map[*Object]*node{}, permit: permit}
	for _, e := range edits {
		if err := t.stage(e); err != nil {
			return transaction{}, err
		}
	}
	if !slices.ContainsFunc(t.changes, func(c Change) bool { return c.Op != Require }) {
		return transaction{}, nil
	}
	for o, root := range t.roots {
		if ref, ok := refOf(root); root != nil && (!ok || ref.APIVersion == "" && o.APIVersion != "" || ref.Kind == "" && o.Kind != "") {
			return transaction{}, fmt.Errorf("%s would lose its apiVersion or kind", o)
		}
	}
	return t, nil
}

// A transaction holds the changes of one fix until all are known to apply.
type transaction struct {
	changes []Change
	roots   map[*Object]*node // with those changes; nil for an object that they remove
	permit  func(*Object) error
}

func (t *transaction) root(o *Object) *node {
	if root, ok := t.roots[o]; ok || o.removed {
		return root
	}
	return o.Root().node
}

func (t *transaction) stage(e Edit) error {
	o := e.at.Object()
	switch {
	case e.err != nil:
		return e.err
	case o == nil:
		return errors.New("the value is part of no object")
	case e.verb == create:
		return t.create(e)
	case t.root(o) == nil && e.verb == removeObject:
		return nil
	case t.root(o) == nil:
		return stale(o)
	case e.verb == removeObject:
		return t.add(Change{Op: RemoveObject, Object: o, Old: Value{node: t.root(o)}})
	case e.verb == move:
		return t.move(e)
	}
	c, ok, err := e.plan(t.root(o))
	if err != nil || !ok {
		return err
	}
	return t.add(c)
}

func (t *transaction) add(c Change) error {
	o := c.Object
	t.changes = append(t.changes, c)
	switch {
	case c.Op == Require:
		return nil
	case o.encrypted:
		return fmt.Errorf("%s is encrypted with SOPS", o)
	case c.Op == RemoveObject && o.isList:
		return fmt.Errorf("%s cannot be removed, only its items", o)
	case c.Op == RemoveObject:
		t.roots[o] = nil
	default:
		t.roots[o] = applied(t.root(o), c)
	}
	if t.permit == nil {
		return nil
	}
	return t.permit(o)
}

func (t *transaction) create(e Edit) error {
	beside := e.at.Object()
	for beside.IsNew() {
		beside = beside.beside
	}
	if beside.encrypted {
		return fmt.Errorf("%s is encrypted with SOPS", beside)
	}
	o := newObject(&document{file: beside.doc.file}, e.value)
	if o == nil || o.APIVersion == "" || o.Kind == "" {
		return errors.New("a new object needs an apiVersion and a kind")
	}
	o.parsed, o.beside = nil, beside
	t.changes = append(t.changes, Change{Op: Create, Object: o, New: Value{node: e.value}})
	return nil
}

// commit records a change. The root is what the whole fix makes of the object.
func (o *Object) commit(c Change, root *node) {
	if c.Op == Create {
		o.place()
		return
	}
	o.changes = append(o.changes, c)
	switch {
	case c.Op == Require:
	case root == nil:
		o.removed, o.doc.rendered = true, nil
	default:
		o.setRoot(root)
		o.doc.rendered, o.doc.hasMoves = nil, o.doc.hasMoves || c.Op == Move || c.Op == Rename
		if ref, _ := refOf(root); ref != o.Ref {
			read := o.OriginalRef()
			o.Ref, o.originalRef = ref, &read
		}
	}
}

// place gives a new object its place in the file.
func (o *Object) place() {
	if list := o.beside.list; list != nil {
		list.items, o.beside.hasAdded = append(list.items, o), true
		return
	}
	o.beside.doc.added = append(o.beside.doc.added, o)
}

// Changed reports whether the object differs from what was read.
func (o *Object) Changed() bool {
	return o.IsNew() || slices.ContainsFunc(o.changes, func(c Change) bool { return c.Op != Require })
}

// History yields each change to an object that was read, with the object as it was just before.
func (o *Object) History() iter.Seq2[Value, Change] {
	return func(yield func(Value, Change) bool) {
		if o.IsNew() || len(o.changes) == 0 {
			return
		}
		root := o.Original().node
		for _, c := range o.changes {
			if !yield(Value{node: root}, c) {
				return
			}
			root = applied(root, c)
		}
	}
}

// Original returns the object as it was read; for a new one, a missing value.
func (o *Object) Original() Value {
	o.Root()
	return Value{node: o.parsed}
}

// Revert returns the object to the state in which it was read, and drops the
// objects that were added beside it.
func (o *Object) Revert() {
	if o.IsNew() {
		return
	}
	changed := o.Changed()
	o.changes, o.doc.rendered = nil, nil
	if changed && o.released {
		o.restore()
		o.release()
	} else if changed {
		o.setRoot(o.parsed)
	}
	o.Ref, o.originalRef, o.removed = o.OriginalRef(), nil, false
	o.doc.added = nil
	if o.hasAdded {
		o.hasAdded = false
		o.list.items = slices.DeleteFunc(o.list.items, func(item *Object) bool { return item.beside == o })
	}
}
