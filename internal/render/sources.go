package render

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/git"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// sources holds what a pass has worked out about Flux's sources.
type sources struct {
	artifacts map[string]*artifact // by the source's name and spec
	patterns  map[string][]gitignore.Pattern
	declared  map[flux.Reference][]*manifest.Object // by kind and name
	addresses []string                              // of this repository; nil until they are needed
	rootIn    bool                                  // some source has its root in the tree
	rootAbove bool
}

// source returns one of Flux's sources as the cluster gets it, or nil. A
// kustomization that nothing applies can use one that another folder defines.
func (p *pass) source(c *cluster, ref flux.Reference) *manifest.Object {
	if found, ok := c.find(ref); ok {
		return found.applied()
	}
	if p.sources.declared == nil {
		p.sources.declared = map[flux.Reference][]*manifest.Object{}
		for _, o := range p.declared {
			p.sources.declared[nameOf(o.Ref)] = append(p.sources.declared[nameOf(o.Ref)], o)
		}
	}
	var found *manifest.Object
	for _, o := range p.sources.declared[flux.Reference{Kind: ref.Kind, Name: ref.Name}] {
		switch {
		case !ref.Matches(o):
		case found == nil:
			found = o
		case !found.Get("spec").Equal(o.Get("spec")):
			return nil
		}
	}
	return found
}

// pathIn returns the artifact that has a path of a source, and where on this machine that is.
// For a revision that git lacks it returns those of the work tree, with the error.
func (p *pass) pathIn(c *cluster, ref flux.Reference, inside string) (*artifact, string, error) {
	if strings.Contains(inside, "${") {
		return nil, "", notInspected("the path %s holds a variable whose value is not in the repository", inside)
	}
	if ref.Kind == "ExternalArtifact" {
		return p.pathInGenerated(c, ref, inside)
	}
	a, err := p.artifact(c, ref, true)
	if err != nil {
		return nil, "", err
	}
	linked := a.dropsLink(filepath.Join(a.root, filepath.FromSlash(path.Clean("/"+inside))))
	a, found := a.locate(join(a.root, inside))
	switch {
	case a == nil:
		return nil, "", notInspected("%s includes %s from another repository", ref, inside)
	case !a.certain && (!exists(found) || found == a.root && !p.isOnlyRepository(c, ref)):
		return nil, "", otherRepository(ref)
	case linked && a.unfetched == nil:
		return a, found, throughLink(inside)
	}
	return a, found, a.unfetched
}

func throughLink(path string) *fault {
	return broken("the path %s goes through a symbolic link, which Flux leaves out of its source", path).next("name what the link points at")
}

func otherRepository(ref flux.Reference) error {
	return notInspected("its source, %s, is not this repository", ref).next("run chartmend in that repository")
}

func (p *pass) artifact(c *cluster, ref flux.Reference, withIncludes bool) (*artifact, error) {
	var spec flux.GitRepository
	key, o := ref.String(), p.source(c, ref)
	if o != nil {
		text, _ := o.Get("spec").MarshalJSON()
		key += string(text)
		spec, _ = flux.Decode[flux.GitRepository](o) // the rules report a wrong type
	}
	if a := p.sources.artifacts[key]; a != nil {
		return a, nil
	}
	// Without two addresses to compare, only a path that exists here speaks for it.
	certain := ref.Name == flux.BootstrapName
	if address := git.Address(spec.URL); !certain && ref.Kind == "GitRepository" && address != "" && !strings.Contains(address, "$") && len(p.addresses()) > 0 {
		if certain = slices.Contains(p.addresses(), address); !certain {
			return nil, otherRepository(ref)
		}
	}
	a := newArtifact(p.rootOf(ref))
	if a.certain = certain || o == nil && p.usesOnly(ref); ref.Kind == "GitRepository" {
		a.pinned, a.noLinks = spec.Pinned(p.tags), true
	}
	if a.pinned != "" {
		if top, err := p.revision(p.ctx, p.Tree, a.pinned); err == nil {
			a.root = rebase(a.root, p.top, top)
		} else {
			a.unfetched = notInspected("%s pins %s, which git does not have here", ref, strings.TrimPrefix(a.pinned, "refs/tags/")).next("fetch that revision")
		}
	}
	if p.sources.artifacts == nil {
		p.sources.artifacts, p.sources.patterns = map[string]*artifact{}, map[string][]gitignore.Pattern{}
	}
	if _, ok := p.sources.patterns[a.root]; !ok {
		p.sources.patterns[a.root], _ = sourceignore.LoadIgnorePatterns(a.root, steps(a.root)) // a build names a folder that it cannot read
	}
	if a.filter(p.sources.patterns[a.root], spec); !withIncludes {
		return a, nil
	}
	for _, include := range spec.Include {
		m := mount{at: join(a.root, cmp.Or(include.ToPath, include.Repository.Name))}
		included := flux.Reference{Kind: ref.Kind, Name: include.Repository.Name, Namespace: ref.Namespace}
		if other, err := p.artifact(c, included, false); err == nil && other.certain && other.unfetched == nil {
			m.source, m.from = other, join(other.root, include.FromPath)
		}
		a.mounts = append(a.mounts, m)
	}
	p.sources.artifacts[key] = a
	return a, nil
}

func (p *pass) tags() []string {
	if p.Git == nil {
		return nil
	}
	return p.Git.Tags(p.ctx)
}

// addresses returns those of the repository's git remotes, and of its bootstrap.
func (p *pass) addresses() []string {
	if p.sources.addresses == nil {
		var urls []string
		if p.Git != nil {
			urls = p.Git.Remotes(p.ctx)
		}
		for _, o := range p.declared {
			if o.Kind == "GitRepository" && o.Name == flux.BootstrapName {
				urls = append(urls, o.Get("spec", "url").Str())
			}
		}
		p.sources.addresses = []string{}
		for _, url := range urls {
			if address := git.Address(url); address != "" {
				p.sources.addresses = append(p.sources.addresses, address)
			}
		}
	}
	return p.sources.addresses
}

// isOnlyRepository reports whether all GitRepositories that the tree defines have the URL of this one.
func (p *pass) isOnlyRepository(c *cluster, ref flux.Reference) bool {
	own := p.source(c, ref)
	return own == nil || own.Kind == "GitRepository" && !slices.ContainsFunc(p.declared, func(o *manifest.Object) bool {
		return o.Kind == own.Kind && !o.Get("spec", "url").Equal(own.Get("spec", "url"))
	})
}

// usesOnly reports whether every Flux Kustomization has this source.
func (p *pass) usesOnly(ref flux.Reference) bool {
	return !slices.ContainsFunc(p.declared, func(o *manifest.Object) bool {
		return kube.KindOf(o) == kube.FluxKustomizationKind && o.Get("spec", "sourceRef", "name").Str() != ref.Name
	})
}

// rootOf returns the folder that a source's paths start from: the one in which most of them exist.
// That is the tree's root, or git's above it, or a subfolder that is pushed as an artifact.
func (p *pass) rootOf(ref flux.Reference) string {
	candidates, paths, seen := []string{p.Root, p.top}, map[string]bool{}, map[string]bool{}
	for _, o := range p.declared {
		spec, key := o.Get("spec"), "path"
		if o.Kind == kube.HelmReleaseKind.Name {
			spec, key = spec.Get("chart", "spec"), "chart"
		}
		if inside := path.Clean("/" + spec.Get(key).Str()); inside != "/" && spec.Get("sourceRef", "name").Str() == ref.Name && spec.Get("sourceRef", "kind").Str() == ref.Kind {
			paths[inside] = true
			for dir := filepath.Dir(o.File().Name); within(p.Root, dir) && !seen[dir]; dir = filepath.Dir(dir) {
				candidates, seen[dir] = append(candidates, dir), true
			}
		}
	}
	const enough = 20
	sample := slices.Sorted(maps.Keys(paths))
	sample = sample[:min(len(sample), enough)]
	root, most := p.Root, 0
	for _, dir := range candidates {
		if most == len(sample) {
			break
		}
		found := 0
		for _, inside := range sample {
			if exists(filepath.Join(dir, inside)) {
				found++
			}
		}
		// A subfolder must have them all, or it may only happen to have one of that name.
		if found > most && (within(dir, p.Root) || most == 0 && found == len(sample) || found > 2*most+1) {
			root, most = dir, found
		}
	}
	p.sources.rootAbove = p.sources.rootAbove || !within(p.Root, root)
	p.sources.rootIn = p.sources.rootIn || most > 0 && within(p.Root, root)
	return root
}

// isBelow reports whether files above the tree may use those in it.
func (p *pass) isBelow() bool {
	if p.sources.rootAbove || !p.sources.rootIn {
		return p.top != p.Root && p.Git != nil && p.top == p.Git.Root && p.Git.MentionsOutside(p.ctx, p.Root, slices.Concat(applierGroups, []string{"resources:"})...)
	}
	return false
}

// pathInGenerated follows the copies of whole folders that an ArtifactGenerator makes.
func (p *pass) pathInGenerated(c *cluster, ref flux.Reference, inside string) (*artifact, string, error) {
	for _, o := range slices.Concat(c.ofKind(flux.GeneratorKind), p.declared) {
		if o.Kind != flux.GeneratorKind {
			continue
		}
		spec, _ := flux.Decode[flux.ArtifactGenerator](o)
		for _, original := range spec.Originals(ref.Name, inside) {
			if original.Source.Kind == ref.Kind {
				continue
			}
			if a, found, err := p.pathIn(c, original.Source.From(o), original.Path); err == nil && a.Exists(found) {
				return a, found, nil
			}
		}
	}
	return nil, "", notInspected("no ArtifactGenerator copies a folder of this repository to %s in %s", cmp.Or(inside, "."), ref)
}

// absent returns the fault of a path that an artifact lacks.
func (a *artifact) absent(what, path string) *fault {
	if owner, _ := a.locate(path); owner == nil {
		return notInspected("%s, which is included from another repository", what)
	}
	for dir := path; within(a.root, dir) && dir != a.root; dir = filepath.Dir(dir) {
		modules, _ := os.ReadFile(filepath.Join(a.root, ".gitmodules"))
		if relative, _ := filepath.Rel(a.root, dir); slices.Contains(strings.Fields(string(modules)), filepath.ToSlash(relative)) && !a.hasFolder(dir) {
			return notInspected("%s, which is in a submodule that is not checked out", what).next("run git submodule update --init")
		}
	}
	f := broken("%s, which does not exist", what).next("correct the path, or add what is missing")
	switch {
	case !within(a.root, path) && exists(path):
		if f = broken("%s, which is outside the repository", what); a.ignored == nil {
			f.Status = source.NotInspected
		}
	case exists(path) && (!isDir(path) || newArtifact(a.root).hasFolder(path)):
		f = broken("%s, which Flux leaves out of its source", what).next("change .sourceignore, or the source's ignore or sparseCheckout")
	case a.pinned != "":
		f.Reason += " at " + strings.TrimPrefix(a.pinned, "refs/tags/")
	}
	return f
}
