package export

import (
	"maps"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// An operation is one step of a JSON patch.
type operation struct {
	op    string
	from  pointer // for copy and move
	path  pointer
	omit  []pointer      // fields of value to leave out
	value manifest.Value // for test, add and replace; a missing value is null
}

// A patchBuilder collects the operations on one object.
type patchBuilder struct {
	operations []operation
	object     *manifest.Object
	root       manifest.Value // the object before the change at hand
	unguarded  bool           // of that change

	random      map[string]bool // what a second render did not repeat
	credentials secret.Credentials
	known       facts
	identities  map[pointer]map[identity]int // how many items of a list have each
	copied      map[containerField]bool      // what a fix has read from an app for its sidecar
	rewritten   map[pointer]bool             // lists that were written once, as they end up
}

// operations returns the guarded patch that repeats some changes in an object's history.
func operations(o *manifest.Object, random map[string]bool, secrets secret.Credentials, wanted func(manifest.Change) bool) []operation {
	s := &patchBuilder{
		object: o, random: random, credentials: secrets,
		identities: map[pointer]map[identity]int{}, copied: map[containerField]bool{}, rewritten: map[pointer]bool{},
	}
	// Targets name no version, so that another one fails here and is not passed over.
	s.testExactly("/apiVersion", o.Original().Get("apiVersion"))
	if hook := o.Original().Get("metadata", "annotations", hookAnnotation); o.Removed() && hook.Exists() {
		s.test(annotations.key(hookAnnotation), hook)
	}
	for before, c := range o.History() {
		if s.root, s.unguarded = before, c.Unguarded; wanted(c) {
			s.change(c)
		}
	}
	return s.operations
}

func (s *patchBuilder) emit(o operation) { s.operations = append(s.operations, o) }

const hookAnnotation = "helm.sh/hook"

// follow returns the pointer and the value at a path, and identifies the list items on the way.
func (s *patchBuilder) follow(path manifest.Path) (pointer, manifest.Value) {
	at, v := pointer(""), s.root
	for _, step := range path {
		if step.IsIndex() {
			s.identify(at, v, step.Index)
			at, v = at.index(step.Index), v.Index(step.Index)
		} else {
			at, v = at.key(step.Key), v.Get(step.Key)
		}
	}
	return at, v
}

func (s *patchBuilder) change(c manifest.Change) {
	if c.Op == manifest.Require && s.notePremise(c.Path) || s.rewriteMounts(c) {
		return
	}
	if last := len(c.Path) - 1; last >= 0 && c.Path[last].IsIndex() && (c.Op == manifest.Add || c.Op == manifest.Remove) {
		at, list := s.follow(c.Path[:last])
		if c.Op == manifest.Add {
			s.insert(at, list, c.Path[last].Index, c.New)
		} else {
			s.removeItem(at, list, c.Path[last].Index)
		}
		return
	}
	if last := len(c.Path) - 1; c.Op == manifest.Require && last >= 0 && c.Path[last].IsIndex() && !c.Old.Exists() {
		at, list := s.follow(c.Path[:last])
		s.testEnd(at, list)
		return
	}
	at, _ := s.follow(c.Path)
	if c.Pinned && at != annotations && !c.Path[len(c.Path)-1].IsIndex() {
		s.write("add", at, c.New) // which works whether or not the key is there
		if c.Op == manifest.Remove {
			s.emit(operation{op: "remove", path: at})
		}
		return
	}
	switch c.Op {
	case manifest.Require:
		s.test(at, c.Old)
	case manifest.Add, manifest.Replace:
		s.set(at, c.Old, c.New)
	case manifest.Remove:
		s.remove(at, c.Old)
	case manifest.Rename, manifest.Move:
		s.move(at, c)
	}
}

// testEnd tests that a list of named items has gained none. kustomize counts a negative index from the end.
func (s *patchBuilder) testEnd(at pointer, list manifest.Value) {
	if list.Len() == 0 {
		s.test(at, list)
		return
	}
	name := list.Index(list.Len() - 1).Get("name")
	s.testExactly(at.index(list.Len()-1).key("name"), name)
	s.testExactly(at.index(-1).key("name"), name)
}

// move quotes no value, so the chart is free to change it.
func (s *patchBuilder) move(from pointer, c manifest.Change) {
	// The destination's path holds once the value has gone, but tests run before that.
	before, gone := slices.Clone(c.To), len(c.Path)-1
	if c.Path[gone].IsIndex() && len(before) > gone && slices.Equal(before[:gone], c.Path[:gone]) && before[gone].Index >= c.Path[gone].Index {
		before[gone].Index++
	}
	last := before[len(before)-1]
	parent, holder := s.follow(before[:len(before)-1])
	to := pointerOf(c.To)
	switch {
	case from == annotations: // without kustomize's own
		s.set(parent.key(last.Key), manifest.Value{}, c.Old)
		s.remove(from, c.Old)
		return
	case !last.IsIndex():
		s.guard(parent.key(last.Key), manifest.Value{})
	case last.Index >= holder.Len():
		to = to.parent().key("-")
	}
	s.emit(operation{op: "move", from: from, path: to})
	s.known.forgetBelow(from.parent())
	s.known.forgetBelow(to.parent())
}

// set changes only what differs, so that guards quote little and what the next
// version of the chart adds nearby is kept.
func (s *patchBuilder) set(at pointer, old, want manifest.Value) {
	switch {
	case want.Type() == manifest.Map && (old.Type() == manifest.Map || at == annotations):
		s.setFields(at, old, want)
	case want.Type() == manifest.List && old.Type() == manifest.List:
		s.setItems(at, old, want)
	case old.Type() == manifest.String && !s.unguarded && !s.random[old.Str()]:
		// Even if it holds a variable: a constant must not replace text that we never saw.
		s.testExactly(at, old)
		s.write("replace", at, want)
	case old.Exists():
		s.guard(at, old)
		s.write("replace", at, want)
	default:
		// To kustomize, a test for null also passes for a missing key. Without it, an
		// add would overwrite a value that the chart has gained.
		s.guard(at, old)
		if isContainerList(at) && want.Type() == manifest.List {
			s.write("add", at, valueOf([]string{}))
			for i, item := range want.Items() {
				s.put(at, i, true, item)
			}
			return
		}
		s.write("add", at, want)
	}
}

func (s *patchBuilder) setFields(at pointer, old, want manifest.Value) {
	had, wanted := maps.Collect(old.Fields()), maps.Collect(want.Fields())
	for key, field := range old.Fields() {
		if _, stays := wanted[key]; !stays {
			s.remove(at.key(key), field)
		}
	}
	for key, field := range want.Fields() {
		if before, ok := had[key]; !ok || !before.Equal(field) {
			s.set(at.key(key), before, field)
		}
	}
}

// setItems keeps the items that both lists start and end with. Those between are
// changed in place if they are as many as before, and otherwise exchanged.
func (s *patchBuilder) setItems(at pointer, old, want manifest.Value) {
	have, wanted := old.Items(), want.Items()
	start := 0
	for len(have) > 0 && len(wanted) > 0 && have[0].Equal(wanted[0]) {
		have, wanted, start = have[1:], wanted[1:], start+1
	}
	for len(have) > 0 && len(wanted) > 0 && have[len(have)-1].Equal(wanted[len(wanted)-1]) {
		have, wanted = have[:len(have)-1], wanted[:len(wanted)-1]
	}
	if len(have) == len(wanted) {
		for i := range have {
			if !have[i].Equal(wanted[i]) {
				s.identify(at, old, start+i)
			}
		}
		for i := range have {
			if !have[i].Equal(wanted[i]) {
				s.set(at.index(start+i), have[i], wanted[i])
			}
		}
		return
	}
	end := start + len(have)
	for _, item := range wanted {
		s.prepare(at, old, end, item)
	}
	for i := end - 1; i >= start; i-- {
		s.removeItem(at, old, i)
	}
	for i, item := range wanted {
		s.put(at, start+i, end == old.Len(), item)
	}
}

func (s *patchBuilder) insert(at pointer, list manifest.Value, i int, item manifest.Value) {
	s.prepare(at, list, i, item)
	s.put(at, i, i == list.Len(), item)
}

// prepare tests what must hold of a list for an item to go before its item i.
func (s *patchBuilder) prepare(at pointer, list manifest.Value, i int, item manifest.Value) {
	switch {
	case item.Type() != manifest.Map:
		// Such as args, where a flag that the chart has gained must not come twice.
		s.guard(at, list)
	case i > 0 && i < list.Len():
		s.identify(at, list, i)
	}
}

func (s *patchBuilder) put(list pointer, i int, last bool, item manifest.Value) {
	path := list.key("-")
	if !last {
		path = list.index(i)
		s.known.forgetBelow(list)
	}
	if !isContainerList(list) || !s.putSidecar(path, item) {
		s.emit(operation{op: "add", path: path, value: item})
	}
}

func (s *patchBuilder) removeItem(at pointer, list manifest.Value, i int) {
	if s.unguarded {
		s.identify(at, list, i)
	}
	s.guard(at.index(i), list.Index(i))
	s.emit(operation{op: "remove", path: at.index(i)})
	s.known.forgetBelow(at)
}

func (s *patchBuilder) remove(at pointer, old manifest.Value) {
	if at == annotations || s.unguarded && old.Type() == manifest.Map {
		for key, field := range old.Fields() {
			s.remove(at.key(key), field)
		}
		if at == annotations {
			return
		}
		// Unguarded values may be anything, but a key that we never saw is not ours to drop.
		s.test(at, valueOf(struct{}{}))
	}
	s.guard(at, old)
	s.emit(operation{op: "remove", path: at})
}

func (s *patchBuilder) write(op string, at pointer, value manifest.Value) {
	s.emit(operation{op: op, path: at, value: value})
	*s.known.at(at) = facts{value: true, tested: true}
}

// valueOf is for literals, which always marshal.
func valueOf(x any) manifest.Value {
	v, _ := manifest.ValueOf(x)
	return v
}
