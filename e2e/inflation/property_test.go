package inflation_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/e2e/rig"
	"github.com/chartmend/chartmend/e2e/rig/flux"
)

// No text starts with a tab, since kustomize cannot write that if there are several lines.
var chartPieces = []string{
	"$", "$$", "$$$", "${", "$${", "{", "}", "${HOME}", "${HOME:-", "${a.b}", "${ARGS[@]}", "${#n}", "${1}", "${v/a/b}", "${}", "$(POD)", "$v",
	"TEST_CLUSTERS", `\`, `\\`, `\/`, " ", "\n", "a\t", `"`, "'", " #", ": ", "- ", "é", "😀", "0", "true", "some words to make the line long enough to fold ",
}

// userPieces are references to the user's variable, and what they become.
var userPieces = [][2]string{{"${TEST_CLUSTER}", "prod"}, {"${TEST_CLUSTER:=dev}", "prod"}, {"${TEST_CLUSTER^^}", "PROD"}}

// randomText returns a text as it is written, and as the cluster should see it.
func randomText(random *rand.Rand, withVariables bool) (written, meant string) {
	for range 1 + random.IntN(8) {
		if withVariables && random.IntN(4) == 0 {
			// Flux would read a reference after an odd number of dollar signs as escaped.
			if dollars := len(written) - len(strings.TrimRight(written, "$")); dollars%2 == 0 {
				piece := userPieces[random.IntN(len(userPieces))]
				written, meant = written+piece[0], meant+piece[1]
			}
			continue
		}
		piece := chartPieces[random.IntN(len(chartPieces))]
		written, meant = written+piece, meant+piece
	}
	return written, meant
}

func TestAnyTextSurvivesShieldingBesideTheUsersVariables(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(14, 1))
	var input strings.Builder
	want := map[string]map[string]any{}
	for i := range 150 {
		name, written, meant := fmt.Sprint("o", i), map[string]any{}, map[string]any{}
		for j := range 1 + random.IntN(20) {
			key := fmt.Sprint("k", j)
			if random.IntN(5) == 0 {
				suffix, _ := randomText(random, false)
				key += "-" + suffix
			}
			written[key], meant[key] = randomText(random, i%3 > 0)
		}
		kind := []string{"apiVersion: example.com/v1\nkind: Text", "apiVersion: v1\nkind: Secret"}[i%2]
		data, err := yaml.Marshal(map[string]any{"stringData": written})
		require.NoError(t, err)
		fmt.Fprintf(&input, "---\n%s\nmetadata: {name: %s}\n%s", kind, name, data)
		want[name] = meant
	}
	fix := func(spec, text string) string {
		return rig.Chartmend(t, "fix", "--config", rig.Config(t, spec)).Stdin(text).Output()
	}
	const spec = "{for: flux, flux: {variables: [TEST_CLUSTER]}}"

	shielded := fix(spec, input.String())

	assert.Equal(t, shielded, fix(spec, shielded), "a second run")
	for name, text := range map[string]string{"at once": shielded, "after a run that did not know the variable": fix(spec, fix("{for: flux, flux: {variables: []}}", shielded))} {
		built, err := flux.Build(t, rig.Files{"chart.yaml": text}.TempDir(t), fluxKustomization)
		require.NoError(t, err, name)
		objects := parse(t, built)
		require.Len(t, objects, len(want))
		for _, o := range objects {
			require.Equal(t, object(want[o.at("metadata").text("name")]), o.at("stringData"), "%s: %s", name, o)
		}
	}
}
