package manifest

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

type verb int

const (
	set verb = iota
	insert
	remove
	guard
	create
	dropEarlier
	move
	removeObject
)

// An Edit describes one change, relative to the cursor that it was made from.
// Making one changes nothing. It keeps to its list item when other edits insert
// or delete items before that one.
type Edit struct {
	verb         verb
	at           Value
	index        int // where to insert; negative for the end
	value        *node
	to           *Value // where to move
	unguarded    bool
	pinned       bool
	overVariable bool
	err          error
}

// Set makes the value x, which is anything that encoding/json can marshal; a
// struct's fields are written in their order. Missing maps on the way are
// created. Only what differs from the present value is rewritten.
func (v Value) Set(x any) Edit {
	n, err := nodeOf(x)
	return Edit{verb: set, at: v, value: n, err: err}
}

// Append adds x at the end of a list, which is created if it is missing.
func (v Value) Append(x any) Edit { return v.Insert(-1, x) }

// Insert adds x to a list, before the item that has the index i when the edit is applied.
func (v Value) Insert(i int, x any) Edit {
	n, err := nodeOf(x)
	return Edit{verb: insert, at: v, index: i, value: n, err: err}
}

// Delete removes a map's key or a list's item, if it is there.
func (v Value) Delete() Edit { return Edit{verb: remove, at: v} }

// Quote turns a number or a boolean into the string that its text spells: 1.10
// becomes "1.10", 0755 "0755" and on "on". Any other value stays.
func (v Value) Quote() Edit {
	if t := v.Type(); t != Int && t != Float && t != Bool {
		return Edit{verb: set, at: v, value: v.node}
	}
	return Edit{verb: set, at: v, value: scalarNode(String, v.Str(), yaml.DoubleQuotedStyle)}
}

// Unquote turns a string into the number or boolean that its text spells: "0644"
// becomes 0644, which is octal, and "true" true. It fails for any other string.
func (v Value) Unquote() Edit {
	if v.Type() != String {
		return Edit{verb: set, at: v, value: v.node}
	}
	n, err := listItem.parse([]byte("- " + v.Str()))
	if t := typeOf(n); err != nil || t != Int && t != Float && t != Bool || n.text() != v.Str() {
		return Edit{err: fmt.Errorf("%s spells no number or boolean", v.Path())}
	}
	return Edit{verb: set, at: v, value: scalarNode(typeOf(n), v.Str(), 0)}
}

// Remove takes the object out of its file, with its comments.
func (o *Object) Remove() Edit { return Edit{verb: removeObject, at: o.Outline()} }

// Require changes nothing. It records that the other edits of a fix are right
// only while this value stays as it is, or stays missing, so that an exported
// patch can check it.
func (v Value) Require() Edit { return Edit{verb: guard, at: v} }

// In returns the same edit for another object, which is alike at that place. It is not for moves.
func (e Edit) In(o *Object) Edit {
	e.at = o.Root().At(e.at.Path())
	return e
}

// Unguarded marks an edit as right whatever the old value is, so that an
// exported patch does not check it.
func (e Edit) Unguarded() Edit {
	e.unguarded = true
	return e
}

// Pinned marks an edit whose value must stay whole, whatever the chart comes to have
// in its place. An exported patch writes all of it, and checks nothing of the old one.
func (e Edit) Pinned() Edit {
	e.unguarded, e.pinned = true, true
	return e
}

// OverVariable lets an edit replace or delete a string that holds a variable,
// which is otherwise refused. The rule answers for what the variable means.
func (e Edit) OverVariable() Edit {
	e.overVariable = true
	return e
}

// AddBeside creates the object x in o's file, after o.
func (o *Object) AddBeside(x any) Edit {
	n, err := nodeOf(x)
	return Edit{verb: create, at: o.Outline(), value: n, err: err}
}

// A target is where a cursor's place is in a tree that may have moved on since
// the cursor was made.
type target struct {
	path Path  // up to the first place that is missing or null
	node *node // what is there
	rest []hop // the way beyond that place
	gone bool  // the cursor's own value was there, and is no more
}

func locate(v Value, root *node) (target, error) {
	hops := v.hops()
	at := target{node: root, path: make(Path, 0, len(hops)-1)}
	for i := 1; i < len(hops); i++ {
		step, t, parent := hops[i].step, typeOf(at.node), hops[i-1].value
		switch {
		case t == Null && typeOf(parent) == Null, t == List && step.IsIndex() && hops[i].value == nil:
			at.rest = hops[i:]
			return at, nil
		case t == Null:
			at.gone = true
			return at, stale(pathOf(hops[:i]))
		case t == Map && !step.IsIndex():
			at.node = at.node.field(step.Key)
		case t == List && step.IsIndex():
			if step.Index = findItem(at.node, parent, step.Index); step.Index < 0 {
				at.gone = true
				return at, stale(pathOf(hops[:i+1]))
			}
			at.node = at.node.entry(step.Index).value
		case t != typeOf(parent):
			return at, stale(pathOf(hops[:i]))
		default:
			return at, fmt.Errorf("%s is %s", pathOf(hops[:i]), t)
		}
		at.path = append(at.path, step)
	}
	at.gone = v.Exists() && at.node == nil
	return at, nil
}

// plan works out the change that e makes to the tree root. It returns false if
// there is nothing to do.
func (e Edit) plan(root *node) (Change, bool, error) {
	at, err := locate(e.at, root)
	c := Change{Object: e.at.Object(), Path: at.path, Unguarded: e.unguarded, Pinned: e.pinned}
	switch {
	case at.gone && (e.verb == remove || e.verb == dropEarlier):
		return c, false, nil
	case err != nil:
		return c, false, err
	case at.gone && !e.at.Object().Root().At(at.path).Exists(): // a fix may delete a key and set it again
		return c, false, stale(at.path)
	case at.node == nil || len(at.rest) > 0 || e.verb == insert && typeOf(at.node) == Null:
		return e.planMissing(c, at.node, at.rest)
	}
	return e.planPresent(c, at.node)
}

// planMissing plans an edit whose path ends early, at c.Path, with rest still to go.
func (e Edit) planMissing(c Change, null *node, rest []hop) (Change, bool, error) {
	if e.verb == guard {
		if c.Op, c.Old = Require, detached(null); typeOf(null) == List { // it has no such item
			c.Path, c.Old = append(c.Path, rest[0].step), Value{}
		}
		return c, true, nil
	}
	if e.verb != set && e.verb != insert {
		return c, false, nil
	}
	n := e.value
	if e.verb == insert {
		n = listNode(*n)
	} else if typeOf(n) == Null {
		return c, false, nil
	}
	for i, h := range slices.Backward(rest) {
		if h.step.IsIndex() {
			path := e.at.Path()
			return c, false, fmt.Errorf("%s is not there", path[:len(path)-len(rest)+i+1])
		}
		n = mapNode(*stringNode(h.step.Key), *n)
	}
	c.Op, c.Old, c.New = Add, detached(null), Value{node: n}
	if null != nil {
		c.Op = Replace
	}
	return c, true, nil
}

func (e Edit) planPresent(c Change, now *node) (Change, bool, error) {
	switch e.verb {
	case guard:
		c.Op, c.Old = Require, detached(now)
		return c, true, nil
	case dropEarlier:
		c.Op = DropEarlier
		return c, true, nil
	case insert:
		if typeOf(now) != List {
			return c, false, fmt.Errorf("%s is %s", c.Path, typeOf(now))
		}
		length := now.count()
		at := length
		if e.index >= 0 {
			at = min(e.index, length)
		}
		c.Op, c.Path, c.New = Add, append(c.Path, Step{Index: at}), detached(e.value)
		c.New.node.id = newID() // one edit may be applied twice
		return c, true, nil
	case set:
		if equal(now, e.value) {
			return c, false, nil
		}
		c.Op, c.New = Replace, Value{node: e.value}
	default:
		c.Op = Remove
	}
	c.Old = detached(now)
	switch {
	case len(c.Path) == 0 && (c.Op == Remove || typeOf(e.value) != Map):
		return c, false, errors.New("an object must stay a map")
	case !equal(now, e.at.node):
		return c, false, stale(c.Path)
	case typeOf(now) == String && e.at.holdsVariable(now) && !e.overVariable && !inSchema(c):
		return c, false, fmt.Errorf("%s holds a variable", c.Path)
	}
	return c, true, nil
}

func inSchema(c Change) bool {
	return c.Object.IsCRD() && slices.Contains(c.Path, keyStep("openAPIV3Schema"))
}
