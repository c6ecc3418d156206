package inflation_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/subst"
	"github.com/chartmend/chartmend/transformers"
)

func configMap(name, labels, text string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  labels: {%s}\ndata:\n  a: '%s'\n", name, labels, text)
}

func TestWhatPeopleWroteForFluxKeepsItsMeaning(t *testing.T) {
	const chart, optOut = "helm.sh/chart: shop-1.0.0", "(opted out)"
	all := &source.PostBuild{Variables: []string{"CLUSTER"}, Complete: true}
	some := &source.PostBuild{Variables: []string{"CLUSTER"}}
	other := &source.PostBuild{Variables: []string{"CLUSTER"}, Complete: true, Elsewhere: []string{"ZONE"}}
	for name, test := range map[string]struct {
		postBuild    *source.PostBuild
		labels, text string
		repaired     string // empty if nothing changes
		suggests     bool
	}{
		"no substitution runs":             {nil, chart, "${ARGS[@]} ${HOME}", "", false},
		"substitution may be skipped":      {&source.PostBuild{Optional: true}, "", "${ARGS[@]} ${X}", "", true},
		"escapes and defaults":             {all, "", "#! $${HOME} $$PID ${SIZE:=1} ${ZONE:=${CLUSTER}}", "", false},
		"a default in a chart's values":    {all, chart, "${SIZE:=1} $$", "", false},
		"a variable with no value":         {all, chart, "${HOME}", "", true},
		"a variable of an unseen source":   {some, "", "#! ${DOMAIN}", "", false},
		"a variable of another cluster":    {other, chart, "#! ${ZONE}", "", false},
		"a name that no source can have":   {some, "", "s/(a)/${1}/", optOut, false},
		"unparsable beside an unknown one": {all, "", "${ARGS[@]} ${HOME}", "$${ARGS[@]} ${HOME}", true},
		"unparsable beside an escape":      {all, "", "${ARGS[@]} $${HOME}", "$${ARGS[@]} $${HOME}", false},
		"unparsable beside an unseen one":  {some, "", "${ARGS[@]} ${DOMAIN}", "$${ARGS[@]} ${DOMAIN}", false},
		"a script":                         {all, "", "#! ${ARGS[@]} ${HOME}", optOut, false},
		"a chart's script that builds":     {all, chart, "#! ${HOME:-/} $$", "", true},
		"a chart's script and a variable":  {all, chart, "#! ${HOME} $$ ${CLUSTER}", "#! $${HOME} $$ ${CLUSTER}", true},
		"a chart's, escaped by hand":       {all, chart, "#! $${HOME} ${CLUSTER}", "", false},
		"a chart's, with an unseen one":    {some, chart, "#! ${DOMAIN}", "", true},
	} {
		t.Run(name, func(t *testing.T) {
			input, cfg := configMap("a", test.labels, test.text), transformers.Config{For: "flux"}
			delivery := source.Delivery{Repository: true, PostBuild: test.postBuild}

			result, output := ruletest.Deliver(t, []byte(input), cfg, delivery)

			o := result.Files()[0].Objects()[0]
			assert.Equal(t, test.repaired == optOut, subst.OptedOut(o))
			switch test.repaired {
			case "":
				assert.Equal(t, input, string(output))
			case optOut:
				assert.Equal(t, test.text, o.Get("data", "a").Str())
			default:
				assert.Equal(t, test.repaired, o.Get("data", "a").Str())
			}
			again, twice := ruletest.Deliver(t, output, cfg, delivery)
			assert.Equal(t, string(output), string(twice))
			assert.Equal(t, test.suggests, len(again.Findings) > 0)
		})
	}
}

func live(postBuild *source.PostBuild) source.Delivery {
	return source.Delivery{Applier: source.Flux, Repository: true, PostBuild: postBuild}
}

func TestOnlyALenientFluxIsSaidToReplaceAVariable(t *testing.T) {
	for lenient, want := range map[bool]string{false: "fails on an undefined one", true: "replaces an undefined one with nothing"} {
		postBuild := &source.PostBuild{Variables: []string{"CLUSTER"}, Complete: true, Lenient: lenient}

		result, _ := ruletest.Deliver(t, []byte(configMap("a", "", "shop.${DOMAIN}")), transformers.Config{}, live(postBuild))

		require.Len(t, result.Findings, 1)
		assert.Contains(t, result.Findings[0].Message, want)
	}
}

func TestAVariableThatAnOverlayAddsIsTheUsers(t *testing.T) {
	base, err := manifest.Parse("base.yaml", []byte(configMap("a", "", "#! run")))
	require.NoError(t, err)
	delivery, input := live(&source.PostBuild{Variables: []string{"CLUSTER"}, Complete: true}), configMap("a", "", "#! run ${ZONE}")
	delivery.Origin = func(manifest.Ref) *manifest.Object { return base.Objects()[0] }

	_, output := ruletest.Deliver(t, []byte(input), transformers.Config{}, delivery)

	assert.Equal(t, input, string(output))
}

func TestHooksInARepositoryGetOnlySuggestions(t *testing.T) {
	const job = `---
apiVersion: batch/v1
kind: Job
metadata: {name: %[1]s, namespace: shop, annotations: {helm.sh/hook: %[1]s}}
spec:
  ttlSecondsAfterFinished: 60
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
`
	input := fmt.Sprintf(job, "test") + fmt.Sprintf(job, "post-install") +
		"---\napiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: shop, annotations: {helm.sh/resource-policy: keep}}\n"

	result, output := ruletest.Deliver(t, []byte(input), transformers.Config{}, live(nil))

	assert.Equal(t, input, string(output))
	var suggested []string
	for _, f := range result.Findings {
		if f.Outcome == engine.Suggested {
			suggested = append(suggested, f.Rule)
		}
	}
	assert.Equal(t, []string{"unwanted-hook", "immutable-hook", "hook-timing", "ignored-resource-policy"}, suggested)
}

func TestWhatHelmInstallsIsLeftAlone(t *testing.T) {
	input := configMap("a", "", "${ARGS[@]}") + "---\napiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: {helm.sh/hook: test}}\n"

	result, output := ruletest.Deliver(t, []byte(input), transformers.Config{For: "flux", Namespace: "shop"}, source.Delivery{Applier: source.Helm})

	assert.Empty(t, result.Findings)
	assert.Equal(t, input, string(output))
}

func folder(t *testing.T, files map[string]string) *source.Unit {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	unit, err := source.Paths([]string{dir}, nil)
	require.NoError(t, err)
	return unit
}

func fluxKustomization(name, spec string) string {
	return "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: " + name + "}\nspec: " + spec + "\n"
}

// reported returns the objects of a rule's findings, or nil for each that is about the whole input.
func reported(t *testing.T, ruleID string, cfg transformers.Config, unit *source.Unit) []*manifest.Object {
	t.Helper()
	result, err := run.Run(t.Context(), unit.Snapshot(), cfg, run.Options{Hints: true})
	require.NoError(t, err)
	var objects []*manifest.Object
	for _, f := range result.Findings {
		if f.Rule == ruleID {
			objects = append(objects, f.Object)
		}
	}
	return objects
}

func TestAKustomizationIsEvidenceOnlyForItsPath(t *testing.T) {
	unit := folder(t, map[string]string{
		"clusters/sync.yaml": fluxKustomization("shop", "{path: ./apps/shop, postBuild: {substitute: {CLUSTER: prod}}}") +
			fluxKustomization("tools", "{path: ./apps/shop/tools}"),
		"apps/shop/a.yaml":       configMap("substituted", "", "${HOME}"),
		"apps/shop/tools/b.yaml": configMap("inner", "", "${HOME}"),
		"apps/blog/c.yaml":       configMap("elsewhere", "", "${HOME}"),
	})

	objects := reported(t, "unshielded-text", transformers.Config{}, unit)

	require.Len(t, objects, 1)
	assert.Equal(t, "substituted", objects[0].Name)
}

func TestAKustomizationGivesItsVariablesToEveryView(t *testing.T) {
	unit := folder(t, map[string]string{
		"sync.yaml":               fluxKustomization("shop", "{path: ./shop, postBuild: {substitute: {CLUSTER: prod}}}"),
		"shop/kustomization.yaml": "resources: [a.yaml]\n",
		"shop/a.yaml":             configMap("a", "", "${CLUSTER}"),
	})

	assert.Empty(t, reported(t, "unshielded-text", transformers.Config{For: "flux"}, unit))
}

func TestTheHintStandsOnceForSeveralViews(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{"shop", "blog"} {
		files[name+"/kustomization.yaml"], files[name+"/a.yaml"] = "resources: [a.yaml]\n", configMap(name, "", "$$")
	}

	assert.Len(t, reported(t, "unknown-applier", transformers.Config{}, folder(t, files)), 1)
}

func TestAKustomizationOrHelmMayYetSetTheNamespace(t *testing.T) {
	const objects = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: shop, namespace: shop}]
`
	alone := folder(t, map[string]string{"a.yaml": objects})
	base := folder(t, map[string]string{"a.yaml": objects, "kustomization.yaml": "namespace: shop\nresources: [a.yaml]\n"})

	assert.Len(t, reported(t, "missing-namespace", transformers.Config{}, alone), 1)
	assert.Empty(t, reported(t, "missing-namespace", transformers.Config{}, base))

	rendered := map[string]string{"a.yaml": strings.ReplaceAll(objects, "apiVersion:", "# Source: shop/templates/a.yaml\napiVersion:")}
	assert.Empty(t, reported(t, "missing-namespace", transformers.Config{}, folder(t, rendered)), "a post-renderer's input")
	assert.Len(t, reported(t, "missing-namespace", transformers.Config{For: "kubectl"}, folder(t, rendered)), 1)
}
