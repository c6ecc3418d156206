package transformers_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/reloader"
)

var documentMarker = regexp.MustCompile(`(?m)^---`)

func TestRealChartsChangeOnlyWhereTheyAreRepairedAndOnlyOnce(t *testing.T) {
	for name, chart := range ruletest.Charts(t, "*.yaml") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, cfg := range []transformers.Config{{}, {Reload: reloader.Config{Auto: true}}} {
				result, output := ruletest.Fix(t, chart, cfg)
				require.NoError(t, result.Failure())
				assertOnlyRepairedDocumentsDiffer(t, result, string(chart), string(output))
				if result.Repairable() {
					again, twice := ruletest.Fix(t, output, cfg)
					assert.False(t, again.Repairable())
					assert.True(t, slices.Equal(output, twice), "a second run changes the output")
				}
			}
		})
	}
}

// assertOnlyRepairedDocumentsDiffer cuts the streams itself, so that it does not trust the product's splitter.
func assertOnlyRepairedDocumentsDiffer(t *testing.T, result *run.Result, input, output string) {
	t.Helper()
	before, after := documentMarker.Split(input, -1), documentMarker.Split(output, -1)
	require.Len(t, after, len(before))
	line := 1
	for i := range before {
		end := line + strings.Count(before[i], "\n")
		repaired := slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return f.Repaired() && f.Line >= line && f.Line < end })
		assert.Equal(t, repaired, before[i] != after[i], "the document at line %d", line)
		line = end
	}
}
