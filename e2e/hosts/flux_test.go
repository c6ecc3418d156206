package hosts_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
	"github.com/chartmend/chartmend/e2e/rig/flux"
)

func TestFluxAppliesWhatWasRenderedAndCommitted(t *testing.T) {
	t.Parallel()
	need(t, "helm")
	dir := example(t, "flux-render")
	readme(t, dir, 0).Output()
	committed := rig.Parse(t, rig.Read(t, dir, "rendered", "edge.yaml"))

	applied, err := flux.Build(t, filepath.Join(dir, "..", ".."), rig.Read(t, dir, "sync.yaml"))

	require.NoError(t, err)
	assertChartRepaired(t, applied, "edge")
	want, err := committed.Find(t, "Deployment", "edge-site").MarshalJSON()
	require.NoError(t, err)
	got, err := rig.Parse(t, applied).Find(t, "Deployment", "edge-site").MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(got), "substitution must leave the sidecar's script as it is")
	_, err = rig.APIServer(t).DryRun(t, applied)
	assert.NoError(t, err)
}

func TestTheRenderStaysIfTheNextIsRefusedOrHasASecret(t *testing.T) {
	t.Parallel()
	need(t, "helm")
	dir := example(t, "flux-render")
	readme(t, dir, 0).Output()
	committed := rig.Read(t, dir, "rendered", "edge.yaml")
	const class = "apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: edge}\nhandler: "
	committed += "---\n" + class + "a\n"
	rig.Files{"rendered/edge.yaml": committed}.Write(t, dir)

	for template, want := range map[string]string{class + "b": "immutable-field", "apiVersion: v1\nkind: Secret\nmetadata: {name: edge}": "plain Secret"} {
		rig.Files{"charts/edge/templates/more.yaml": template}.Write(t, filepath.Dir(dir))
		result := readme(t, dir, 0).Run()
		assert.Equal(t, 1, result.Code)
		assert.Contains(t, result.Stderr, want)
		assert.Equal(t, committed, rig.Read(t, dir, "rendered", "edge.yaml"))
	}
}

func TestFluxCannotRunTheFunction(t *testing.T) {
	t.Parallel()
	_, err := flux.Build(t, plainExample(t, ""), "spec: {path: .}")

	assert.ErrorContains(t, err, "external plugins disabled")
}
