package argocd_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/argocd"
)

func TestValuesRiseFromFilesToParameters(t *testing.T) {
	repository := &files{map[string]string{
		"chart/a.yaml": "{file: a, inline: a, set: a}", "chart/env/b.yaml": "{file: b, glob: b}", "chart/env/deep/c.yaml": "{file: c, glob: c}",
		"shop.yaml": "{named: true}", "chart/key.pem": "{a,b}\\n",
	}}
	h, err := argocd.ParseHelm(`
valueFiles: [a.yaml, "env/**/*.yaml", env/b.yaml, missing.yaml, $values/$ARGOCD_APP_NAME.yaml]
ignoreMissingValueFiles: true
values: "{replaced: true}"
valuesObject: {inline: object, set: object}
parameters:
  - {name: set, value: "1", forceString: true}
  - {name: set, value: "2"}
  - {name: commas, value: "$ARGOCD_APP_NAME,$$1"}
  - {name: list, value: "{1,2}"}
fileParameters: [{name: key, path: /chart/key.pem}]`)
	require.NoError(t, err)

	values, err := h.MergeValues(argocd.ValueSources{
		Files: repository, Dir: "chart", Refs: map[string]argocd.Files{"values": repository},
		Env: func(string) string { return "shop" }, Note: func([]byte) {},
	}, "")

	require.NoError(t, err)
	text, _ := json.Marshal(values)
	assert.JSONEq(t, `{"file": "b", "glob": "b", "named": true, "inline": "object", "set": "1", "commas": "shop,$1", "list": [1, 2], "key": "{a,b}\\n"}`, string(text))
}

func TestOnlyATagOrACommitPins(t *testing.T) {
	tags := func() []string { return []string{"v1.2.0", "v1.3.0", "stable"} }
	for revision, want := range map[string]string{
		"": "", "HEAD": "", "main": "", "1.x": "", "release-1.2": "",
		"stable": "refs/tags/stable", "v1.*": "refs/tags/v1.3.0", "v2.0.0": "v2.0.0", "0d521c6": "0d521c6",
	} {
		assert.Equal(t, want, argocd.Pinned(revision, tags), revision)
	}
}

func TestBothWaysToGiveADestinationNameOneCluster(t *testing.T) {
	prod, _ := argocd.ClusterOf(objects(t, prodSecret)[0])
	for destination, want := range map[argocd.Destination]string{
		{Name: "Prod_EU"}: "Prod_EU", {Server: "https://hidden.example.com:6443/"}: "Prod_EU", {Server: "https://prod-eu.invalid"}: "Prod_EU",
		{Server: "https://kubernetes.default.svc"}: "in-cluster", {Name: "in-cluster"}: "in-cluster", {Server: "https://me:pw@10.0.0.1:6443"}: "10.0.0.1:6443",
	} {
		assert.Equal(t, want, destination.Cluster([]argocd.Cluster{prod}))
	}
}
