package render

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/git"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/source"
)

// argo holds what a pass has worked out about Argo CD.
type argo struct {
	artifacts map[[2]string]*artifact // by root and revision
	roots     map[string]string       // by address, of those that some declared path speaks for; nil until they are needed
	tags      func() []string
	apis      map[string]*apis // by destination
	settings  source.Comparison
	watchers  []watcher
}

// checkout returns the files of a git repository that Argo CD reads, if that is this one.
// Without two addresses to compare, only a file that has finds here speaks for it.
func (p *pass) checkout(url, revision string, has func(*artifact) bool) (*artifact, error) {
	address := git.Address(url)
	root := p.rootFor(address, func(root string) bool { return root == p.declaredRoots()[address] || has(p.rootedAt(root, "")) })
	if root == "" {
		return nil, notInspected("its source, %s, is not this repository", address).next("run chartmend in that repository")
	}
	p.sources.rootIn, p.sources.rootAbove = p.sources.rootIn || root == p.Root, p.sources.rootAbove || root != p.Root
	return p.rootedAt(root, argocd.Pinned(revision, p.argo.tags)), nil
}

// rootFor returns the folder that an address means, or "". A subfolder of git's may be a copy of any repository.
func (p *pass) rootFor(address string, has func(root string) bool) string {
	switch known := len(p.addresses()) > 0 && address != ""; {
	case known && slices.Contains(p.addresses(), address):
		return p.top
	case (!known || p.Root != p.top) && has(p.Root):
		return p.Root
	case !known && p.Root != p.top && has(p.top):
		return p.top
	}
	return ""
}

// declaredRoots lets one Application's path speak for its repository, so that another's missing one is a fault.
func (p *pass) declaredRoots() map[string]string {
	if p.argo.roots != nil {
		return p.argo.roots
	}
	p.argo.roots = map[string]string{}
	for _, o := range p.declared {
		if kube.KindOf(o) != argocd.ApplicationKind {
			continue
		}
		app, _ := argocd.Read(o)
		for _, s := range app.Sources {
			if address := git.Address(s.RepoURL); s.Chart == "" && p.argo.roots[address] == "" {
				p.argo.roots[address] = p.rootFor(address, func(root string) bool { return p.speaksFor(p.rootedAt(root, ""), s) })
			}
		}
	}
	return p.argo.roots
}

// speaksFor reports whether a source's path is evidence of its repository. Every repository has a root,
// and that of another is mostly a chart.
func (p *pass) speaksFor(a *artifact, s argocd.Source) bool {
	dir := join(a.root, s.Path)
	if dir != a.root || s.Path == "" {
		return s.Path != "" && a.hasFolder(dir)
	}
	return s.Directory.Recurse || a.graph.In(dir) != nil && s.Helm.ValueFiles == nil
}

// rootedAt returns the artifact of a folder. For a revision that git lacks it is the work tree's, and unfetched.
func (p *pass) rootedAt(root, pinned string) *artifact {
	key := [2]string{root, pinned}
	if p.argo.artifacts[key] == nil {
		a := newArtifact(root)
		if a.pinned = pinned; pinned != "" {
			if top, err := p.revision(p.ctx, p.Tree, pinned); err == nil {
				a.root = rebase(root, p.top, top)
			} else {
				a.unfetched = notInspected("its source pins %s, which git does not have here", strings.TrimPrefix(pinned, "refs/tags/")).next("fetch that revision")
			}
		}
		p.argo.artifacts[key] = a
	}
	return p.argo.artifacts[key]
}

// Names lists the artifact's files, from its root.
func (a *artifact) Names() []string {
	a.listed.Do(func() {
		_ = a.Walk(a.root, func(path string, info fs.FileInfo, err error) error { // what cannot be read is not listed
			if err == nil && info.IsDir() && info.Name() == ".git" {
				return fs.SkipDir
			} else if err == nil && !info.IsDir() {
				a.names = append(a.names, a.relative(path))
			}
			return nil
		})
		slices.Sort(a.names)
	})
	return a.names
}

// Read reads a file that is named from the root.
func (a *artifact) Read(name string) ([]byte, error) { return a.ReadFile(join(a.root, name)) }

func (a *artifact) relative(path string) string { return relative(a.root, path) }

func relative(dir, path string) string {
	name, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(name)
}
