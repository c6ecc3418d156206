package render

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/git"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/source"
)

// ConfigFile is the name of the config at a repository's root.
const ConfigFile = "chartmend.yaml"

// A Tree is a repository's files, in the work tree or at a revision. Its paths are absolute
// and hold no links.
type Tree struct {
	Root string
	Git  *git.Repository // nil outside one

	// Requests are those that our patches say they were written for.
	Requests []string

	given   string   // the root as the user spelt it
	top     string   // where git's top folder is, or else Root
	changed []string // in a revision, the real paths that the work tree has otherwise; nil if that is not known
	fromGit bool
	copies  map[string]string // the folders that hold other revisions of top, by commit

	kustomizationFiles []string
	manifests          []string           // the other YAML files that seem to hold objects
	declared           []*manifest.Object // the appliers' objects in them, before any build
	declaredClusters   []argocd.Cluster
	unreadable         []string // those that may hold such objects, and do not parse

	mu    sync.Mutex // rules look up origins in parallel
	files map[string]*parsedFile
}

type parsedFile struct {
	*manifest.File
	data  []byte // as it is on disk, in whatever encoding
	err   error
	named map[flux.Reference][]*manifest.Object // by kind and name
}

// Open reads the work tree below a folder.
func Open(ctx context.Context, dir string) (*Tree, error) {
	if !isDir(dir) {
		return nil, fmt.Errorf("--repo: %s is not a folder", dir)
	}
	t := &Tree{Root: files.RealPath(dir), given: dir}
	if t.top, t.Git = t.Root, git.Find(ctx, t.Root); t.Git != nil {
		t.top = t.Git.Root
	}
	return t, t.scan()
}

// OpenFolder reads a folder that holds another state of a tree.
func (t *Tree) OpenFolder(dir string) (*Tree, error) {
	other := &Tree{Root: files.RealPath(dir), top: files.RealPath(dir), given: dir, Git: t.Git}
	return other, other.scan()
}

// HasRevision reports whether git knows a name.
func (t *Tree) HasRevision(ctx context.Context, name string) bool {
	if t.Git == nil {
		return false
	}
	_, err := t.Git.Commit(ctx, name)
	return err == nil
}

// IsRevision reports whether the tree was read from git.
func (t *Tree) IsRevision() bool { return t.fromGit }

// OpenRevision reads a tree as a revision has it. The result lasts until the renderer is closed.
func (r *Renderer) OpenRevision(ctx context.Context, t *Tree, revision string) (*Tree, error) {
	other := &Tree{given: t.given, Git: t.Git, fromGit: true, copies: map[string]string{}}
	top, err := r.revision(ctx, other, revision)
	if err != nil {
		return nil, err
	}
	other.Root, other.top = rebase(t.Root, t.top, top), top
	other.changed = t.Git.Changed(ctx, revision)
	if err := os.MkdirAll(other.Root, 0o700); err != nil { // the folder may be newer
		return nil, err
	}
	return other, other.scan()
}

// revision returns a folder that holds the repository's files at a revision.
func (r *Renderer) revision(ctx context.Context, t *Tree, revision string) (string, error) {
	if t.Git == nil {
		return "", fmt.Errorf("%s is in no git repository, so there is no revision %s", t.given, revision)
	}
	commit, err := t.Git.Commit(ctx, revision)
	if err != nil || t.copies[commit] != "" {
		return t.copies[commit], err
	}
	dir, err := r.tempDir()
	if err == nil {
		err = t.Git.Export(ctx, commit, t.Git.Root, dir)
	}
	if err == nil {
		t.copies[commit] = dir
	}
	return dir, err
}

func (t *Tree) scan() error {
	t.files, t.copies = map[string]*parsedFile{}, map[string]string{}
	var patterns []gitignore.Pattern
	ignored := sourceignore.NewDefaultMatcher(nil, steps(t.Root))
	return files.Walk(t.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return files.Located(t.Shown(path), err)
		case entry.Type().IsRegular() && !ignored.Match(steps(path), false): // a link counts where a build follows it
			return t.note(path)
		case !entry.IsDir():
			return nil
		case path != t.Root && (strings.HasPrefix(entry.Name(), ".") || exists(filepath.Join(path, "Chart.yaml"))):
			return fs.SkipDir
		}
		more, err := sourceignore.ReadIgnoreFile(filepath.Join(path, sourceignore.IgnoreFile), steps(path))
		if len(more) > 0 {
			patterns = append(patterns, more...)
			ignored = sourceignore.NewDefaultMatcher(patterns, steps(t.Root))
		}
		return err
	})
}

func (t *Tree) note(path string) error {
	isKustomization := kustomize.IsFileName(filepath.Base(path))
	if !isKustomization && !IsYAML(path) || path == filepath.Join(t.Root, ConfigFile) {
		return nil
	}
	data, err := t.read(path)
	if err != nil || !source.IsManifest(path, data) {
		return err
	}
	if bytes.Contains(data, []byte(mark.Requested)) {
		t.Requests = append(t.Requests, mark.Read(string(data)).Requests...)
	}
	if isKustomization {
		t.kustomizationFiles = append(t.kustomizationFiles, path)
	} else {
		t.manifests = append(t.manifests, path)
	}
	text := bytes.ReplaceAll(data, []byte{0}, nil) // UTF-16
	if isKustomization || !slices.ContainsFunc(applierGroups, func(group string) bool { return bytes.Contains(text, []byte(group)) }) {
		return nil
	}
	if _, err := t.File(path); err != nil && !source.IsTemplate(data) {
		t.unreadable = append(t.unreadable, path)
	}
	for _, o := range t.Objects(path) {
		if flux.Owns(o.Group()) || asksForUnits(o) {
			t.declared = append(t.declared, o)
		}
		if remote, ok := argocd.ClusterOf(o); ok {
			t.declaredClusters = argocd.WithCluster(t.declaredClusters, remote)
		}
		if kube.KindOf(o) == flux.InstanceKind {
			t.declared = append(t.declared, flux.Sync(o)...)
		}
	}
	return nil
}

func (t *Tree) read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &manifest.Error{File: path, Cause: "not a regular file"}
	} else if err == nil && info.Size() > manifest.MaxInput {
		return nil, manifest.TooLarge(t.Shown(path))
	}
	data, err := os.ReadFile(path)
	return data, files.Located(t.Shown(path), err)
}

// File returns a parsed file, named by its path, which nobody may edit.
func (t *Tree) File(path string) (*manifest.File, error) {
	f := t.parsed(path)
	return f.File, f.err
}

// Data returns a file's bytes as they were when it was first parsed.
func (t *Tree) Data(path string) []byte { return t.parsed(path).data }

func (t *Tree) parsed(path string) *parsedFile {
	t.mu.Lock()
	defer t.mu.Unlock()
	f, ok := t.files[path]
	if ok {
		return f
	}
	f = &parsedFile{named: map[flux.Reference][]*manifest.Object{}}
	if f.data, f.err = t.read(path); f.err == nil {
		f.File, f.err = manifest.Parse(path, f.data)
	}
	if t.files[path] = f; f.err == nil {
		for _, o := range f.Objects() {
			f.named[nameOf(o.Ref)] = append(f.named[nameOf(o.Ref)], o)
		}
	}
	return f
}

// Objects returns none for a file that does not parse; the build that reads it says why.
func (t *Tree) Objects(path string) []*manifest.Object {
	if f, err := t.File(path); err == nil {
		return f.Objects()
	}
	return nil
}

// Current returns where a file of another revision would be in this one.
func (t *Tree) Current(path string) string {
	for _, top := range t.copies {
		if within(top, path) {
			return rebase(path, top, t.top)
		}
	}
	return path
}

// sameChart returns the work tree's copy of a revision's chart if they are the same, so that it is loaded once.
func (t *Tree) sameChart(dir string) string {
	if t.changed == nil || !within(t.top, dir) {
		return dir
	}
	same := rebase(dir, t.top, t.Git.Root)
	metadata, _ := os.ReadFile(filepath.Join(dir, "Chart.yaml")) // an archive has none
	if bytes.Contains(metadata, []byte("file://")) || !exists(same) || slices.ContainsFunc(t.changed, func(path string) bool { return within(same, path) }) {
		return dir
	}
	return same
}

// Relative spells a path from the tree's root, as Flux's objects do.
func (t *Tree) Relative(path string) string {
	relative, _ := filepath.Rel(t.Root, t.Current(path))
	return filepath.ToSlash(cmp.Or(relative, path))
}

// Shown spells a path so that the user can open it.
func (t *Tree) Shown(path string) string { return filepath.Join(t.given, t.Relative(path)) }

// Explain spells the paths in another program's error from the tree's root, on one line.
func (t *Tree) Explain(message string) string {
	for _, top := range t.copies {
		message = strings.ReplaceAll(message, top, t.top)
	}
	message = strings.NewReplacer(t.Root+string(filepath.Separator), "", t.Root, ".").Replace(message)
	return strings.Join(strings.Fields(message), " ")
}
