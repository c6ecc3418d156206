package rule

import (
	"fmt"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// A Pass is what a rule works with.
type Pass struct {
	// Index holds the objects, excluded ones too, since they are still evidence.
	// It is nil for Each.
	*kube.Index

	// Units are where the objects come from: a pipe's one unit, or all of a repository's cluster.
	Units []*source.Unit

	// Unit is that of the object for Each, and that of the index for a PerUnit rule. Otherwise it is the first.
	Unit *source.Unit

	// Previous holds the loaded units of the cluster before the upgrade, with the objects as they were
	// applied. It is empty if there is nothing to compare with. A finding may be about one of their objects.
	Previous []*source.Unit

	// UnitOf returns the unit that owns an object.
	UnitOf func(*manifest.Object) *source.Unit

	// Unseen names a unit that was not inspected and could hold objects in a namespace, or
	// returns "". An empty namespace asks about any. What is missing there is no fault.
	Unseen func(namespace string) string

	// Report records a finding. Nothing changes while the rule runs: the engine
	// applies the fixes afterwards, in the order in which they were reported.
	Report func(Finding)

	// Excluded reports whether the user keeps this rule away from the object.
	// Report sees to that; a rule needs it only to save work or to choose another way.
	Excluded func(*manifest.Object) bool

	// Partial reports whether the object is seen only in part, as in a base that an overlay may change.
	Partial func(*manifest.Object) bool

	// Memo backs Shared.
	Memo map[reflect.Type]any
}

// Shared returns the result of compute, which rules share by its type until one
// of them has changed something. For Each, it is shared within one object.
func Shared[T any](p *Pass, compute func() T) T {
	key := reflect.TypeFor[T]()
	if result, ok := p.Memo[key].(T); ok {
		return result
	}
	result := compute()
	p.Memo[key] = result
	return result
}

// Refuse fails the run because a request cannot be honoured. The setting is its
// path in config, such as "websockets[0]", and at is the obstacle, if that has a place.
func (p *Pass) Refuse(setting string, at manifest.Value, reason, remedy string) {
	if o := at.Object(); o != nil && p.Excluded(o) {
		at = manifest.Value{} // a finding about it would be dropped
	}
	if at.Object() != nil && setting != "" {
		reason = setting + " cannot be honoured: " + reason
	}
	p.Report(Finding{Severity: Error, Requested: true, Setting: setting, At: at, Message: reason, Remedy: remedy})
}

// Targets returns the objects that a target in config selects and that accept
// allows; what names those for the user. If there are none, the run fails with a
// finding at setting, such as "websockets[0].target".
func (p *Pass) Targets(setting string, selector types.Selector, what string, accept func(*manifest.Object) bool) []*manifest.Object {
	fail := func(remedy, format string, args ...any) []*manifest.Object {
		p.Refuse(setting, manifest.Value{}, fmt.Sprintf(format, args...), remedy)
		return nil
	}
	target, err := kube.NewTarget(selector)
	if err != nil {
		return fail("correct the target", "%v", err)
	}
	objects := slices.DeleteFunc(p.Select(target), func(o *manifest.Object) bool { return !accept(o) })
	if len(objects) == 0 {
		p.Report(Unmatched(setting, target, what))
		return nil
	}
	first := objects[0]
	if objects = slices.DeleteFunc(objects, p.Excluded); len(objects) == 0 {
		return fail("remove the entry or the exclusion", "the target %s matches only what is excluded or ignored, such as %s", target, first)
	}
	return objects
}

// Unmatched returns the finding that fails the run for a target that selects nothing.
func Unmatched(setting string, target kube.Target, what string) Finding {
	return Finding{
		Severity: Error, Requested: true, Unmatched: true, Setting: setting,
		Message: fmt.Sprintf("the target %s matches no %s in the input", target, what),
		Remedy:  "correct the target, or remove the entry",
	}
}
