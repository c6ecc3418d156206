package render

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/kustomize"
)

// An artifact is the files that an applier gets from a source, as a view of the disk.
type artifact struct {
	filesys.FileSystem
	graph *kustomize.Graph

	root      string
	pinned    string // the revision, if it is not the work tree
	unfetched error  // git lacks that revision
	certain   bool   // the source is known to be this repository, so a path that it lacks is a fault

	ignored gitignore.Matcher // nil if nothing is
	sparse  []string
	noLinks bool // source-controller packs no symbolic links
	mounts  []mount

	listed sync.Once
	names  []string
}

// A mount is a folder that a GitRepository includes from another.
type mount struct {
	at, from string
	source   *artifact // nil if the other is not this repository
}

func newArtifact(root string) *artifact {
	a := &artifact{FileSystem: filesys.MakeFsOnDisk(), root: root, certain: true}
	a.graph = kustomize.NewGraph(a)
	return a
}

// filter leaves out what source-controller does. One pattern of the user's drops its defaults, but for Git's files.
func (a *artifact) filter(patterns []gitignore.Pattern, spec flux.GitRepository) {
	domain := steps(a.root)
	patterns = slices.Concat(patterns, sourceignore.ReadPatterns(strings.NewReader(spec.Ignore), domain))
	if len(patterns) == 0 {
		patterns = sourceignore.DefaultPatterns(domain)
	}
	a.ignored = sourceignore.NewMatcher(append(sourceignore.VCSPatterns(domain), patterns...))
	for _, dir := range spec.SparseCheckout {
		a.sparse = append(a.sparse, join(a.root, dir))
	}
}

// locate follows a path through the mounts. The artifact is nil if it leads to another repository.
func (a *artifact) locate(path string) (*artifact, string) {
	for _, m := range a.mounts {
		if within(m.at, path) {
			return m.source, rebase(path, m.at, m.from)
		}
	}
	return a, path
}

// real returns where on the disk a path is, or "" if the artifact does not have it.
func (a *artifact) real(path string) string {
	if a.dropsLink(path) {
		return ""
	}
	a, path = a.locate(files.RealPath(path))
	if a == nil || !exists(path) || !a.Holds(path) {
		return ""
	}
	return path
}

// dropsLink reports whether a path is, or goes through, a symbolic link that the artifact lacks.
func (a *artifact) dropsLink(path string) bool {
	return a.noLinks && within(a.root, path) && files.RealPath(path) != filepath.Clean(path)
}

// lacks names what a folder has on the disk and not in the artifact, from that folder.
func (a *artifact) lacks(dir string) (names []string) {
	_ = files.Walk(dir, func(path string, entry fs.DirEntry, err error) error { // whoever reads the folder names what it cannot
		if err == nil && !a.has(path, entry) {
			names = append(names, filepath.ToSlash(rebase(path, dir, ".")))
		}
		return nil
	})
	return names
}

func (a *artifact) has(path string, entry fs.DirEntry) bool {
	return (!a.noLinks || entry.Type() != fs.ModeSymlink) && a.Holds(path)
}

// Holds reports whether the applier would get a file, which need not exist.
func (a *artifact) Holds(path string) bool {
	switch {
	case !within(a.root, path):
		return slices.ContainsFunc(a.mounts, func(m mount) bool { return m.source != nil && m.source.Holds(path) })
	case a.ignored == nil || isDir(path):
		return true
	}
	checkedOut := len(a.sparse) == 0 || slices.ContainsFunc(a.sparse, func(dir string) bool { return within(dir, path) })
	return checkedOut && !a.ignored.Match(steps(path), false)
}

func (a *artifact) Exists(path string) bool { return a.real(path) != "" }

func (a *artifact) IsDir(path string) bool { return isDir(a.real(path)) }

func (a *artifact) ReadFile(path string) ([]byte, error) {
	if found := a.real(path); found != "" {
		return a.FileSystem.ReadFile(found)
	}
	return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

func (a *artifact) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if found := a.real(path); found != "" {
		return a.FileSystem.CleanedAbs(found)
	}
	return "", "", &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
}

func (a *artifact) Walk(dir string, visit filepath.WalkFunc) error {
	return files.Walk(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return visit(path, nil, err)
		}
		if !a.has(path, entry) {
			return nil
		}
		info, err := entry.Info()
		return visit(path, info, err)
	})
}

// hasFolder reports whether the artifact has a file below a path. Neither git nor Flux keeps an empty folder.
func (a *artifact) hasFolder(dir string) (found bool) {
	_ = a.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if found = err == nil && !info.IsDir(); found || err != nil {
			return fs.SkipAll
		}
		return nil
	})
	return found && isDir(dir)
}
