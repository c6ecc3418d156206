package repo

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/schema"
)

// StaleRule is the id of the finding that patches of ours are not what a run would write now.
const StaleRule = "stale-patch"

// StalePage explains that finding, as a rule's page would.
//
//go:embed stale-patch.md
var StalePage string

func (r *repository) result() (*Result, error) {
	changes, outdated, err := r.changes()
	if err != nil {
		return nil, err
	}
	inspected := slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool { return u.err != nil })
	if len(inspected) == 0 {
		return nil, nothingInspected(r.skipped())
	}
	r.dropServedRoutes()
	results := make([]*engine.Result, len(inspected))
	for i, u := range inspected {
		results[i] = u.result
		r.locate(u)
	}
	r.foldEnvironments(inspected)
	last := results[len(results)-1]
	for _, p := range outdated {
		if f, ok := r.staleFinding(p); ok {
			last.Findings = append(last.Findings, f)
		}
	}
	last.Skipped = r.skipped()
	var groups [][]engine.Finding
	for _, result := range results {
		groups = append(groups, result.Findings)
	}
	return &Result{&run.Result{Units: results, Findings: engine.Combine(groups...), Applied: true}, changes}, nil
}

// locate drops the findings whose repair is in place, and points the rest at their source.
func (r *repository) locate(u *unit) {
	pending := map[*manifest.Object]bool{}
	for _, a := range u.repairs {
		pending[a.object] = !u.placeOf(a).has(a)
	}
	findings := slices.DeleteFunc(u.result.Findings, func(f engine.Finding) bool {
		return f.Repaired() && !slices.ContainsFunc(f.Changes, func(c manifest.Change) bool { return pending[c.Object] })
	})
	u.result.Findings = findings
	file, line := r.definition(u)
	u.result.Entry.File = file
	for i := range findings {
		f := &findings[i]
		f.Message, f.Remedy = u.mask(f.Message), u.mask(f.Remedy)
		if f.Object == nil {
			if f.Field == "" { // it is about the whole unit, and not the config
				f.File, f.Line = file, line
			}
			continue
		}
		if namespaced, _ := schema.Namespaced(f.Resource.Group(), f.Resource.Kind); namespaced {
			f.Resource.Namespace = cmp.Or(f.Resource.Namespace, u.namespace())
		}
		if f.File, f.Line = file, line; u.release == nil {
			if file, line := r.position(u.build, identity(f.Object), f.Path); file != "" {
				f.File, f.Line = file, line
			}
		}
	}
}

// definition returns where the unit is written: its HelmRelease, its kustomization file, or else its Flux Kustomization.
func (r *repository) definition(u *unit) (file string, line int) {
	b := u.build
	if u.release != nil {
		if file, line = r.position(b, u.release.Ref, nil); file != "" {
			return file, line
		}
	}
	switch {
	case b.kustomization == nil:
		return r.shown(b.inputs.resources[0]), 1
	case b.kustomization.generated:
		return r.position(b.definition.in, b.definition.Ref, nil)
	}
	return r.shown(b.kustomization.path), 1
}

// position returns a field of a built object in its source file, if that is known.
func (r *repository) position(b *build, ref manifest.Ref, path manifest.Path) (file string, line int) {
	if document := r.origin(b, ref); document != nil {
		return r.shown(document.File().Name), document.Root().At(path).Line()
	}
	if origin := b.origins[ref]; exists(origin) { // a generator's kustomization file
		return r.shown(origin), 1
	}
	return "", 0
}

// foldEnvironments reports once what several clusters find in one source, and
// names the clusters of a finding that others with that source do not have.
func (r *repository) foldEnvironments(units []*unit) {
	type key struct {
		file, rule, field, text string
		line                    int
		resource                manifest.Ref
	}
	keyOf := func(f engine.Finding) key { return key{f.File, f.Rule, f.Field, f.Text(), f.Line, f.Resource} }
	finders, readers := map[key][]string{}, map[string][]string{}
	note := func(names []string, u *unit) []string {
		if slices.Contains(names, u.build.cluster.name) {
			return names
		}
		return append(names, u.build.cluster.name)
	}
	for _, u := range units {
		for _, f := range u.result.Findings {
			finders[keyOf(f)] = note(finders[keyOf(f)], u)
		}
		if u.release == nil {
			for _, path := range u.build.inputs.files() {
				readers[r.shown(path)] = note(readers[r.shown(path)], u)
			}
		}
	}
	first := map[key]*unit{}
	for _, u := range units {
		var kept []engine.Finding
		for _, f := range u.result.Findings {
			k := keyOf(f)
			if first[k] = cmp.Or(first[k], u); f.Object != nil && first[k] != u {
				continue
			}
			if f.Object != nil && len(finders[k]) < len(readers[f.File]) {
				f.Message = "in " + strings.Join(finders[k], " and ") + ", " + f.Message
			}
			kept = append(kept, f)
		}
		u.result.Findings = kept
	}
}

// staleFinding reports a place that must change for more than the findings on its units say.
func (r *repository) staleFinding(p *place) (engine.Finding, bool) {
	repairs, _ := p.wanted()
	patches := patchesOf(repairs)
	unwanted := slices.ContainsFunc(p.patches, func(patch types.Patch) bool { return !containsPatch(patches, patch) })
	if !unwanted && slices.ContainsFunc(repairs, func(a repair) bool { return !p.has(a) }) {
		return engine.Finding{}, false
	}
	f := engine.Finding{
		Rule: StaleRule, Severity: rule.Error, Outcome: engine.Repaired,
		Message: "the patches that chartmend wrote here are not those that the repository needs now",
		Remedy:  "write them anew",
	}
	if len(repairs) == 0 {
		f.Message, f.Remedy = "the patches that chartmend wrote here are not needed any more", "remove them"
	}
	if p.form == export.Component {
		f.Resource = manifest.Ref{APIVersion: types.ComponentVersion, Kind: types.ComponentKind, Name: r.relative(p.dir)}
		f.File, f.Line = r.shown(filepath.Join(p.dir, componentFile)), 1
	} else {
		f.Resource, f.Field = p.document.Ref, fmt.Sprint("spec.", listKey(p.form))
		f.File, f.Line = r.shown(p.file), ourPatches(p.document, p.form)[0].Line()
	}
	return f, true
}
