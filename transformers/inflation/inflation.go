// Package inflation holds the rules that make an inflated chart behave as the
// installed one would, under the program that applies it in Helm's place.
package inflation

import (
	"embed"
	"sync"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(applierName, namespace string, hooks Hooks, variables []string) []rule.Rule {
	a := applier(applierName)
	rules := rule.Family(pages,
		unwantedHook(a, hooks),
		immutableHook(a, hooks),
		hookTiming(a, hooks),
		recreatedHook(a, hooks),
		blockedSync(a),
		immutableJob(a),
		ignoredResourcePolicy(a),
		prunableCRD(a),
		missingNamespace(a, namespace),
		oversizedObject(a),
		randomValue(a),
		unshieldedText(a, variables), // last, so that it covers what the others add
		unknownApplier(a, namespace, hooks, variables),
	)
	for i := range rules {
		rules[i].Phase, rules[i].Substitution, rules[i].PerUnit = rule.Request, true, true
	}
	return rules
}

// An applier is the program that applies the output. It is empty if the user has not said.
type applier string

const (
	flux    applier = "flux"
	argoCD  applier = "argocd"
	kubectl applier = "kubectl"
)

// String returns the name that messages use.
func (a applier) String() string {
	switch a {
	case flux:
		return "Flux"
	case argoCD:
		return "Argo CD"
	}
	return string(a)
}

// once remembers what compute says of the unit. The rules are made for one unit, but have many turns in each view of it.
func once[T any](compute func(*rule.Pass) T) func(*rule.Pass) T {
	var (
		first  sync.Once
		result T
	)
	return func(p *rule.Pass) T {
		first.Do(func() { result = compute(p) })
		return result
	}
}

// inAnyView returns the objects of the whole unit, which may be more than those of the pass.
func inAnyView(p *rule.Pass) []*manifest.Object {
	var objects []*manifest.Object
	for _, f := range p.Unit.Files {
		objects = append(objects, f.Objects()...)
	}
	return objects
}

// precaution holds back, in a live repository, a repair of what does not fail yet.
func precaution(p *rule.Pass, f rule.Finding) rule.Finding {
	f.Suggestion = f.Suggestion || p.Unit.Delivery.Repository
	return f
}

// inPostRenderer reports whether Helm 4 has handed us the object, and will install it itself.
func inPostRenderer(o *manifest.Object) bool {
	return o.Annotation("postrenderer.helm.sh/postrender-filename") != ""
}
