package hosts_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// A helm is one major version, and the block of examples/helm/README.md that is for it.
type helm struct {
	program string
	block   int
	setup   string
}

func eachHelm(t *testing.T, test func(t *testing.T, h helm, dir string)) {
	t.Helper()
	for name, h := range map[string]helm{
		"Helm 3": {"helm3", 0, ""},
		"Helm 4": {"helm", 1, "helm plugin install ../../plugins/helm >&2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, h, example(t, "helm"))
		})
	}
}

func (h helm) run(t *testing.T, dir, script string) *rig.Cmd {
	t.Helper()
	return shell(t, dir, h.setup+script).OnPath("helm", rig.Tool(t, h.program))
}

func TestHelmPostRenders(t *testing.T) {
	t.Parallel()
	eachHelm(t, func(t *testing.T, h helm, dir string) {
		rendered := readme(t, dir, h.block).OnPath("helm", rig.Tool(t, h.program)).Output()

		assertWorkloadsRepaired(t, rendered, "edge")
		assert.Contains(t, rendered, "# Source: edge/templates/feed.yaml")
		assert.NotContains(t, rendered, "postrenderer.helm.sh")
	})
}

func TestTheManualsStepsForHelm4WorkAsPrinted(t *testing.T) {
	t.Parallel()
	page := rig.Read(t, rig.Root(t, "docs", "hosts.md"))
	steps := regexp.MustCompile("(?s)```sh\n(helm plugin install .*?)```").FindStringSubmatch(page)
	besideHelm3 := regexp.MustCompile("`(export HELM_[^`]*)`").FindStringSubmatch(page)
	require.NotNil(t, steps)
	require.NotNil(t, besideHelm3)
	for _, first := range []string{"", besideHelm3[1] + "\n"} {
		clone, home := filepath.Join(example(t, "helm"), "..", ".."), t.TempDir()
		asNewUser := func(program, script string) *rig.Cmd {
			return shell(t, clone, "unset HELM_DATA_HOME HELM_PLUGINS XDG_DATA_HOME\n"+script).Env("HOME="+home).OnPath("helm", rig.Tool(t, program))
		}

		_, rendered, _ := strings.Cut(asNewUser("helm", first+steps[1]).Output(), "---\n")

		assertWorkloadsRepaired(t, rendered, "edge")
		complaint := asNewUser("helm3", "helm template edge examples/charts/edge").Run().Stderr
		assert.Equal(t, first == "", complaint != "", complaint)
	}
}

func TestHelmPipeReachesCRDs(t *testing.T) {
	t.Parallel()
	eachHelm(t, func(t *testing.T, h helm, dir string) {
		assertChartRepaired(t, readme(t, dir, 2).OnPath("helm", rig.Tool(t, h.program)).Output(), "edge")
	})
}

func TestHelmInstallsAndUpgradesWithoutRollingTheReloadedPod(t *testing.T) {
	t.Parallel()
	eachHelm(t, func(t *testing.T, h helm, dir string) {
		cluster, namespace := rig.APIServer(t), rig.Unique("helm")
		deploy := func(greeting string) rig.Objects {
			h.run(t, dir, "helm upgrade --install edge ../charts/edge --skip-crds --create-namespace --namespace "+namespace+
				" --post-renderer chartmend --post-renderer-args --reload --set greeting="+greeting).
				Env("KUBECONFIG=" + cluster.Kubeconfig).Output()
			return rig.Objects{
				cluster.Get(t, "v1", "ConfigMap", namespace, "edge-site"),
				cluster.Get(t, "apps/v1", "Deployment", namespace, "edge-site"),
			}
		}

		assertReloads(t, deploy("hello"), "edge-site")
		upgraded := deploy("welcome")

		assert.Contains(t, rig.Field(upgraded[0], "data", "site.conf"), "welcome")
		assert.Equal(t, "1", rig.Field(upgraded[1], "metadata", "generation"))
	})
}

// Helm 4 passes hooks to the post-renderer, and two hooks may rightly share a name.
func TestHelmHooksOfOneNameAreNoFault(t *testing.T) {
	t.Parallel()
	const hook = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setup\n  annotations:\n    helm.sh/hook: "
	eachHelm(t, func(t *testing.T, h helm, dir string) {
		rig.Files{
			"../charts/edge/templates/install.yaml": hook + "pre-install\n",
			"../charts/edge/templates/upgrade.yaml": hook + "pre-upgrade\n",
		}.Write(t, dir)

		rendered := h.run(t, dir, "helm template edge ../charts/edge --post-renderer chartmend --post-renderer-args --fail-on=error").Output()

		assert.Contains(t, rendered, "pre-install")
		assert.Contains(t, rendered, "pre-upgrade")
	})
}

func TestHelmFailsWithTheRunAndTheReportSaysWhy(t *testing.T) {
	t.Parallel()
	eachHelm(t, func(t *testing.T, h helm, dir string) {
		rig.Files{"check.yaml": "apiVersion: v1\nkind: ConfigMap\ndata: {mode: check}\n"}.Write(t, dir)

		result := h.run(t, dir, "helm template edge ../charts/edge --post-renderer chartmend"+
			" --post-renderer-args --config=check.yaml --post-renderer-args --report=report.json").Run()

		require.NotZero(t, result.Code)
		assert.Contains(t, rig.Read(t, dir, "report.json"), `"edge-feed"`)
	})
}
