package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/memory"
	"github.com/chartmend/chartmend/internal/place"
	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

// repoOptions are the flags of the commands that can take a whole repository.
type repoOptions struct {
	options
	dir     string
	cluster string
	helm    helm.Options
}

const repoHelp = `

With --repo DIR, INPUT is a whole GitOps repository. Each Flux Kustomization, HelmRelease
and Argo CD Application is rendered, and each kustomization that no other uses. The repairs
are written where Flux or Argo CD reads them. The config is DIR/chartmend.yaml.`

func (o *repoOptions) register(cmd *cobra.Command) {
	o.options.register(cmd)
	cmd.Long += repoHelp
	flags := cmd.Flags()
	flags.StringVar(&o.dir, "repo", "", "take the GitOps repository in `DIR` as the input")
	flags.StringVar(&o.cluster, "cluster", "", "with --repo, only the cluster `NAME`, such as clusters/staging")
	flags.StringVar(&o.helm.Charts, "charts", "", "with --repo, use the charts in `DIR` instead of pulling them")
	flags.BoolVar(&o.helm.Offline, "offline", false, "with --repo, pull no chart")
	flags.DurationVar(&o.helm.Timeout, "helm-timeout", helm.DefaultTimeout, "with --repo, stop a render or a pull after `DURATION`")
	_ = cmd.MarkFlagDirname("repo")
	_ = cmd.MarkFlagDirname("charts")
	cmd.PreRunE = o.check
}

func (o *repoOptions) check(cmd *cobra.Command, paths []string) error {
	given := cmd.Flags().Changed
	if o.dir == "" {
		for _, flag := range []string{"repo", "cluster", "charts", "offline", "helm-timeout"} {
			if given(flag) {
				return fmt.Errorf("--%s needs a repository: --repo DIR", flag)
			}
		}
		return nil
	}
	switch {
	case len(paths) > 0 || given("kustomize"):
		return errors.New("give either --repo, -k or files")
	case given("load-restrictor"):
		return errors.New("--load-restrictor is for -k; as in Flux, a build under --repo may read any file of the repository")
	case given("cluster") && given("write"):
		return errors.New("-w cannot be limited by --cluster, since clusters share files")
	case o.helm.Timeout <= 0:
		return errors.New("--helm-timeout must be more than 0s")
	}
	return nil
}

// A repository is the input of --repo. It must be closed.
type repository struct {
	renderer *render.Renderer
	tree     *render.Tree
	requests *place.Requests
	erase    func()

	previous func() (previous, error) // waits for it; nil without --against
	stop     func()                   // ends the work on it
}

// A previous is the state that --against names: a repository, or what chartmend render printed.
type previous struct {
	*render.Repository
	text []byte
}

// openRepo reads the config at the repository's root, unless another is given, and the previous state.
func (o *repoOptions) openRepo(cmd *cobra.Command) (*repository, error) {
	o.configFile = cmp.Or(o.configFile, configIn(o.dir))
	cfg, err := o.config(cmd)
	if err != nil {
		return nil, err
	}
	memory.Relax()
	r := &repository{}
	if r.tree, err = render.Open(cmd.Context(), o.dir); err != nil {
		return nil, err
	}
	r.requests = place.Resume(r.tree.Requests, o.fileConfig, cfg, cmd.Flags().Changed)
	options := render.Options{
		Helm: o.helm, KubeVersion: r.requests.Config.KubeVersion, APIVersions: o.apiVersions,
		EnableHelm: o.enableHelm, Twice: r.requests.Config.For != "" || o.against != "",
	}
	options.Progress, r.erase = progress(cmd)
	if r.renderer, err = render.New(options); err != nil {
		return nil, err
	}
	var ctx context.Context
	if ctx, r.stop = context.WithCancel(cmd.Context()); o.against != "" {
		r.previous = sync.OnceValues(func() (previous, error) { return r.readPrevious(ctx, o.against) })
		go r.previous() //nolint:errcheck // render asks for the result
	}
	return r, nil
}

func (r *repository) close() {
	if r.stop(); r.previous != nil {
		_, _ = r.previous()
	}
	r.erase()
	r.renderer.Close()
}

// readPrevious takes a revision, another checkout, or a file that chartmend render wrote.
func (r *repository) readPrevious(ctx context.Context, against string) (before previous, err error) {
	var tree *render.Tree
	switch info, missing := os.Stat(against); {
	case missing != nil || r.tree.HasRevision(ctx, against):
		tree, err = r.renderer.OpenRevision(ctx, r.tree, against)
	case info.IsDir():
		tree, err = r.tree.OpenFolder(against)
	default:
		before.text, err = os.ReadFile(against)
		return before, err
	}
	if err == nil {
		before.Repository, err = r.renderer.Render(ctx, tree, render.View{AsItStands: true})
	}
	if errors.Is(err, render.ErrEmpty) && tree.IsRevision() { // this change adds all there is
		before.Repository, err = &render.Repository{}, nil
	}
	return before, err
}

// render returns the repository's present state, and its previous one if that was asked for.
func (r *repository) render(ctx context.Context, view render.View) (now *render.Repository, was *source.Snapshot, err error) {
	if r.previous != nil {
		view.Previous = func() *render.Repository {
			before, _ := r.previous() // the error is returned below
			return before.Repository
		}
	}
	if now, err = r.renderer.Render(ctx, r.tree, view); err != nil || r.previous == nil {
		return now, nil, err
	}
	before, err := r.previous()
	if err == nil && before.Repository != nil {
		was = before.Before(now)
	} else if err == nil {
		was, err = source.ReadRender(before.text, now.Snapshot())
	}
	if err != nil {
		return nil, nil, fmt.Errorf("--against: %w", err)
	}
	return now, was, nil
}

// repair works out the repairs, and writes nothing.
func (r *repository) repair(ctx context.Context, options run.Options) (*run.Result, *place.Placer, error) {
	now, previous, err := r.render(ctx, render.View{})
	if err == nil {
		err = now.CheckCluster(options.Cluster)
	}
	if err != nil {
		return nil, nil, err
	}
	placer := place.New(ctx, now, r.requests)
	placer.Broken = sync.OnceValue(func() map[source.ID]bool { return r.brokenAsItStands(ctx) })
	options.Placer, options.Previous, options.Accepted = placer, previous, r.requests.Accepted
	result, err := run.Run(ctx, now.Snapshot(), r.requests.Config, options)
	return result, placer, err
}

func (r *repository) brokenAsItStands(ctx context.Context) map[source.ID]bool {
	broken := map[source.ID]bool{}
	if standing, err := r.renderer.Render(ctx, r.tree, render.View{AsItStands: true}); err == nil { // it has just rendered without the patches
		for _, u := range standing.Units {
			broken[u.ID] = u.Status() == source.Broken
		}
	}
	return broken
}

// preview works out the repairs of any input to show them, whatever the config's mode, and their diff if that is wanted.
func (o *repoOptions) preview(cmd *cobra.Command, paths []string, options run.Options, withDiff bool) (result *run.Result, diff []byte, err error) {
	options.Preview, options.Cluster = true, o.cluster
	t := terminal(cmd.OutOrStdout())
	if o.dir == "" {
		if result, err = o.run(cmd, paths, source.Files, options); err == nil && withDiff {
			diff, err = report.Diff(result, t)
		}
		return result, diff, err
	}
	r, err := o.openRepo(cmd)
	if err != nil {
		return nil, nil, err
	}
	defer r.close()
	result, placer, err := r.repair(cmd.Context(), options)
	if err != nil || !withDiff {
		return result, nil, err
	}
	for _, c := range placer.ChangesFor(o.cluster) {
		before, after, err := c.Masked()
		if err != nil {
			return nil, nil, err
		}
		diff = append(diff, report.DiffOf(c.Path, before, after, t)...)
	}
	return result, diff, nil
}

func (o *repoOptions) rewriteRepo(cmd *cobra.Command) error {
	r, err := o.openRepo(cmd)
	if err != nil {
		return err
	}
	result, placer, err := r.repair(cmd.Context(), run.Options{})
	if r.close(); err != nil {
		return err
	}
	return o.commit(cmd, result, placer.Write)
}

// progress keeps one line on stderr up to date, if that is a terminal.
func progress(cmd *cobra.Command) (show func(step string), erase func()) {
	stderr := cmd.ErrOrStderr()
	if _, ok := terminalFile(stderr); !ok || os.Getenv("TERM") == "dumb" {
		return nil, func() {}
	}
	var mu sync.Mutex
	width := terminal(stderr).Width
	show = func(step string) {
		mu.Lock()
		defer mu.Unlock()
		line := slices.DeleteFunc([]rune(step), func(r rune) bool { return !unicode.IsPrint(r) })
		if width > 0 && len(line) >= width {
			line = line[:width-1]
		}
		_, _ = fmt.Fprint(stderr, "\r\x1b[K", string(line))
	}
	return show, func() { show("") }
}
