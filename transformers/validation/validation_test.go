package validation_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/validation"
)

func TestFixtures(t *testing.T) { ruletest.Run(t, "testdata") }

// A fixture cannot show this, since other tests also run it as JSON.
func TestQuotingKeepsHowAValueIsSpelt(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: %s\n"
	for _, text := range []string{"1.10", "0027", "0x1F", "1_000", "1e6", "no", "On", "+1", ".5", ".inf", "123456789012345678901234567890"} {
		_, output := ruletest.Fix(t, fmt.Appendf(nil, configMap, text), transformers.Config{})
		assert.Equal(t, fmt.Sprintf(configMap, `"`+text+`"`), string(output))
	}
}

func TestNoFindingShowsASecretsValue(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ntype: kubernetes.io/dockerconfigjson\n%s\n"
	for _, fields := range []string{
		"data: {a: CANARY!}", "data: CANARY", "data: [CANARY]", "data: {a: {b: CANARY}}", "stringData: {.dockerconfigjson: CANARY}",
		"stringData: {a: 31337.5}", "data: {a: 31337}", "password: CANARY", "stringdata: {a: CANARY}", "immutable: CANARY",
	} {
		result, _ := ruletest.Fix(t, fmt.Appendf(nil, secret, fields), transformers.Config{})
		require.NotEmpty(t, result.Findings, fields)
		for _, f := range result.Findings {
			assert.NotRegexp(t, "CANARY|31337", f.Field+f.Text())
		}
	}
}

func TestAcceptingEverySuggestionSettles(t *testing.T) {
	var cfg transformers.Config
	for _, id := range rule.IDs(validation.Rules("")) {
		cfg.Accept = append(cfg.Accept, transformers.Acceptance{Rule: id})
	}
	for _, fixture := range ruletest.Fixtures(t, "testdata") {
		_, output := ruletest.Fix(t, fixture.Input, cfg)
		_, twice := ruletest.Fix(t, output, cfg)
		assert.Equal(t, string(output), string(twice), fixture.Name)
	}
}

// The CRD's schema is read in advance only for a kind in block style.
func TestAResourceInAnyStyleIsCheckedByItsCRD(t *testing.T) {
	const input = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Queue, plural: queues}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}
---
{apiVersion: example.com/v1, kind: Queue, metadata: {name: a}, size: %s}
`
	_, output := ruletest.Fix(t, fmt.Appendf(nil, input, `"3"`), transformers.Config{})
	assert.Equal(t, fmt.Sprintf(input, "3"), string(output))
}
