package source

import (
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A branch is one entry of a folder, with the objects in and below it.
type branch struct {
	name    string
	isFile  bool
	objects []*manifest.Object
}

// environmentsOf divides objects where a folder's entries cannot all be meant for
// one cluster. It returns one group if they can.
func environmentsOf(objects []*manifest.Object, pathOf func(*manifest.Object) string) [][]*manifest.Object {
	branches := branchesOf(objects, func(o *manifest.Object) string { return strings.TrimPrefix(pathOf(o), "/") })
	var groups [][]*manifest.Object
	var rest []*manifest.Object
	alternative := alternatives(branches)
	for i, b := range branches {
		inner := [][]*manifest.Object{b.objects}
		if !b.isFile {
			inner = environmentsOf(b.objects, func(o *manifest.Object) string {
				return strings.TrimPrefix(strings.TrimPrefix(pathOf(o), "/"), b.name)
			})
		}
		if alternative[i] || len(inner) > 1 {
			groups = append(groups, inner...)
		} else {
			rest = append(rest, b.objects...)
		}
	}
	if len(groups) == 0 {
		return [][]*manifest.Object{objects}
	}
	if len(rest) > 0 {
		groups = append(groups, rest)
	}
	return groups
}

func branchesOf(objects []*manifest.Object, pathOf func(*manifest.Object) string) []branch {
	var branches []branch
	position := map[string]int{}
	for _, o := range objects {
		name, _, isFolder := strings.Cut(pathOf(o), "/")
		if _, ok := position[name]; !ok {
			position[name], branches = len(branches), append(branches, branch{name: name, isFile: !isFolder})
		}
		branches[position[name]].objects = append(branches[position[name]].objects, o)
	}
	return branches
}

// alternatives returns the branches that stand in for each other, since they define the same objects.
func alternatives(branches []branch) map[int]bool {
	if len(branches) < 2 {
		return nil
	}
	type identity struct {
		kind            kube.Kind
		namespace, name string
	}
	first, shared := map[identity]int{}, map[[2]int]int{}
	for i, b := range branches {
		for _, o := range b.objects {
			id := identity{kube.KindOf(o), o.Namespace, o.Name}
			// Several apps of one cluster often bring the same Namespace or CRD.
			if o.Name == "" || kube.IsHook(o) || o.IsCRD() || o.Kind == "Namespace" {
				continue
			}
			if j, ok := first[id]; !ok {
				first[id] = i
			} else if j != i {
				shared[[2]int{j, i}]++
			}
		}
	}
	found := map[int]bool{}
	for pair, n := range shared {
		// One object in two files of one folder is more likely a mistake, which duplicate-object reports.
		if n > 1 || !branches[pair[0]].isFile || !branches[pair[1]].isFile {
			found[pair[0]], found[pair[1]] = true, true
		}
	}
	return found
}
