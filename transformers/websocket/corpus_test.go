package websocket_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/websocket"
)

const dataStaxWithTLS = "datastax_pulsar-helm-chart--pulsar--ws-tls.yaml"

func ownFindings(result *run.Result) []engine.Finding {
	ids := rule.IDs(websocket.Rules(nil, nil, nil))
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f engine.Finding) bool { return !slices.Contains(ids, f.Rule) })
}

func TestOfAllChartsOnlyTheBrokenOneIsReported(t *testing.T) {
	for name, chart := range ruletest.Charts(t, "*.yaml") {
		result, _ := ruletest.Fix(t, chart, transformers.Config{})
		findings := ownFindings(result)
		if name != dataStaxWithTLS {
			assert.Empty(t, findings, name)
			continue
		}
		require.Len(t, findings, 1)
		assert.Equal(t, rule.Warning, findings[0].Severity)
		assert.False(t, findings[0].Repaired())
		assert.Contains(t, findings[0].Text(), "port 8001")
	}
}

func TestOneDeclarationRepairsTheBrokenChart(t *testing.T) {
	cfg := mustConfig(t, `websockets: [{target: {kind: Deployment, name: pulsar-proxy}, port: 8001, service: pulsar-proxy}]`)
	result, repaired := ruletest.Fix(t, ruletest.Charts(t, dataStaxWithTLS)[dataStaxWithTLS], cfg)
	require.NoError(t, result.Failure())

	var changed []string
	for _, f := range ownFindings(result) {
		assert.True(t, f.Repaired(), f.Text())
		changed = append(changed, f.Resource.Kind+" "+f.Field)
	}
	assert.Equal(t, []string{"Service spec.ports", "Deployment spec.template.spec.containers[1].ports"}, changed)
	result, _ = ruletest.Fix(t, repaired, transformers.Config{})
	for _, f := range result.Findings {
		assert.NotContains(t, f.Text(), "port 8001")
	}
}

// Silence about a healthy chart means little unless its config is really being read.
func TestABrokenSchemeIsRepairedInRealCharts(t *testing.T) {
	for _, tc := range []struct{ pattern, healthy, broken string }{
		{"apache_pulsar-*.yaml", "(?m)^( +)path: /status.html$", "${0}\n${1}scheme: HTTPS"},
		{"bitnami_charts--minio.yaml", `scheme: "HTTP"`, `scheme: "HTTPS"`},
	} {
		for name, chart := range ruletest.Charts(t, tc.pattern) {
			healthy := regexp.MustCompile(tc.healthy)
			result, _ := ruletest.Fix(t, healthy.ReplaceAll(chart, []byte(tc.broken)), transformers.Config{})
			repaired := slices.DeleteFunc(ownFindings(result), func(f engine.Finding) bool { return !f.Repaired() })
			assert.NotEmpty(t, repaired, name)
			assert.Len(t, repaired, len(healthy.FindAll(chart, -1)), name)
		}
	}
}
