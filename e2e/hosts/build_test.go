package hosts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// overlay uses what decides the names and the order of kustomize's output.
const overlay = `namePrefix: blue-
labels: [{pairs: {team: web}}]
resources: [namespace.yaml]
configMapGenerator: [{name: extra, literals: [a=b]}]
`

func TestKustomizeFlagGivesWhatAPipeFromKustomizeGives(t *testing.T) {
	t.Parallel()
	for _, helm := range []string{"helm3", "helm"} {
		t.Run(helm, func(t *testing.T) {
			t.Parallel()
			dir := example(t, "argocd")
			appendTo(t, dir, "kustomization.yaml", overlay)
			rig.Files{"namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"}.Write(t, dir)
			built := host(t, dir, "kustomize", "build", "--enable-helm").OnPath("helm", rig.Tool(t, helm)).Output()
			inProcess := func(args ...string) rig.Result {
				return rig.Chartmend(t, append(args, "--reload", "-k", dir, "--enable-helm")...).OnPath("helm", rig.Tool(t, helm)).Run()
			}

			want := rig.Chartmend(t, "--reload").Stdin(built).Output()
			assertChartRepaired(t, want, "blue-edge")
			assert.Equal(t, want, inProcess("fix").Stdout)
			assert.Equal(t, want, inProcess().Stdout)

			check := inProcess("check")
			assert.Equal(t, 1, check.Code)
			assert.Contains(t, check.Stdout, "fragile-pattern")
			diff := inProcess("diff")
			assert.Equal(t, 1, diff.Code)
			assert.Regexp(t, `(?m)^\+ +pattern: \^\[\^\\x5c\]`, diff.Stdout)
		})
	}
}

func TestKustomizeFlagNamesWhatABuildLacks(t *testing.T) {
	t.Parallel()
	need(t, "helm")
	result := rig.Chartmend(t, "fix", "-k", example(t, "argocd")).Run()

	require.Equal(t, 2, result.Code)
	assert.Empty(t, result.Stdout)
	assert.Contains(t, result.Stderr, "--enable-helm")
}

func TestKustomizeFlagBuildsAKustomizationThatListsChartmend(t *testing.T) {
	t.Parallel()
	need(t, "helm")
	assertChartRepaired(t, shell(t, example(t, "kustomize-exec"), "chartmend fix -k . --enable-helm").Output(), "edge")
}
