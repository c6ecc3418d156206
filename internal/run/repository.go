package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers/verdict"
)

// place judges the clusters of a repository.
func (d driver) place(ctx context.Context, snapshot *source.Snapshot, options Options) ([][]*engine.Result, error) {
	if err := nothingInspected(snapshot.Units); err != nil {
		return nil, err
	}
	clusters, err := options.Placer.Settle(ctx, snapshot.Clusters(), func(cluster []*source.Unit) ([]*engine.Result, error) { return d.repair(ctx, cluster) })
	if err != nil {
		return nil, err
	}
	for _, cluster := range clusters {
		if err := d.judgeApplied(ctx, cluster); err != nil {
			return nil, err
		}
	}
	if err := options.Placer.Finish(); err != nil {
		return nil, err
	}
	clusters = slices.DeleteFunc(clusters, func(c []*engine.Result) bool { return options.Cluster != "" && c[0].ID.Cluster != options.Cluster })
	results := slices.Concat(clusters...)
	for _, r := range results {
		d.conclude(r)
	}
	foldClusters(results)
	return clusters, nil
}

// conclude points a unit's findings at their source, and reports its fault.
func (d driver) conclude(r *engine.Result) {
	for i := range r.Findings {
		switch f := &r.Findings[i]; {
		case f.Object != nil && f.Line == 0:
			at := r.Locate(f.Object.OriginalRef(), f.Path)
			f.File, f.Line = at.File, at.Line
		case f.Object == nil && f.Field == "" && f.File == "": // it is about the whole unit, and not the config
			f.File, f.Line = r.Entry.File, r.Entry.Line
		}
	}
	fault := r.Fault
	if fault == nil && r.Uncertain != "" {
		fault = &source.Fault{Location: r.Entry, Reason: r.Uncertain + ", so it was rendered without them, and its findings are uncertain"}
	}
	if fault == nil {
		return
	}
	f := engine.Finding{
		Rule: verdict.NotInspected, Severity: rule.Warning, Message: fault.Reason, Remedy: fault.Remedy,
		Resource: r.ID.Ref, File: fault.File, Line: fault.Line,
	}
	switch {
	case fault.Status == source.Broken:
		f.Rule, f.Severity = verdict.BrokenUnit, rule.Error
	case fault.Failed:
		f.Severity = rule.Error
	case r.Fault == nil:
		f.Severity = rule.Info
	}
	limits, _ := d.limits() // the rules have run with them
	if !slices.Contains(d.config.Disable, f.Rule) && (r.Definition == nil || !limits.Excluded(f.Rule, r.Definition)) {
		r.Findings = slices.Insert(r.Findings, 0, f)
	}
}

// foldClusters reports once what several clusters find in one source, and
// names the clusters of a finding that others with that source do not have.
func foldClusters(results []*engine.Result) {
	type key struct {
		file, rule, field, text, resource string
		line                              int
	}
	keyOf := func(f engine.Finding) key { return key{f.File, f.Rule, f.Field, f.Text(), f.Resource.String(), f.Line} }
	finders, readers := map[key][]string{}, map[string][]string{}
	note := func(names []string, r *engine.Result) []string {
		if slices.Contains(names, r.ID.Cluster) {
			return names
		}
		return append(names, r.ID.Cluster)
	}
	for _, r := range results {
		for _, f := range r.Findings {
			finders[keyOf(f)] = note(finders[keyOf(f)], r)
		}
		for _, path := range r.Inputs {
			readers[path] = note(readers[path], r)
		}
	}
	first := map[key]*engine.Result{}
	for _, r := range results {
		var kept []engine.Finding
		for _, f := range r.Findings {
			k := keyOf(f)
			if first[k] = cmp.Or(first[k], r); !f.General() && first[k] != r {
				continue
			}
			if !f.General() && f.Rule != verdict.StalePatch && len(finders[k]) < len(readers[f.File]) {
				f.Message = "in " + strings.Join(finders[k], " and ") + ", " + f.Message
			}
			kept = append(kept, f)
		}
		r.Findings = kept
	}
}

// nothingInspected is the error of a repository in which no unit is rendered or broken.
func nothingInspected(units []*source.Unit) error {
	var b strings.Builder
	b.WriteString("nothing in the repository could be inspected:")
	for _, u := range units {
		if u.Status() != source.NotInspected || len(u.Files) > 0 {
			return nil
		}
		b.WriteString(strings.TrimSuffix("\n  "+u.ID.String()+": "+u.Fault.Reason+"; "+u.Fault.Remedy, "; "))
	}
	return errors.New(b.String())
}
