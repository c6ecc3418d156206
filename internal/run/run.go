// Package run takes config and units, and gives the result that every command,
// report and function of package fn is a view of.
package run

import (
	"context"
	"errors"
	"slices"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// A Result is the outcome of a run.
type Result struct {
	Units    []*engine.Result
	Findings []engine.Finding // of all units, in their order

	Skipped []source.Skip // the files that no unit holds

	// Applied says that the repairs reach the user's manifests, and are not only shown.
	Applied bool

	config transformers.Config
}

// Options say what a run is for.
type Options struct {
	// Preview works out the repairs to show them, whatever the config's mode.
	Preview bool
	// Hints also runs the rules that only give advice, as a check does.
	Hints bool
	// Previous is the state before the upgrade, as it was applied. It turns the upgrade rules on.
	Previous *source.Snapshot

	// Placer is set for a repository, whose repairs become patches.
	Placer Placer
	// Accepted are more suggestions to apply than the config's.
	Accepted []engine.Acceptance
	// Cluster, if set, is the only one to report on. The others still share files with it.
	Cluster string
}

// A Judge runs the rules on the units of one cluster, as they were read.
type Judge func(cluster []*source.Unit) ([]*engine.Result, error)

// A Placer finds a place in a repository for each repair.
type Placer interface {
	// Settle has the clusters judged until only those repairs are left that can be written.
	Settle(ctx context.Context, clusters [][]*source.Unit, judge Judge) ([][]*engine.Result, error)
	// Finish compares those with the patches that are there, and changes the findings to match.
	Finish() error
}

// Run repairs a snapshot in memory, cluster by cluster. In check mode it works out the
// same repairs and then takes them back.
func Run(ctx context.Context, snapshot *source.Snapshot, cfg transformers.Config, options Options) (*Result, error) {
	if options.Preview {
		cfg.Mode = transformers.ModeFix
	}
	d := driver{config: cfg, hints: options.Hints || cfg.Mode == transformers.ModeCheck, previous: options.Previous}
	d.accepted = options.Accepted
	result := &Result{Applied: cfg.Mode != transformers.ModeCheck && !options.Preview, Skipped: snapshot.Skipped, config: cfg}
	var clusters [][]*engine.Result
	var err error
	if options.Placer == nil {
		clusters = make([][]*engine.Result, 1)
		clusters[0], err = d.repair(ctx, snapshot.Units)
	} else {
		clusters, err = d.place(ctx, snapshot, options)
	}
	if err != nil {
		return nil, err
	}
	findings := make([][]engine.Finding, len(clusters))
	for i, cluster := range clusters {
		for _, r := range cluster {
			result.Units, findings[i] = append(result.Units, r), append(findings[i], r.Findings...)
			if cfg.Mode == transformers.ModeCheck {
				revert(r.Unit)
			}
		}
	}
	result.Findings = engine.Combine(findings...)
	return result, nil
}

// Files returns the files of all units.
func (r *Result) Files() []*manifest.File {
	var files []*manifest.File
	for _, unit := range r.Units {
		files = append(files, unit.Files...)
	}
	return files
}

// Unapplied returns the result as it is told when its repairs reach no output.
func (r *Result) Unapplied() *Result {
	shown := *r
	shown.Applied = false
	return &shown
}

// Repairable reports whether fix changes, or would change, anything.
func (r *Result) Repairable() bool { return slices.ContainsFunc(r.Findings, engine.Finding.Repaired) }

// Left reports whether a finding of the severity has no repair.
func (r *Result) Left(severity rule.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f engine.Finding) bool { return !f.Repaired() && f.Severity == severity })
}

// Failure returns why the config makes this a failed run, or nil. With no config
// it is always nil, so adding chartmend to a working build does not break it.
func (r *Result) Failure() error {
	switch failOn := r.config.FailOn; {
	case slices.ContainsFunc(r.Findings, func(f engine.Finding) bool { return f.Outcome == engine.Unmet }):
		return errors.New("a request could not be met")
	case r.config.Mode == transformers.ModeCheck && r.Repairable():
		return errors.New("mode is check, and there is something to repair")
	case failOn == transformers.FailOnError && r.Left(rule.Error),
		failOn == transformers.FailOnWarning && (r.Left(rule.Error) || r.Left(rule.Warning)):
		return errors.New("failOn is " + string(failOn) + ", and such a finding is left")
	}
	return nil
}
