package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/repo"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/transformers"
)

// repoOptions are the flags of the commands that can take a whole repository.
type repoOptions struct {
	options
	dir  string
	helm helm.Options
}

const repoHelp = `

With --repo DIR, INPUT is a whole Flux repository. Each Flux Kustomization and each
kustomization that no other uses is built, and each HelmRelease is inflated through
the helm on PATH. The repairs become patches, where Flux reads them. The config is
DIR/chartmend.yaml.`

func (o *repoOptions) register(cmd *cobra.Command) {
	o.options.register(cmd)
	cmd.Long += repoHelp
	flags := cmd.Flags()
	flags.StringVar(&o.dir, "repo", "", "take the Flux repository in `DIR` as the input")
	flags.StringVar(&o.helm.Charts, "charts", "", "with --repo, use the charts in `DIR` instead of pulling them")
	flags.BoolVar(&o.helm.Offline, "offline", false, "with --repo, pull no chart")
	flags.DurationVar(&o.helm.Timeout, "helm-timeout", helm.DefaultTimeout, "with --repo, stop a run of Helm after `DURATION`")
	_ = cmd.MarkFlagDirname("repo")
	_ = cmd.MarkFlagDirname("charts")
	cmd.PreRunE = o.check
}

func (o *repoOptions) check(cmd *cobra.Command, paths []string) error {
	given := cmd.Flags().Changed
	if o.dir == "" {
		for _, flag := range []string{"repo", "charts", "offline", "helm-timeout"} {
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
	case o.helm.Timeout <= 0:
		return errors.New("--helm-timeout must be more than 0s")
	}
	return nil
}

// repoConfig reads the config at the repository's root, unless another is given.
func (o *repoOptions) repoConfig(cmd *cobra.Command) (transformers.Config, error) {
	if own := filepath.Join(o.dir, repo.ConfigFile); o.configFile == "" {
		if _, err := os.Lstat(own); err == nil {
			o.configFile = own
		}
	}
	return o.config(cmd)
}

func (o *repoOptions) repairRepo(cmd *cobra.Command, cfg transformers.Config) (*repo.Result, error) {
	show, erase := progress(cmd)
	defer erase()
	return repo.Repair(o.dir, cfg, repo.Options{Helm: o.helm, APIVersions: o.apiVersions, EnableHelm: o.enableHelm, Progress: show})
}

// previewWithDiff is preview for any input, with a function that gives the diff.
func (o *repoOptions) previewWithDiff(cmd *cobra.Command, paths []string) (*run.Result, func(report.Terminal) ([]byte, error), error) {
	if o.dir == "" {
		result, err := o.preview(cmd, paths)
		return result, func(t report.Terminal) ([]byte, error) { return report.Diff(result, t) }, err
	}
	cfg, err := o.repoConfig(cmd)
	if err != nil {
		return nil, nil, err
	}
	result, err := o.repairRepo(cmd, cfg)
	if err != nil {
		return nil, nil, err
	}
	return result.Unapplied(), func(t report.Terminal) (diff []byte, err error) {
		for _, c := range result.Changes {
			before, after, err := c.Masked()
			if err != nil {
				return nil, err
			}
			diff = append(diff, report.DiffOf(c.Path, before, after, t)...)
		}
		return diff, nil
	}, nil
}

func (o *repoOptions) rewriteRepo(cmd *cobra.Command) error {
	cfg, err := o.repoConfig(cmd)
	if err != nil {
		return err
	}
	result, err := o.repairRepo(cmd, cfg)
	if err != nil {
		return err
	}
	return o.commit(cmd, result.Result, result.Write)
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
