// Package render gives the snapshot of a GitOps repository: what its appliers would send to each
// cluster. It changes no file and knows no rule. What it cannot render becomes a unit's fault.
package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/source"
)

// Options hold for all that a Renderer renders.
type Options struct {
	Helm helm.Options

	KubeVersion string
	// APIVersions are those that the cluster has and the repository does not show.
	APIVersions []string

	// EnableHelm lets the charts of kustomize's helmCharts entries be pulled.
	EnableHelm bool
	// Twice builds such a kustomization a second time, which shows what is random.
	Twice bool

	// Progress, if set, is told what is being done, from several goroutines.
	Progress func(step string)
}

// A Renderer renders states of a repository. What two of them have in common is rendered once.
// It is safe for concurrent use, on different trees.
type Renderer struct {
	options Options
	helm    *helm.Client
	builds  sync.Map // of func() *output, by all that the output depends on
	renders sync.Map // of func() (*helm.Rendered, error), likewise

	mu   sync.Mutex
	temp string // empty until it is needed
}

type digest = [32]byte

// New returns a renderer, which must be closed.
func New(options Options) (*Renderer, error) {
	client, err := helm.New(options.Helm)
	if err != nil {
		return nil, fmt.Errorf("--charts: %w", err)
	}
	return &Renderer{options: options, helm: client}, nil
}

// Close ends its workers and removes its temporary files.
func (r *Renderer) Close() {
	if r.helm.Close(); r.temp != "" {
		_ = os.RemoveAll(r.temp)
	}
}

func (r *Renderer) tempDir() (dir string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.temp == "" {
		if r.temp, err = os.MkdirTemp("", "chartmend-"); err != nil {
			return "", err
		}
	}
	if dir, err = os.MkdirTemp(r.temp, ""); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (r *Renderer) progress(step string) {
	if r.options.Progress != nil {
		r.options.Progress(step)
	}
}

// A View says how a repository is to be seen.
type View struct {
	// AsItStands keeps the patches that chartmend wrote. Rules see the repository without them,
	// so that what they would write now can be compared with what is there.
	AsItStands bool

	// Cluster, if set, leaves out the other clusters.
	Cluster string

	// Previous is the state that the clusters are in now. A release that differs from it is rendered as an upgrade.
	// It is called as late as can be, so that both states can be rendered at once, and may return nil.
	Previous func() *Repository
}

// A Repository is a tree, and the units that it holds.
type Repository struct {
	*Tree
	Units   []*Unit
	Skipped []source.Skip

	// Applied says that it defines what applies it, and is not only kustomizations.
	Applied bool
	// Incomplete says why it may lead to more units than these.
	Incomplete string
	// Below says that the tree is a subfolder of a repository, whose other files may use it.
	Below bool

	watchers []watcher
}

// Snapshot returns the units as the rules take them.
func (r *Repository) Snapshot() *source.Snapshot {
	s := &source.Snapshot{Skipped: r.Skipped}
	for _, u := range r.Units {
		s.Units = append(s.Units, u.Unit)
	}
	return s
}

// Before returns the snapshot of a previous state. A release that has not changed since is the same unit in both, and needs no comparing.
func (r *Repository) Before(present *Repository) *source.Snapshot {
	s, now := r.Snapshot(), map[source.ID]*Unit{}
	for _, u := range present.Units {
		now[u.ID] = u
	}
	for i, before := range s.Units {
		if u := now[before.ID]; u != nil && len(u.Files) == 1 && slices.Equal(u.Files, before.Files) {
			s.Units[i] = u.Unit
		}
	}
	return s
}

// ErrEmpty is the error of a tree that asks for no unit.
var ErrEmpty = errors.New("holds no kustomization, Flux Kustomization, HelmRelease or Application; for plain manifests, leave out --repo")

// A pass is one run of Render.
type pass struct {
	*Renderer
	*Tree
	View
	ctx context.Context //nolint:containedctx // a pass lasts for one call

	clusters []*cluster
	claimed  map[string]bool // the files that some build reads
	applied  map[string]bool // the folders that some applier builds
	previous func() map[source.ID]*Unit
	sources  sources
	argo     argo
	count    int      // of its units
	builtIn  []string // the APIs that every cluster has; nil until they are needed
	defined  []string // the variables of all clusters; likewise

	respeltInTree func() map[float64]bool
	olderCharts   sync.Map // of func() bool, by folder
}

// Render renders a tree. A unit's files are loaded.
func (r *Renderer) Render(ctx context.Context, tree *Tree, view View) (*Repository, error) {
	p := &pass{Renderer: r, Tree: tree, View: view, ctx: ctx, claimed: map[string]bool{}, applied: map[string]bool{}}
	p.argo = argo{artifacts: map[[2]string]*artifact{}, apis: map[string]*apis{}, tags: sync.OnceValue(p.tags)}
	p.respeltInTree = sync.OnceValue(p.findRespelt)
	p.previous = sync.OnceValue(func() map[source.ID]*Unit {
		byID := map[source.ID]*Unit{}
		if view.Previous != nil && view.Previous() != nil {
			for _, u := range view.Previous().Units {
				byID[u.ID] = u
			}
		}
		return byID
	})
	if p.discover(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	p.joinDestinations()
	repository := &Repository{Tree: tree, watchers: p.argo.watchers, Applied: len(p.applied) > 0, Below: p.isBelow()}
	for _, path := range tree.unreadable {
		_, err := tree.File(path)
		if !p.claimed[path] {
			return nil, errors.New(tree.Explain(err.Error()) + "; what it applies cannot be told until it is corrected")
		}
		repository.Incomplete = tree.Relative(path) + " cannot be read"
	}
	for _, c := range p.clusters {
		repository.Units = append(repository.Units, c.finish(repository.Applied)...)
	}
	for _, u := range repository.Units {
		if u.Build == nil {
			continue
		}
		for _, k := range u.Build.Inputs.Kustomizations {
			if k.Err != nil { // its bases pass for roots
				repository.Incomplete = tree.Relative(k.Path) + " cannot be read"
			}
		}
	}
	idlePatches := sync.OnceValue(p.idlePatches)
	for _, u := range repository.Units {
		u.noteIdle(idlePatches)
	}
	if len(repository.Units) == 0 {
		return nil, fmt.Errorf("%s %w", tree.given, ErrEmpty)
	} else if err := repository.CheckCluster(view.Cluster); err != nil {
		return nil, err
	}
	repository.Units = slices.DeleteFunc(repository.Units, func(u *Unit) bool { return view.Cluster != "" && view.Cluster != u.ID.Cluster })
	for _, path := range tree.manifests {
		if !p.claimed[path] && !mark.IsComponent(filepath.Dir(path)) {
			repository.Skipped = append(repository.Skipped, source.Skip{Name: tree.Shown(path), Reason: "applied by no kustomization"})
		}
	}
	return repository, nil
}

// CheckCluster fails for a name that no cluster has. An empty one means all.
func (r *Repository) CheckCluster(name string) error {
	var names []string
	for _, u := range r.Units {
		names = append(names, u.ID.Cluster)
	}
	if name == "" || slices.Contains(names, name) {
		return nil
	}
	return fmt.Errorf("--cluster: there is no cluster %s; the clusters are %s", name, strings.Join(slices.Compact(names), ", "))
}
