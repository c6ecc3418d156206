package source

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A View is objects that are applied together, and so are evidence about each other.
type View struct {
	Objects []*manifest.Object

	// Partial says why the cluster may get more than these objects show, and which
	// command sees the whole. It is empty for a complete view.
	Partial string
}

const (
	inKustomization = "an overlay may change what a kustomization lists; " + buildSeesAll
	inEnvironments  = "the input holds several environments; chartmend check on the files of one, or check --repo, sees the whole"
	buildSeesAll    = "chartmend check -k on the overlay, or check --repo, sees the whole"
	repoSeesAll     = "chartmend check --repo sees the whole"
)

// Views divides the objects of a loaded unit that are bound for a cluster. Most
// units are one complete view. There is always at least one.
func (u *Unit) Views() []View {
	objects, owners := u.deployable()
	if u.kustomizations.built != "" {
		return []View{{Objects: objects, Partial: u.builtOn()}}
	}
	var loose, listed []*manifest.Object
	var views []View
	position := map[string]int{}
	for _, o := range objects {
		owner := owners(o)
		if owner == "" {
			loose = append(loose, o)
			continue
		}
		listed = append(listed, o)
		if _, ok := position[owner]; !ok {
			position[owner], views = len(views), append(views, View{Partial: inKustomization})
		}
		views[position[owner]].Objects = append(views[position[owner]].Objects, o)
	}
	if len(loose) == 0 && len(views) > 0 {
		return views
	}
	environments := environmentsOf(loose, u.PathOf)
	if len(environments) == 1 {
		return append(views, View{Objects: loose, Partial: u.changedElsewhere(loose, listed)})
	}
	for _, objects := range environments {
		views = append(views, View{Objects: objects, Partial: inEnvironments})
	}
	return views
}

// builtOn says what builds further on the kustomization of -k, or returns "". Our own
// exports do not count: a second one would then drop the repairs of the first.
func (u *Unit) builtOn() string {
	k := &u.kustomizations
	k.readAround(k.built)
	k.searchBeside(k.built)
	if overlay := k.listedBy[k.built]; overlay != "" {
		return fmt.Sprintf("%s builds on this kustomization, and may change it; %s", relative(k.found[overlay].Path), buildSeesAll)
	}
	return k.changedLater(k.built, k.flux, true)
}

// changedElsewhere says what else in or around the input may change objects that no kustomization lists, or returns "".
func (u *Unit) changedElsewhere(loose, listed []*manifest.Object) string {
	if o := kube.InjectorAmong(listed, loose); o != nil {
		return fmt.Sprintf("%s, which a kustomization lists, may add a sidecar; %s", o, repoSeesAll)
	}
	u.kustomizations.notePackage(u.Objects())
	flux, seen := u.fluxKustomizations(), map[string]bool{}
	for _, o := range loose {
		file := filepath.FromSlash(u.PathOf(o))
		if dir := filepath.Dir(file); file != "" && !seen[dir] {
			seen[dir] = true
			if why := u.kustomizations.changedLater(dir, flux, u.Destination == Patches); why != "" {
				return why
			}
		}
	}
	return u.leftOut(loose)
}

// deployable returns the objects that are bound for a cluster, and the folder of
// the kustomization that lists one, if any. A kpt package hands us its
// kustomizations and their patches among its objects.
func (u *Unit) deployable() (objects []*manifest.Object, owner func(*manifest.Object) string) {
	fragments, listed := map[string]bool{}, map[string]string{}
	for _, f := range u.Files {
		for _, o := range f.AllObjects() {
			if !kube.IsLocalConfig(o) {
				objects = append(objects, o)
			} else if at := kube.PackagePath(o); at != "" && kube.IsKustomization(o) {
				k := kustomize.FromDocument(at, o.Root())
				for _, name := range k.Fragments() {
					fragments[path.Join(path.Dir(at), name)] = true
				}
				for _, name := range k.Listed() {
					listed[path.Join(path.Dir(at), name)] = path.Dir(at)
				}
			}
		}
	}
	if len(fragments) > 0 {
		objects = slices.DeleteFunc(objects, func(o *manifest.Object) bool { return fragments[path.Clean(kube.PackagePath(o))] })
	}
	return objects, func(o *manifest.Object) string {
		if len(listed) > 0 {
			return listed[path.Clean(kube.PackagePath(o))]
		}
		return u.onDisk[o.File()].kustomization
	}
}

// PathOf returns the file in which the user keeps the object, with slashes.
func (u *Unit) PathOf(o *manifest.Object) string {
	if file, ok := u.onDisk[o.File()]; ok && o.File().ResourceList() == nil {
		return filepath.ToSlash(file.path)
	}
	return kube.PackagePath(o)
}
