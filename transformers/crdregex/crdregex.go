// Package crdregex holds the rules that get a CustomResourceDefinition to the
// cluster with its meaning intact: past the API server's regular expression
// parser, and through Flux's variable substitution.
package crdregex

import (
	"embed"
	"sync"

	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/crdregex/internal/cel"
	"github.com/chartmend/chartmend/transformers/crdregex/internal/pattern"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules(flux Flux) []rule.Rule {
	variables := &variables{configured: flux.Variables}
	// A translation may need respelling, and only what is left after that needs the annotation.
	rules := rule.Family(pages,
		invalidPattern(variables),
		suspiciousPattern(variables),
		fragile("fragile-pattern", variables, rolePattern, pattern.Respell),
		fragile("fragile-cel", variables, roleCEL, cel.Respell),
		unprotectedCRD(flux, variables),
		unprotectedObject(flux),
	)
	for i := range rules {
		rules[i].PerUnit = true
	}
	return rules
}

// cached remembers the results of compute, for callers that run at once. A chart's
// CRDs repeat a few dozen patterns thousands of times.
func cached[T any](compute func(string) T) func(string) T {
	var results sync.Map
	return func(key string) T {
		result, ok := results.Load(key)
		if !ok {
			result, _ = results.LoadOrStore(key, compute(key))
		}
		return result.(T)
	}
}
