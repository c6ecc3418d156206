package engine

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

func runOnCounter(t *testing.T, rules ...rule.Rule) (*Result, error) {
	t.Helper()
	f, err := manifest.Open("input.yaml", []byte("{apiVersion: v1, kind: Counter, metadata: {name: c}, count: 0}"))
	require.NoError(t, err)
	results, err := Engine{Rules: rules}.Run(t.Context(), source.Of(f))
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// onCount makes a rule that reports one count, and repairs it to another if that differs.
func onCount(id string, from, to int) rule.Rule {
	return rule.Rule{ID: id, Run: func(p *rule.Pass) {
		count := p.All()[0].Get("count")
		f := rule.Finding{Severity: rule.Warning, At: count}
		if to != from {
			f.Fix = []manifest.Edit{count.Set(to)}
		}
		if count.Equal(from) {
			p.Report(f)
		}
	}}
}

func TestRulesRunUntilNothingChangesAndReportOnlyWhatIsLeft(t *testing.T) {
	result, err := runOnCounter(t, onCount("settled", 0, 0), onCount("uncovered", 1, 2), onCount("first", 0, 1), onCount("left", 2, 2))
	require.NoError(t, err)
	var outcomes []string
	for _, f := range result.Findings {
		outcomes = append(outcomes, fmt.Sprint(f.Rule, " ", f.Repaired()))
	}
	assert.Equal(t, []string{"uncovered true", "first true", "left false"}, outcomes)
}

func TestRulesThatUndoEachOtherAreAnError(t *testing.T) {
	_, err := runOnCounter(t, onCount("up", 0, 1), onCount("down", 1, 0))
	assert.ErrorContains(t, err, "rule up keeps changing count of Counter c")
}

func TestARulesPanicIsAnError(t *testing.T) {
	_, err := runOnCounter(t, rule.Rule{ID: "broken", Run: func(*rule.Pass) { panic("oops") }})
	assert.ErrorContains(t, err, "rule broken failed: oops")
}

func TestARuleOnSingleObjectsRunsAgainWhenItsObjectChanges(t *testing.T) {
	each := rule.Rule{ID: "each", Each: func(p *rule.Pass, o *manifest.Object) {
		p.Report(rule.Finding{At: o.Get("count"), Message: o.Get("count").Str()})
	}}
	result, err := runOnCounter(t, each, onCount("up", 0, 1))
	require.NoError(t, err)
	require.Len(t, result.Findings, 2)
	assert.Equal(t, "1", result.Findings[0].Message)
}

func TestPhasesGiveTheOrder(t *testing.T) {
	request, normalize := onCount("request", 0, 1), onCount("normalize", 0, 2)
	request.Phase, normalize.Phase = rule.Request, rule.Normalize
	result, err := runOnCounter(t, request, onCount("repair", 0, 3), normalize)
	require.NoError(t, err)
	require.Len(t, result.Findings, 1)
	assert.Equal(t, "normalize", result.Findings[0].Rule)
}

func TestEachFixOfASerialRuleSeesTheEarlierOnes(t *testing.T) {
	const wanted = 3 * maxRounds
	result, err := runOnCounter(t, rule.Rule{ID: "number", Serial: true, Run: func(p *rule.Pass) {
		list := p.All()[0].Get("list")
		for range wanted - list.Len() {
			p.Report(rule.Finding{At: list, Fix: []manifest.Edit{list.Append(list.Len())}})
		}
	}})
	require.NoError(t, err)
	require.Len(t, result.Findings, wanted)
	for i, item := range result.Files[0].Objects()[0].Get("list").Items() {
		assert.True(t, item.Equal(i))
	}
}
