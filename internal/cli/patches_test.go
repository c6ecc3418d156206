package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patchable has a number for a string, a test hook, and no namespace.
const patchable = `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: app
    image: example.com/web:1
    env:
    - {name: PORT, value: 8080}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: smoke.test
  annotations: {helm.sh/hook: test}
`

const portValue = "/spec/containers/0/env/0/value"

func patchOfWeb(operations string) string {
	return "patches: [{target: {kind: Pod, name: web}, patch: '[" + operations + "]'}]\n"
}

// withOverlay puts patchable into a base, and gives its overlay these lines.
func withOverlay(t *testing.T, lines string) {
	t.Helper()
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [chart.yaml]\n", "base/chart.yaml": patchable,
		"envs/prod/kustomization.yaml": "resources: [../../base]\n" + lines,
		"envs/prod/port.yaml":          "- {op: test, path: " + portValue + ", value: 8080}\n",
		"envs/prod/drop.yaml":          "{$patch: delete, apiVersion: v1, kind: ConfigMap, metadata: {name: smoke.test}}\n",
	})
}

func TestARepairThatWouldFailAnOverlaysPatchIsOnlySuggested(t *testing.T) {
	const merge = "{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {tier: front}}}"
	for name, tc := range map[string]struct{ overlay, rule, flag string }{
		"a test of the value":    {patchOfWeb(`{"op": "test", "path": "` + portValue + `", "value": 8080}`), "wrong-type", ""},
		"a test of its parent":   {patchOfWeb(`{"op": "test", "path": "/spec/containers/0/env", "value": [{"name": "PORT", "value": 8080}]}`), "wrong-type", ""},
		"a test in a file":       {"patches: [{target: {kind: Pod, name: w.*}, path: port.yaml}]\n", "wrong-type", ""},
		"an old JSON patch":      {"patchesJson6902: [{target: {version: v1, kind: Pod, name: web}, path: port.yaml}]\n", "wrong-type", ""},
		"a test for no value":    {patchOfWeb(`{"op": "test", "path": "/metadata/namespace", "value": null}`), "missing-namespace", "--namespace=shop"},
		"a merge patch":          {"patches: [{patch: '" + merge + "'}]\n", "missing-namespace", "--namespace=shop"},
		"an old merge patch":     {"patchesStrategicMerge: ['" + merge + "']\n", "missing-namespace", "--namespace=shop"},
		"a deletion of the hook": {"patches: [{path: drop.yaml}]\n", "unwanted-hook", "--for=flux"},
	} {
		for _, input := range []string{".", "base/chart.yaml"} {
			t.Run(name+"/"+input, func(t *testing.T) {
				withOverlay(t, tc.overlay)
				fix := append([]string{"fix", "-w", input}, strings.Fields(tc.flag)...)
				require.Equal(t, 0, run("", "fix", "-k", "envs/prod").code)

				got := run("", fix...)
				assert.Equal(t, 0, got.code, got.stderr)
				assert.Contains(t, got.stderr, "(--accept "+tc.rule+")")
				assert.Regexp(t, `a patch in envs.prod.kustomization\.yaml`, got.stderr)
				assert.Equal(t, 0, run("", "fix", "-k", "envs/prod").code)

				run("", append(fix, "--accept", tc.rule)...)
				assert.Equal(t, 2, run("", "fix", "-k", "envs/prod").code, "the repair does break the build")
			})
		}
	}
}

func TestAPatchThatStillAppliesHoldsNothingBack(t *testing.T) {
	for name, overlay := range map[string]string{
		"it replaces the value":      patchOfWeb(`{"op": "replace", "path": "` + portValue + `", "value": "9090"}`),
		"it tests a sibling":         patchOfWeb(`{"op": "test", "path": "/spec/containers/0/env/0/name", "value": "PORT"}`),
		"it tests for the repair":    patchOfWeb(`{"op": "test", "path": "` + portValue + `", "value": "8080"}`),
		"it is for another object":   "patches: [{target: {kind: Pod, name: api}, path: port.yaml}]\n",
		"it may match nothing":       "patches: [{target: {kind: ConfigMap}, path: drop.yaml}]\n",
		"it merges into other parts": "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {a: b}}}'}]\n",
	} {
		t.Run(name, func(t *testing.T) {
			withOverlay(t, overlay)
			run("", "fix", "-w", "--for", "flux", ".")
			assert.Contains(t, read(t, "base/chart.yaml"), `value: "8080"`)
			assert.NotContains(t, read(t, "base/chart.yaml"), "smoke.test")
			assert.Equal(t, 0, run("", "fix", "-k", "envs/prod").code)
		})
	}
}

func TestPatchesAreFoundInTheWholeRepository(t *testing.T) {
	inFolder(t, map[string]string{
		".git/HEAD":                        "",
		"apps/base/web/kustomization.yaml": "resources: [chart.yaml]\n", "apps/base/web/chart.yaml": patchable,
		"clusters/prod/kustomization.yaml": "resources: [../../apps/base/web]\n" + patchOfWeb(`{"op": "test", "path": "`+portValue+`", "value": 8080}`),
	})
	run("", "fix", "-w", "apps/base/web/chart.yaml")
	assert.Equal(t, patchable, read(t, "apps/base/web/chart.yaml"))
}

func TestAFluxKustomizationsPatchesCountToo(t *testing.T) {
	inFolder(t, map[string]string{
		"web/chart.yaml": patchable,
		"sync.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web}\nspec:\n  path: ./web\n  " +
			patchOfWeb(`{"op": "test", "path": "`+portValue+`", "value": 8080}`),
	})
	assert.Contains(t, run("", "fix", "-w", ".").stderr, "a patch in Flux Kustomization web")
	assert.Equal(t, patchable, read(t, "web/chart.yaml"))
}

func TestARequestThatWouldFailAPatchFailsTheRun(t *testing.T) {
	withOverlay(t, "patches: [{path: drop.yaml}]\n")
	config := "apiVersion: chartmend.dev/v1alpha1\nkind: Chartmend\nmetadata: {name: c}\nspec: {hooks: {drop: [test]}}\n"
	require.NoError(t, os.WriteFile("config.yml", []byte(config), 0o600))
	got := run("", "fix", "-w", "-c", "config.yml", "base")
	assert.Equal(t, 1, got.code, got.stderr)
	assert.Equal(t, patchable, read(t, "base/chart.yaml"))
}

func TestOurOwnComponentSurvivesAFixOfItsFilesAndAnExportFromThem(t *testing.T) {
	inFolder(t, map[string]string{"kustomization.yaml": "resources: [chart.yaml]\ncomponents: [mend]\n", "chart.yaml": patchable})
	export := []string{"export", "chart.yaml", "--as", "component", "--out", "mend"}
	require.Equal(t, 0, run("", export...).code)
	component := read(t, "mend/kustomization.yaml")

	assert.Equal(t, 0, run("", "fix", "-w", ".").code)
	assert.Contains(t, run("", "fix", "-k", ".", "--disable", "wrong-type").stdout, `value: "8080"`)

	require.Equal(t, 0, run("", export...).code)
	assert.Equal(t, component, read(t, "mend/kustomization.yaml"))
}

func TestASidecarThatAPatchAddsIsNotAddedAgain(t *testing.T) {
	const chart = `apiVersion: v1
kind: ConfigMap
metadata: {name: alerts}
data: {alertmanager.yml: "route: {receiver: none}"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: alerts}
spec:
  selector: {matchLabels: {app: alerts}}
  template:
    metadata: {labels: {app: alerts}}
    spec:
      containers:
      - name: app
        image: prom/alertmanager:v0.28.0
        volumeMounts: [{name: config, mountPath: /etc/alertmanager}]
      volumes: [{name: config, configMap: {name: alerts}}]
`
	for name, lines := range map[string]string{
		"ours": "components: [mend]\n",
		"a merge patch": "patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: alerts}, " +
			"spec: {template: {spec: {containers: [{name: config-reloader, image: example.com/reload:1}]}}}}'}]\n",
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"kustomization.yaml": "resources: [chart.yaml]\n" + lines, "chart.yaml": chart})
			require.Equal(t, 0, run(chart, "export", "--reload", "--as", "component", "--out", "mend").code)
			if name != "ours" {
				require.NoError(t, os.RemoveAll("mend"))
			}
			assert.Contains(t, run("", "fix", "-w", "--reload", ".").stderr, "(--accept stale-config)")
			assert.Equal(t, chart, read(t, "chart.yaml"))
		})
	}
}

func TestAPatchIsFoundUnderTheNameThatABaseGives(t *testing.T) {
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [chart.yaml]\nnamePrefix: shop-\nnameSuffix: -v2\n", "base/chart.yaml": patchable,
		"prod/kustomization.yaml": "resources: [../base]\n" +
			strings.Replace(patchOfWeb(`{"op": "test", "path": "`+portValue+`", "value": 8080}`), "name: web", "name: shop-web-v2", 1),
	})
	run("", "fix", "-w", "base")
	assert.Equal(t, patchable, read(t, "base/chart.yaml"))
}

func TestAFieldThatAPatchNeedsIsNotRenamed(t *testing.T) {
	const misspelt = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  restartPolicyy: Never\n  containers: [{name: a, image: a}]\n"
	inFolder(t, map[string]string{
		"kustomization.yaml": "resources: [chart.yaml]\n" + patchOfWeb(`{"op": "remove", "path": "/spec/restartPolicyy"}`), "chart.yaml": misspelt,
	})
	assert.Contains(t, run("", "check", ".").stdout, "a patch in kustomization.yaml may mend this")
}

func TestThePatchOfAnotherCopyHoldsNothingBack(t *testing.T) {
	kustomization := "resources: [chart.yaml]\n"
	inFolder(t, map[string]string{
		"eu/kustomization.yaml": kustomization + patchOfWeb(`{"op": "test", "path": "`+portValue+`", "value": 8080}`), "eu/chart.yaml": patchable,
		"us/kustomization.yaml": kustomization, "us/chart.yaml": patchable,
	})
	run("", "fix", "-w", ".")
	assert.Equal(t, patchable, read(t, "eu/chart.yaml"))
	assert.Contains(t, read(t, "us/chart.yaml"), `value: "8080"`)
}

func TestAPatchInAKptPackageHoldsARepairBack(t *testing.T) {
	pod, _, _ := strings.Cut(patchable, "---\n")
	at := func(path string) string { return "  annotations: {internal.config.kubernetes.io/path: " + path + "}\n" }
	pod = strings.Replace(pod, "metadata:\n", "metadata:\n"+at("web.yaml"), 1)
	kustomization := "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata:\n" + at("kustomization.yaml") + "resources: [web.yaml]\n"

	assert.Contains(t, run(asResourceList(pod+"---\n"+kustomization)).stdout, `value: "8080"`)
	kustomization += patchOfWeb(`{"op": "test", "path": "` + portValue + `", "value": 8080}`)
	assert.Contains(t, run(asResourceList(pod+"---\n"+kustomization)).stdout, "{name: PORT, value: 8080}")
}

func TestAnObjectThatAnOverlayListsIsNotAddedAgain(t *testing.T) {
	const proxy = "apiVersion: pulsar.streamnative.io/v1alpha1\nkind: PulsarProxy\nmetadata: {name: edge, namespace: pulsar}\n" +
		"spec: {config: {custom: {PULSAR_PREFIX_webSocketServiceEnabled: 'true'}}}\n"
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [proxy.yaml]\n", "base/proxy.yaml": proxy,
		"prod/kustomization.yaml": "resources: [../base, service.yaml]\n",
		"prod/service.yaml":       "apiVersion: v1\nkind: Service\nmetadata: {name: edge-proxy-websocket}\nspec: {ports: [{port: 9090}]}\n",
		"config.yml":              configHeader + "  pulsarProxies: [{target: {name: edge}, websocket: embedded}]\n",
	})
	got := run("", "fix", "-w", "-c", "config.yml", "base")
	assert.Equal(t, 1, got.code)
	assert.Regexp(t, `prod.service\.yaml adds Service pulsar/edge-proxy-websocket already`, got.stderr)
	assert.Equal(t, proxy, read(t, "base/proxy.yaml"))
}
