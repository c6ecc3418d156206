package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// A driver sets the engine up from the config.
type driver struct {
	config   transformers.Config
	hints    bool
	previous *source.Snapshot
	accepted []engine.Acceptance
}

// repair runs all rules on the units of one cluster, as they were read.
func (d driver) repair(ctx context.Context, cluster []*source.Unit) ([]*engine.Result, error) {
	for _, u := range cluster {
		revert(u)
	}
	return d.runRules(ctx, cluster, func(rule.Rule) bool { return true })
}

func revert(u *source.Unit) {
	for _, o := range u.Objects() {
		o.Revert()
	}
}

func (d driver) runRules(ctx context.Context, cluster []*source.Unit, wanted func(rule.Rule) bool) ([]*engine.Result, error) {
	e, err := d.limits()
	if err != nil {
		return nil, err
	}
	rulesOf := func(u *source.Unit) []rule.Rule {
		return slices.DeleteFunc(transformers.Rules(d.configFor(u)), func(r rule.Rule) bool { return !d.runs(r) || !wanted(r) || r.Repository && u.ID.Cluster == "" })
	}
	if e.Rules = rulesOf(cluster[0]); len(cluster) > 1 {
		e.RulesOf = rulesOf
	}
	e.Previous = d.previous.Cluster(cluster[0].ID.Cluster)
	return e.Run(ctx, cluster...)
}

// configFor lets what a unit knows of its applier win over the config.
func (d driver) configFor(u *source.Unit) transformers.Config {
	cfg := d.config
	switch applier := u.Delivery.Applier; applier {
	case "":
	case source.Helm:
		cfg.For, cfg.Namespace = "", ""
	default:
		cfg.For = string(applier)
	}
	return cfg
}

func (d driver) runs(r rule.Rule) bool {
	enabled := slices.Contains(d.config.Enable, r.ID) ||
		slices.ContainsFunc(d.config.Accept, func(a transformers.Acceptance) bool { return a.Rule == r.ID }) ||
		slices.ContainsFunc(d.accepted, func(a engine.Acceptance) bool { return a.Rule == r.ID })
	return !slices.Contains(d.config.Disable, r.ID) && (enabled || r.Hint && d.hints || !r.Hint && !r.OffByDefault)
}

// limits returns an engine with the config's exclusions and acceptances, and no rules yet.
func (d driver) limits() (engine.Engine, error) {
	e := engine.Engine{Accept: slices.Clip(d.accepted)}
	for i, selector := range d.config.Exclude {
		target, err := kube.NewTarget(selector)
		if err != nil {
			return e, fmt.Errorf("exclude[%d]: %w", i, err)
		}
		e.Exclude = append(e.Exclude, target)
	}
	for i, entry := range d.config.Accept {
		acceptance := engine.Acceptance{Rule: entry.Rule}
		if entry.Target != nil {
			target, err := kube.NewTarget(*entry.Target)
			if err != nil {
				return e, fmt.Errorf("accept[%d].target: %w", i, err)
			}
			acceptance.Target = &target
		}
		e.Accept = append(e.Accept, acceptance)
	}
	return e, nil
}
