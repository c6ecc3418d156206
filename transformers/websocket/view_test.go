package websocket_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

// An overlay may turn TLS on, add a sidecar or make the Service a LoadBalancer.
func TestNothingIsRepairedUnaskedInABase(t *testing.T) {
	repairs := 0
	for _, f := range ruletest.Fixtures(t, "testdata") {
		if f.Section("config.yaml") != nil {
			continue
		}
		whole, _ := ruletest.Fix(t, f.Input, f.Config)
		if !slices.ContainsFunc(ownFindings(whole), engine.Finding.Repaired) {
			continue
		}
		repairs++
		dir := t.TempDir()
		for name, text := range map[string]string{
			"base/chart.yaml":         string(f.Input),
			"base/kustomization.yaml": "resources: [chart.yaml]",
			"prod/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.json, target: {name: any}}]",
		} {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		unit, err := source.Paths([]string{dir}, nil)
		require.NoError(t, err)
		partial, err := run.Run(t.Context(), unit.Snapshot(), f.Config, run.Options{})
		require.NoError(t, err)

		assert.NotEmpty(t, ownFindings(partial), f.Name)
		assert.False(t, slices.ContainsFunc(ownFindings(partial), engine.Finding.Repaired), f.Name)
	}
	assert.Greater(t, repairs, 10)
}
