package source

import (
	"maps"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// layers says how the kustomizations on disk use each other, by real path.
type layers struct {
	users      map[string][]string       // of a file or folder: the folders that list it
	components map[string][]string       // that a folder lists
	resources  map[string][]string       // likewise
	objects    map[string][]manifest.Ref // in those of the resources that have been read
	known      map[string]map[string]bool
}

func layersOf(holders []patchHolder) layers {
	l := layers{
		users: map[string][]string{}, components: map[string][]string{}, resources: map[string][]string{},
		objects: map[string][]manifest.Ref{}, known: map[string]map[string]bool{},
	}
	for _, h := range holders {
		if !h.onDisk {
			continue
		}
		for _, entry := range slices.Concat(h.Resources, h.Bases) { //nolint:staticcheck // repositories still use bases
			path := h.Resolve(entry)
			l.users[path], l.resources[h.Dir] = append(l.users[path], h.Dir), append(l.resources[h.Dir], path)
		}
		for _, entry := range h.Components {
			path := h.Resolve(entry)
			l.users[path], l.components[h.Dir] = append(l.users[path], h.Dir), append(l.components[h.Dir], path)
		}
	}
	return l
}

// over returns the folders whose patches can reach a file: those that use it at any depth, and their Components.
func (l layers) over(file string) map[string]bool {
	if l.known[file] == nil {
		users, all := map[string]bool{}, map[string]bool{}
		follow(l.users, file, users)
		for dir := range users {
			follow(l.components, dir, all)
		}
		l.known[file] = all
	}
	return l.known[file]
}

// fileWith returns a file that one of the folders lists and that has the object, or "".
func (l layers) fileWith(object manifest.Ref, dirs map[string]bool) string {
	same := func(ref manifest.Ref) bool {
		return ref.Kind == object.Kind && ref.Name == object.Name && kube.MayBeOneNamespace(ref.Namespace, object.Namespace)
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		for _, file := range l.resources[dir] {
			if slices.ContainsFunc(l.objectsIn(file), same) {
				return file
			}
		}
	}
	return ""
}

func (l layers) objectsIn(file string) []manifest.Ref {
	refs, read := l.objects[file]
	if !read {
		for _, document := range documentsIn(file) {
			metadata := document.Get("metadata")
			refs = append(refs, manifest.Ref{Kind: document.Get("kind").Str(), Namespace: metadata.Get("namespace").Str(), Name: metadata.Get("name").Str()})
		}
		l.objects[file] = refs
	}
	return refs
}

// follow marks a path and all that the edges lead to from it.
func follow(edges map[string][]string, from string, reached map[string]bool) {
	if reached[from] {
		return
	}
	reached[from] = true
	for _, to := range edges[from] {
		follow(edges, to, reached)
	}
}
