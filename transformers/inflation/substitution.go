package inflation

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// A substitution is what is known of the variable substitution that Flux may run on a unit.
type substitution struct {
	variables map[string]bool // that have a value
	elsewhere []string        // that only another Kustomization of the repository defines
	unseen    bool            // a source of variables is not in the input
	listed    bool            // the user has listed flux.variables, if only as empty
	found     bool            // a postBuild is in sight
	runs      bool            // Flux is known to substitute, so it will halve a doubled dollar sign
	lenient   bool            // an undefined variable becomes empty, and does not fail the build

	live   bool // people wrote the input for Flux, and it works as it is unless it is shown not to
	repair bool // otherwise every repair is a suggestion

	// reaches reports whether substitution may run on an object, and whether it certainly does.
	reaches func(*manifest.Object) (may, certain bool)
}

// substitutionOf returns nil if nothing shows that substitution may run.
func substitutionOf(p *rule.Pass, a applier, configured []string) *substitution {
	if a != "" && a != flux {
		return nil
	}
	delivery := p.Unit.Delivery
	s := &substitution{variables: map[string]bool{}, listed: configured != nil, live: delivery.Repository || a == "", repair: a == flux}
	for _, name := range configured {
		s.variables[name] = true
	}
	s.reaches = func(*manifest.Object) (bool, bool) { return true, delivery.Repository && s.runs }
	if delivery.Repository {
		if delivery.PostBuild == nil {
			return nil
		}
		s.add(delivery.PostBuild)
		s.elsewhere, s.lenient, s.repair = delivery.PostBuild.Elsewhere, delivery.PostBuild.Lenient, s.repair && s.runs
		return s
	}
	s.runs = len(configured) > 0

	// Nothing here tells which Kustomization a base belongs to, so all their variables count.
	substitutes := map[string]bool{} // by spec.path
	objects := inAnyView(p)
	index := sync.OnceValue(func() *kube.Index { return kube.NewIndex(objects) })
	for _, o := range objects {
		if kube.KindOf(o) != kube.FluxKustomizationKind {
			continue
		}
		postBuild := source.PostBuildOf(o, index().Find)
		if postBuild != nil {
			s.add(postBuild)
		}
		dir := path.Join("/", o.Get("spec", "path").Str())
		substitutes[dir] = substitutes[dir] || postBuild != nil
	}
	switch {
	case a == flux:
	case s.found:
		s.reaches = reachByPath(objects, p.Unit.PathOf, substitutes)
	default:
		return nil
	}
	return s
}

func (s *substitution) add(postBuild *source.PostBuild) {
	for _, name := range postBuild.Variables {
		s.variables[name] = true
	}
	s.found, s.unseen, s.runs = true, s.unseen || !postBuild.Complete, s.runs || !postBuild.Optional
}

// complete reports whether no other variable has a value.
func (s *substitution) complete() bool { return (s.found || s.listed) && !s.unseen }

// allListed reports whether the user has said that all $ text but their variables is a chart's.
func (s *substitution) allListed() bool { return s.listed && !s.unseen && !s.live }

// reachByPath gives each object to the Flux Kustomization whose path holds its file. If one that
// substitutes holds none, the paths do not compare, and it may be the one for the remaining objects.
func reachByPath(objects []*manifest.Object, fileOf func(*manifest.Object) string, substitutes map[string]bool) func(*manifest.Object) (may, certain bool) {
	owners, used := map[string]string{}, map[string]bool{}
	for _, o := range objects {
		file := fileOf(o)
		if _, seen := owners[file]; !seen {
			owners[file] = innermost(file, substitutes)
			used[owners[file]] = true
		}
	}
	unplaced := false
	for dir, substituted := range substitutes {
		unplaced = unplaced || substituted && !used[dir]
	}
	return func(o *manifest.Object) (bool, bool) {
		owner := owners[fileOf(o)]
		if kube.KindOf(o) == kube.FluxKustomizationKind {
			return false, false
		}
		return substitutes[owner] || owner == "" && unplaced, substitutes[owner] && (owner != "/" || len(substitutes) == 1)
	}
}

// innermost returns the last and longest of the folders that a file's path runs through, or "".
// They are named from the repository's root, which may be anywhere in that path.
func innermost(file string, dirs map[string]bool) string {
	parts := strings.Split(path.Dir(file), "/")
	for end := range slices.Backward(parts) {
		for start := range end + 1 {
			dir := "/" + strings.Join(parts[start:end+1], "/")
			if _, ok := dirs[dir]; ok && dir != "/" {
				return dir
			}
		}
	}
	if _, ok := dirs["/"]; ok {
		return "/"
	}
	return ""
}
