package validation_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

func TestABuiltNumberGetsTheSpellingOfItsSourceFile(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"kustomization.yaml": "resources: [a.yaml]\nnamePrefix: x-\npatches:\n- patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {patched: 0027}}'\n",
		"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n" +
			"data: {umask: 0022, version: 1.10, commit: 1234e56, mask: 0x1F, port: 80, id: 123456789012345678901, patched: 1}\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	unit, err := source.Kustomization(dir, kustomize.Options{})
	require.NoError(t, err)

	result, err := run.Run(t.Context(), unit.Snapshot(), transformers.Config{}, run.Options{})

	require.NoError(t, err)
	text, err := result.Files()[0].Bytes()
	require.NoError(t, err)
	assert.Contains(t, string(text), `
  commit: "1234e56"
  id: "123456789012345678901"
  mask: "0x1F"
  patched: 23
  port: "80"
  umask: "0022"
  version: "1.10"
`)
}

func TestAWordThatAReleasesPostRendererQuotesBecomesABoolean(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: a}]\n  hostNetwork: "
	for applier, want := range map[source.Applier]string{source.Helm: "false\n", source.Flux: "\"no\"\n"} {
		_, output := ruletest.Deliver(t, []byte(pod+"\"no\"\n"), transformers.Config{}, source.Delivery{Applier: applier})
		assert.Equal(t, pod+want, string(output))
	}
}

func TestAnUnknownFieldIsAWarningUnderClientSideApply(t *testing.T) {
	const input = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {a: b}\n"
	for clientSide, want := range map[bool]rule.Severity{false: rule.Error, true: rule.Warning} {
		result, _ := ruletest.Deliver(t, []byte(input), transformers.Config{}, source.Delivery{Applier: source.Helm, ClientSide: clientSide})
		require.Len(t, result.Findings, 1)
		assert.Equal(t, want, result.Findings[0].Severity)
	}
}
