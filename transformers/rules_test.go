package transformers_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
)

func allRules() []rule.Rule { return transformers.Rules(transformers.Config{}) }

// streamRules leaves out those about a repository. The scenarios in internal/scenarios show them.
func streamRules() []rule.Rule {
	return slices.DeleteFunc(allRules(), func(r rule.Rule) bool { return r.Repository })
}

func TestEveryPageHasAnExampleThatRuns(t *testing.T) {
	for _, r := range streamRules() {
		t.Run(r.ID, func(t *testing.T) { ruletest.Page(t, r) })
	}
}

func TestEveryRuleHasFixtures(t *testing.T) {
	for _, r := range streamRules() {
		fixtures, err := filepath.Glob(filepath.Join("*", "testdata", r.ID, "*.txtar"))
		require.NoError(t, err)
		assert.NotEmpty(t, fixtures, r.ID)
	}
}

func TestRuleIDsAreUnique(t *testing.T) {
	ids := slices.Sorted(slices.Values(rule.IDs(allRules())))
	assert.Equal(t, ids, slices.Compact(slices.Clone(ids)))
}

func TestFixtures(t *testing.T) { ruletest.Run(t, "testdata") }
