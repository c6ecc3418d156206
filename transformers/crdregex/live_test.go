package crdregex_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

func TestARepositorysCRDIsRepairedOnlyIfItFails(t *testing.T) {
	const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Net, plural: nets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          cidr: {type: string, %s}
`
	variables := []string{"CLUSTER"}
	all := &source.PostBuild{Variables: variables, Complete: true, Elsewhere: []string{"ZONE"}}
	for name, test := range map[string]struct {
		postBuild        *source.PostBuild
		field            string
		repairs, reports bool
	}{
		"no substitution":               {nil, `pattern: '^a\/[${]$', description: '${a.b}'`, false, false},
		"substitution may be skipped":   {&source.PostBuild{Optional: true}, `description: '${a.b}'`, false, true},
		"a backslash":                   {all, `pattern: '^a\\b$'`, false, false},
		"a backslash under an old Flux": {&source.PostBuild{Variables: variables, DropsBackslashes: true}, `pattern: '^a\\b$'`, true, true},
		"an escape":                     {all, `default: $$a`, false, false},
		"a default":                     {all, `default: '${SIZE:=1}'`, false, false},
		"a variable of another cluster": {all, `default: '${ZONE}'`, false, false},
		"a variable of an unseen one":   {&source.PostBuild{Variables: variables}, `default: '${DOMAIN}'`, false, false},
		"prose that fails the build":    {all, `description: '${name}'`, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			delivery := source.Delivery{Applier: source.Flux, Repository: true, PostBuild: test.postBuild}

			result, _ := ruletest.Deliver(t, fmt.Appendf(nil, crd, test.field), transformers.Config{}, delivery)

			assert.Equal(t, test.repairs, result.Repairable())
			assert.Equal(t, test.reports, len(result.Findings) > 0, result.Findings)
		})
	}
}
