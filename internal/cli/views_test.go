package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// twicePorted declares one port twice. The repair removes an item from a list.
const twicePorted = `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: app
    image: example.com/web:1
    ports:
    - {name: http, containerPort: 8080}
    - {name: metrics, containerPort: 8080}
`

func TestAFileOfAKustomizationGetsASuggestionHoweverItIsNamed(t *testing.T) {
	for _, input := range []string{".", "base", "base/pods", "base/pods/web.yaml"} {
		t.Run(input, func(t *testing.T) {
			inFolder(t, map[string]string{
				"base/kustomization.yaml": "resources: [pods/web.yaml]\n", "base/pods/web.yaml": twicePorted,
				"prod/kustomization.yaml": "resources: [../base]\n",
			})
			got := run("", "fix", "-w", "--fail-on", "error", input)
			assert.Equal(t, 0, got.code, got.stderr)
			assert.Equal(t, twicePorted, read(t, "base/pods/web.yaml"))
			assert.Contains(t, got.stderr, "(--accept duplicate-port)")
			assert.Contains(t, got.stderr, "chartmend check -k")
			assert.Contains(t, run("", "check", "-o", "json", input).stdout, `"suggested": true`)

			assert.Contains(t, run("", "diff", "--accept", "duplicate-port", input).stdout, "-    - {name: metrics")
			assert.NotContains(t, run("", "fix", "-k", "prod").stdout, "metrics", "the build is a complete view")
		})
	}
}

func TestAKustomizationInAKptPackageMakesTheViewPartialToo(t *testing.T) {
	item := func(path, text string) string {
		text = strings.Replace(text, "metadata:\n", "metadata:\n  annotations: {internal.config.kubernetes.io/path: "+path+", internal.config.kubernetes.io/index: '2'}\n", 1)
		return "- " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n" + item("base/web.yaml", twicePorted)
	assert.NotContains(t, run(list).stdout, "{name: metrics")
	list += item("base/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata:\nresources: [web.yaml]\n")
	got := run(list).stdout
	assert.Contains(t, got, "{name: metrics")
	assert.Contains(t, got, "index: 2", "a result names the object within its file")
}

func TestWhatIsProvenInOneFileIsRepairedInAPartialView(t *testing.T) {
	inFolder(t, map[string]string{"kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": faulty})
	require.Equal(t, 0, run("", "fix", "-w", ".").code)
	assert.Equal(t, healthy, read(t, "a.yaml"))
}

func TestEnvironmentsAreNotOneCluster(t *testing.T) {
	other := strings.Replace(healthy, "name: a", "name: b", 1)
	for name, files := range map[string]map[string]string{
		"folders that define one object": {"eu/a.yaml": healthy, "us/deep/a.yaml": healthy},
		"files that define several":      {"eu.yaml": healthy + "---\n" + other, "us.yaml": healthy + "---\n" + other},
		"overlays":                       {"eu/a.yaml": healthy, "eu/kustomization.yaml": "resources: [a.yaml]", "us/a.yaml": healthy, "us/kustomization.yaml": "resources: [a.yaml]"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files)
			got := run("", "check", "--fail-on", "warning", ".")
			assert.Equal(t, 0, got.code, got.stdout)
			assert.Contains(t, got.stdout, "Seen only in part")
		})
	}
}

func TestTheFoldersOfOneChartAreOneCluster(t *testing.T) {
	inFolder(t, map[string]string{"templates/a.yaml": healthy, "templates/again.yaml": healthy, "charts/db/pod.yaml": twicePorted})
	got := run("", "check", ".").stdout
	assert.Contains(t, got, "duplicate-object")
	assert.Contains(t, got, "1 fixable")
	assert.NotContains(t, got, "Seen only in part")
}

func TestATargetMustMatchInOneViewOnly(t *testing.T) {
	inFolder(t, map[string]string{"in/dev/a.yaml": healthy, "in/prod/a.yaml": healthy, "in/prod/web.yaml": twicePorted})
	for name, want := range map[string]int{"web": 0, "none": 1} {
		config := configHeader + "  accept: [{rule: duplicate-port, target: {name: " + name + "}}]\n"
		require.NoError(t, os.WriteFile("config.yaml", []byte(config), 0o600))
		got := run("", "fix", "-c", "config.yaml", "in")
		assert.Equal(t, want, got.code, got.stderr)
		assert.Equal(t, want, strings.Count(got.stdout, "name: metrics"))
		assert.Equal(t, want, strings.Count(got.stderr, "matches no object"))
	}
}

func TestAnotherPartOfTheInputMayChangePlainFiles(t *testing.T) {
	const namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {%s}}\n"
	const sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec: {path: %s}\n"
	pod := strings.Replace(twicePorted, "name: web", "name: web\n  namespace: shop", 1)
	for other, held := range map[string]bool{
		fmt.Sprintf(namespace, "istio-injection: enabled"):  true,
		fmt.Sprintf(namespace, "team: shop"):                false,
		fmt.Sprintf(sync, "./apps/, patches: [{patch: x}]"): true,
		fmt.Sprintf(sync, "./, components: [auth]"):         true,
		fmt.Sprintf(sync, "./infra, patches: [{patch: x}]"): false,
		fmt.Sprintf(sync, "./apps"):                         false,
	} {
		inFolder(t, map[string]string{"apps/web/pod.yaml": pod, "cluster/other.yaml": other, "cluster/kustomization.yaml": "resources: [other.yaml]\n"})
		got := run("", "fix", "-w", ".")
		assert.Equal(t, held, read(t, "apps/web/pod.yaml") == pod, other+got.stderr)
	}
}

func TestAKustomizationListsAFileInEveryWayThatKustomizeReads(t *testing.T) {
	for _, key := range []string{"bases", "Resources"} {
		inFolder(t, map[string]string{"kustomization.yaml": key + ": [web.yaml]\n", "web.yaml": twicePorted})
		assert.Contains(t, run("", "check", "-k", ".").stdout, "Checked 1 object", key)
		assert.Contains(t, run("", "check", ".").stdout, "Seen only in part", key)
	}
}

func TestAGRPCProbeGetsNoNumberThatAnOverlayMayChange(t *testing.T) {
	pod := strings.Replace(twicePorted, "    - {name: metrics, containerPort: 8080}\n", "    livenessProbe: {grpc: {port: http}}\n", 1)
	inFolder(t, map[string]string{"kustomization.yaml": "resources: [web.yaml]\n", "web.yaml": pod})
	assert.Equal(t, pod, run("", "fix", "web.yaml").stdout)
	assert.Contains(t, run("", "fix", "-k", ".").stdout, "port: 8080")
}

func TestABaseExportsOnlyWhatIsProvenOrAccepted(t *testing.T) {
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml]\ncomponents: [mend]\n", "base/web.yaml": twicePorted,
		"prod/kustomization.yaml": "resources: [../base]\n",
	})
	export := []string{"export", "-k", "base", "--as", "component", "--out", "base/mend"}
	assert.Contains(t, run("", export...).stderr, "(--accept duplicate-port)")
	assert.NotContains(t, read(t, "base/mend/kustomization.yaml"), "op: remove")
	for range 2 {
		got := run("", append(export, "--accept", "duplicate-port")...)
		require.Equal(t, 0, got.code, got.stderr)
		assert.Contains(t, read(t, "base/mend/kustomization.yaml"), "op: remove")
	}
}

func TestAFileThatWasLeftOutMayHoldTheMissingPort(t *testing.T) {
	pod := func(name, app, port string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + ", labels: {app: " + app + "}}\n" +
			"spec:\n  containers: [{name: app, image: web, ports: [{name: " + port + ", containerPort: 8080}]}]\n"
	}
	app := pod("web", "web", "web") + "---\napiVersion: v1\nkind: Service\nmetadata: {name: web}\n" +
		"spec: {selector: {app: web}, ports: [{name: http, port: 8080, targetPort: http}]}\n"
	for name, c := range map[string]struct{ sibling, input, want string }{
		"a pod that is selected too": {pod("proxy", "web", "http"), "app.yaml", "the input lacks other.yaml"},
		"a template":                 {"{% if proxy %}\n" + pod("proxy", "web", "http") + "{% endif %}\n", ".", "the template other.yaml"},
		"another app":                {pod("shop", "shop", "http"), "app.yaml", "1 fixable"},
		"another version":            {app + "---\n" + pod("proxy", "web", "http"), "app.yaml", "1 fixable"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"app.yaml": app, "other.yaml": c.sibling})
			got := run("", "check", c.input).stdout
			assert.Contains(t, got, c.want)
			assert.Equal(t, c.want != "1 fixable", strings.Contains(got, "--accept unresolved-target-port"))
		})
	}
}
