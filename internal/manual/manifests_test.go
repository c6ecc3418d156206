package manual_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/validation"
)

// Readers copy these. A rule's page is not among them: it shows only the fields that matter to its rule.
func TestTheManifestsInTheManualAndTheExamplesAreValid(t *testing.T) {
	samples := map[string][]string{}
	for path, text := range texts(t, ".md") {
		if !strings.HasPrefix(path, "transformers/") {
			samples[path] = ruletest.Blocks(text, "yaml")
		}
	}
	for path, text := range texts(t, ".yaml") {
		if strings.HasPrefix(path, "examples/") && !strings.Contains(text, "{{") {
			samples[path] = []string{text}
		}
	}
	isObject, strict, checked := regexp.MustCompile(`(?m)^kind: `), rule.IDs(validation.Rules("")), 0
	for path, blocks := range samples {
		for _, sample := range blocks {
			if _, err := manifest.Parse(path, []byte(sample)); err != nil || !isObject.MatchString(sample) {
				continue
			}
			result, _ := ruletest.Fix(t, []byte(sample), transformers.Config{})
			for _, f := range result.Findings {
				assert.False(t, slices.Contains(strict, f.Rule) && !f.Repaired(), "%s: %s %s: %s", path, f.Resource, f.Field, f.Text())
			}
			checked++
		}
	}
	assert.Greater(t, checked, 20)
}
