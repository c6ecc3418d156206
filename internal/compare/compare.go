// Package compare pairs two sets of objects, and says where a pair differs. The sets may
// be two versions of an input, or two renders of it with one thing changed.
package compare

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

// A Pair is one object in two states. A side is nil if that state lacks the object.
type Pair struct{ Before, After *manifest.Object }

// An Identity is what makes two manifests one object to the API server.
type Identity struct {
	kube.Kind
	Namespace, Name string
}

// IdentityOf leaves out the API version, and a namespace that the kind does not have.
func IdentityOf(o *manifest.Object) Identity {
	id := Identity{kube.KindOf(o), cmp.Or(o.Namespace, o.File().Namespace), o.Name}
	if namespaced, known := schema.Namespaced(o.Group(), o.Kind); known && !namespaced {
		id.Namespace = ""
	}
	return id
}

// Objects returns a pair for each object of after, in its order, and then for each that only before has.
//
// An object that names no namespace pairs with one that does, if nothing else is left for either. Where
// several have one identity, those for which place gives the same text pair first. It may be nil.
func Objects(before, after []*manifest.Object, place func(*manifest.Object) string) []Pair {
	type key struct {
		Identity
		place string
	}
	pairs, taken := make([]Pair, len(after)), make(map[*manifest.Object]bool, len(before))
	match := func(keyOf func(*manifest.Object) key, fits func(candidates []*manifest.Object, o *manifest.Object) bool) {
		free := map[key][]*manifest.Object{}
		for _, o := range before {
			if !taken[o] {
				k := keyOf(o)
				free[k] = append(free[k], o)
			}
		}
		for i, o := range after {
			if pairs[i].After = o; pairs[i].Before != nil {
				continue
			}
			if k := keyOf(o); len(free[k]) > 0 && (fits == nil || fits(free[k], o)) {
				pairs[i].Before, taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	if place != nil {
		match(func(o *manifest.Object) key { return key{IdentityOf(o), place(o)} }, nil)
	}
	match(func(o *manifest.Object) key { return key{Identity: IdentityOf(o)} }, nil)
	match(func(o *manifest.Object) key { return key{Identity: Identity{Kind: kube.KindOf(o), Name: o.Name}} },
		func(candidates []*manifest.Object, o *manifest.Object) bool {
			return len(candidates) == 1 && kube.MayBeOneNamespace(IdentityOf(candidates[0]).Namespace, IdentityOf(o).Namespace)
		})
	var gone []Pair
	for _, o := range before {
		if !taken[o] {
			gone = append(gone, Pair{Before: o})
		}
	}
	return slices.Concat(pairs, gone)
}

// A Difference is one place in two values. One side may be missing.
type Difference struct{ Before, After manifest.Value }

// Values returns the smallest places at which two values differ. Lists of different lengths differ as a whole.
func Values(before, after manifest.Value) []Difference { return appendDifferences(nil, before, after) }

func appendDifferences(all []Difference, before, after manifest.Value) []Difference {
	switch {
	case !before.Exists() && !after.Exists(), before.Equal(after):
	case before.Type() == manifest.List && after.Type() == manifest.List && before.Len() == after.Len():
		for i, item := range after.All {
			all = appendDifferences(all, before.Index(i), item)
		}
	case before.Type() == manifest.Map && after.Type() == manifest.Map:
		for key, field := range after.Fields() {
			if field.Exists() {
				all = appendDifferences(all, before.Get(key), field)
			}
		}
		for key, field := range before.Fields() {
			if !after.Has(key) && field.Exists() {
				all = append(all, Difference{field, after.Get(key)})
			}
		}
	default:
		all = append(all, Difference{before, after})
	}
	return all
}
