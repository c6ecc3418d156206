// Package repo repairs a whole GitOps repository. It builds each Flux Kustomization
// and each kustomization that no other uses, inflates their HelmReleases, runs the
// rules on each as a unit, and writes the repairs as patches where Flux reads them.
//
// It always works on the repository without its own earlier patches. What it would
// write now is compared with what is there, so patches are updated and removed too.
package repo

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// ConfigFile is the name of the config at a repository's root.
const ConfigFile = "chartmend.yaml"

// Options adjust how a repository is read.
type Options struct {
	Helm helm.Options

	// APIVersions are those that the cluster has and the repository does not show.
	APIVersions []string

	// EnableHelm lets kustomize pull the charts of helmCharts entries.
	EnableHelm bool

	// Progress, if set, is told what is being done, from several goroutines.
	Progress func(step string)
}

// A Result is what was found in a repository, and the files that repair it.
// A repair that is in place already is not among the findings.
type Result struct {
	*run.Result
	Changes []Change
}

// A repository holds the state of one run.
type repository struct {
	*tree
	options Options
	config  transformers.Config
	helm    *helm.Client

	ownNames func() []string
	clusters []*cluster
	claimed  map[string]bool   // the files that some build reads
	built    map[string]*build // by all that the output depends on

	units   []*unit
	places  []*place
	placed  map[any]*place // by document, or by kustomization
	renders sync.Map       // of func() ([]byte, error), by all that the render depends on
}

// Repair works out the repairs of the repository in dir, and writes nothing.
func Repair(dir string, cfg transformers.Config, options Options) (*Result, error) {
	if _, err := runUnit(cfg, source.Of()); err != nil { // the config's fault, and no unit's
		return nil, err
	}
	t, err := readTree(dir)
	if err != nil {
		return nil, fmt.Errorf("--repo: %w", err)
	}
	client, err := helm.New(options.Helm)
	if err != nil {
		return nil, fmt.Errorf("--charts: %w", err)
	}
	defer client.Close()
	r := &repository{
		tree: t, options: options, config: cfg, helm: client,
		ownNames: sync.OnceValue(t.findOwnNames), claimed: map[string]bool{}, built: map[string]*build{}, placed: map[any]*place{},
	}
	r.discover()
	if len(r.clusters) == 0 {
		return nil, fmt.Errorf("%s holds no kustomization, Flux Kustomization or HelmRelease; for plain manifests, leave out --repo", dir)
	}
	r.makeUnits()
	r.settle()
	return r.result()
}

func (r *repository) progress(step string) {
	if r.options.Progress != nil {
		r.options.Progress(step)
	}
}

// skipped names each unit that was not inspected, and each file that nothing applies.
func (r *repository) skipped() []source.Skip {
	var skips []source.Skip
	for _, u := range r.units {
		if u.err != nil {
			skips = append(skips, source.Skip{Name: u.name, Reason: "not inspected: " + strings.Join(strings.Fields(u.mask(r.explain(u.err.Error()))), " ")})
		} else if u.release != nil {
			for _, o := range u.objects() {
				if isHelmRelease(o) || isFluxKustomization(o) {
					skips = append(skips, source.Skip{Name: o.String(), Reason: "not inspected: it comes from the chart of " + u.name})
				}
			}
		}
	}
	for _, path := range r.manifests {
		if !r.claimed[path] && !isOurs(filepath.Dir(path)) {
			skips = append(skips, source.Skip{Name: r.shown(path), Reason: "applied by no kustomization"})
		}
	}
	return skips
}

func nothingInspected(skips []source.Skip) error {
	var b strings.Builder
	b.WriteString("nothing in the repository could be inspected:")
	for _, skip := range skips {
		b.WriteString("\n  " + skip.Name + ": " + skip.Reason)
	}
	return errors.New(b.String())
}
