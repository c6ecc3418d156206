package source

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
)

// kustomizations holds what the files around the input say of it: kustomize's, Flux's and kpt's.
// They are no part of the input, so their faults are not ours to report. Paths are real ones.
type kustomizations struct {
	graph     *kustomize.Graph
	found     map[string]*kustomize.Kustomization // by folder
	listedBy  map[string]string                   // of a file or folder: the folder of one that lists it
	fragments map[string]bool
	flux      []fluxKustomization // those with patches or components
	mutated   map[string]bool     // the folders whose Kptfile has mutators

	built            string          // the folder of -k
	looked, searched map[string]bool // folders, by readAbove and by search
}

func newKustomizations() kustomizations {
	return kustomizations{
		graph: kustomize.NewGraph(filesys.MakeFsOnDisk()), found: map[string]*kustomize.Kustomization{},
		listedBy: map[string]string{}, fragments: map[string]bool{}, mutated: map[string]bool{},
		looked: map[string]bool{}, searched: map[string]bool{},
	}
}

// readAround reads what may use the files of a folder. A hook or an editor names files, not the whole repository.
func (k *kustomizations) readAround(dir string) {
	if k.looked[dir] {
		return
	}
	for above := dir; !k.looked[above]; above = filepath.Dir(above) {
		k.looked[above] = true
		k.read(above)
		for _, kptfile := range documentsIn(filepath.Join(above, "Kptfile")) {
			k.mutated[above] = slices.ContainsFunc(mutatorsOf(kptfile), isForeign)
		}
		if isRepository(above) {
			break
		}
	}
	if root := repositoryOf(dir); root != "" {
		k.search(root)
	} else if working := files.RealPath("."); working != dir && within(working, dir) {
		k.search(working)
	}
}

func within(dir, path string) bool {
	inside, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inside)
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// repositoryOf returns the root of the Git repository that holds a folder, or "".
func repositoryOf(dir string) string {
	for ; !isRepository(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// The search outside the input is bounded, since a home folder can be a repository.
const (
	maxNeighbors    = 20_000 // folders
	maxNeighborSize = 1 << 20
)

// search reads the kustomizations in and below a folder, Flux's too.
func (k *kustomizations) search(root string) {
	_ = files.Walk(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case len(k.searched) >= maxNeighbors:
			return fs.SkipAll
		case entry.IsDir():
			if k.searched[path] || path != root && (strings.HasPrefix(entry.Name(), ".") || isChart(path)) {
				return fs.SkipDir
			}
			k.searched[path] = true
		case kustomize.IsFileName(entry.Name()):
			k.read(filepath.Dir(path))
		case hasManifestExtension(path):
			if data := readRegular(path, maxNeighborSize); bytes.Contains(data, []byte(kube.FluxKustomizationKind.Group+"/v")) {
				if f, err := manifest.Parse(path, data); err == nil {
					k.flux = append(k.flux, fluxKustomizationsIn(f)...)
				}
			}
		}
		return nil //nolint:nilerr // a folder that cannot be read is not the input
	})
}

// searchBeside looks for the overlays of a kustomization that is in no repository.
func (k *kustomizations) searchBeside(dir string) {
	if repositoryOf(dir) == "" {
		k.search(filepath.Dir(dir))
	}
}

// withNeighbors returns the kustomizations around the input, and the overlays that may use them.
func (k *kustomizations) withNeighbors() []*kustomize.Kustomization {
	for _, dir := range slices.Sorted(maps.Keys(k.found)) {
		if k.looked[dir] {
			k.searchBeside(dir)
		}
	}
	return slices.SortedFunc(maps.Values(k.found), func(a, b *kustomize.Kustomization) int { return strings.Compare(a.Path, b.Path) })
}

// read notes the entries of a folder's kustomization, and returns it or nil.
func (k *kustomizations) read(dir string) *kustomize.Kustomization {
	found := k.graph.In(dir)
	if found == nil || k.found[dir] != nil {
		return found
	}
	k.found[dir] = found
	fragments := found.Fragments()
	for i, entry := range slices.Concat(fragments, found.Listed()) {
		path := found.Resolve(entry)
		k.fragments[path] = k.fragments[path] || i < len(fragments)
		if k.listedBy[path] == "" && path != dir {
			k.listedBy[path] = dir
		}
	}
	return found
}
