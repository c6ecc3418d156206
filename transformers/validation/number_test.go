package validation_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/kustomize"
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
