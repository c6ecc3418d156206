package hosts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/e2e/rig"
)

// inflating returns a kustomization that inflates one template. More fields may follow the chart's name.
func inflating(t *testing.T, template, more string) string {
	t.Helper()
	need(t, "helm")
	return rig.Files{
		"kustomization.yaml":        "helmCharts:\n- name: c\n  releaseName: r\n" + more,
		"chartmend.yaml":            "apiVersion: chartmend.dev/v1alpha1\nkind: Chartmend\nspec: {}\n",
		"charts/c/Chart.yaml":       "apiVersion: v2\nname: c\nversion: 1.0.0\n",
		"charts/c/values.yaml":      "a: b\n",
		"charts/c/templates/t.yaml": template,
	}.TempDir(t)
}

func TestAChartLearnsOfTheCluster(t *testing.T) {
	t.Parallel()
	dir := inflating(t, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"cluster":
  "{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}"}}`, "")
	argo := []string{"KUBE_VERSION=1.29+", "KUBE_API_VERSIONS=v1,example.com/v1"}
	command := generateCommand(t)[1:]

	assert.Contains(t, rig.Chartmend(t, command...).In(dir).Env(argo...).Output(), "29 true", "from Argo CD's variables")
	assert.Contains(t, rig.Chartmend(t, append(command, "--kube-version=1.31", "--api-versions=other.com/v1")...).In(dir).Env(argo...).Output(),
		"31 false", "flags win")
}

func TestAChartsDuplicateKeysAreRepairedThroughKustomize(t *testing.T) {
	t.Parallel()
	dir := inflating(t, "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n  labels: {in: {{ .Release.Namespace }} }\n"+
		"spec:\n  containers:\n  - {name: a, image: 'app:0', image: 'app:1'}\n", "images: [{name: app, newTag: '2'}]\n")
	rig.Files{"prod/kustomization.yaml": "namespace: shop\nresources: [../base]\n"}.Write(t, dir)
	shell(t, dir, "mkdir base; mv kustomization.yaml charts base").Output()

	result := rig.Chartmend(t, "fix", "-k", "prod", "--enable-helm").In(dir).Run()

	assert.Contains(t, result.Stderr, "duplicate-key")
	repaired := rig.Parse(t, result.Stdout).Find(t, "Pod", "p")
	assert.Equal(t, "app:2", rig.Field(repaired, "spec", "containers", "0", "image"))
	assert.Equal(t, "shop", rig.Field(repaired, "metadata", "labels", "in"))
	assert.Empty(t, repaired.GetAnnotations())
}

func TestNoErrorOfHelmThroughKustomizeQuotesASecret(t *testing.T) {
	t.Parallel()
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: "
	const values = "  valuesInline: {db: {root: CANARY}}\n"
	for name, c := range map[string]struct{ template, more, says string }{
		"a template that fails with a value": {`{{ fail (print "weak: " .Values.db.root " " (b64enc .Values.db.root)) }}`, values, "weak: ***"},
		"a value read as an alias":           {secret + "*{{ .Values.db.root }}", values, "unknown anchor"},
		"debug output":                       {secret + "CANARY\n bad: [", "  debug: true\n", "YAML parse error"},
		"a Secret that cannot be written":    {secret + "CANARY\n  1: a", "", "Secret db"},
		"a Secret that the library logs": {
			secret + "CANARY\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, args: [$(V)]}]}",
			"vars: [{name: V, objref: {apiVersion: v1, kind: Secret, name: db}, fieldref: {fieldPath: stringData}}]\n", "bad replacement",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := rig.Chartmend(t, "check", "-k", inflating(t, c.template, c.more), "--enable-helm").Run()
			assert.Contains(t, result.Stderr, c.says)
			assert.NotContains(t, result.Stdout+result.Stderr, "CANARY")
		})
	}
}
