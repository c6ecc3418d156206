package hosts_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/e2e/rig"
	"github.com/chartmend/chartmend/e2e/rig/flux"
)

// eachFluxForm exports the repairs of examples/flux-patches, and gives the test Flux's build of them.
func eachFluxForm(t *testing.T, prepare func(t *testing.T, dir string), test func(t *testing.T, dir string, build func() (string, error))) {
	t.Helper()
	for _, form := range []string{"component", "kustomization"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			need(t, "helm", "yq")
			dir := example(t, "flux-patches")
			prepare(t, dir)
			readme(t, dir, 0).Output()
			if form == "kustomization" {
				readme(t, dir, 1).Output()
				require.NotContains(t, rig.Read(t, dir, "sync.yaml"), "components")
			}
			test(t, dir, func() (string, error) {
				return flux.Build(t, filepath.Join(dir, "..", ".."), rig.Read(t, dir, "sync.yaml"))
			})
		})
	}
}

func TestFluxAppliesExportedPatches(t *testing.T) {
	t.Parallel()
	eachFluxForm(t, func(*testing.T, string) {}, func(t *testing.T, dir string, build func() (string, error)) {
		applied, err := build()

		require.NoError(t, err)
		assertChartRepaired(t, applied, "edge")
		fixed := rig.Parse(t, rig.Chartmend(t, "fix", "--reload", "-k", filepath.Join(dir, "edge")).Output())
		assert.YAMLEq(t, pod(t, fixed.Find(t, "Deployment", "edge-site")).MustString(),
			pod(t, rig.Parse(t, applied).Find(t, "Deployment", "edge-site")).MustString())
		_, err = rig.APIServer(t).DryRun(t, applied)
		assert.NoError(t, err)
	})
}

func TestExportedGuardsPassRoutineEditsAndFailAnotherLayout(t *testing.T) {
	t.Parallel()
	// nginx also gets the feed's ConfigMap as its environment, which puts that under our checksum.
	freeze := func(t *testing.T, dir string) {
		edit(t, dir, "../charts/edge/templates/site.yaml", "          ports:", "          envFrom: [{configMapRef: {name: edge-feed}}]\n          ports:")
	}
	eachFluxForm(t, freeze, func(t *testing.T, dir string, build func() (string, error)) {
		const chart = "edge/chart.yaml"
		rendered := rig.Read(t, dir, chart)
		after := func(old, with string) error {
			rig.Files{chart: rendered}.Write(t, dir)
			edit(t, dir, chart, old, with)
			_, err := build()
			return err
		}

		assert.NoError(t, after("listen 8080", "listen 8081"), "live config")
		assert.NoError(t, after(`webServicePort: "8090"`, `webServicePort: "8091"`), "config under the checksum")
		assert.NoError(t, after("nginx:1.28", "nginx:1.29"), "the image that the watcher copies")
		assert.ErrorContains(t, after("        - name: websocket", "        - {name: first, image: first}\n        - name: websocket"), "testing value", "another container")
	})
}

// helm-controller hands a post-renderer's patches to kustomize, as this test does.
func TestAHelmReleaseGetsItsRepairsFromAPostRenderer(t *testing.T) {
	t.Parallel()
	need(t, "helm", "yq", "kustomize")
	dir := example(t, "helmrelease")
	readme(t, dir, 0).Output()

	rendered := shell(t, dir, `
		helm template edge ../charts/edge --namespace edge --values values.yaml >chart.yaml
		yq '{"resources": ["chart.yaml"], "patches": .spec.postRenderers[0].kustomize.patches}' release.yaml >kustomization.yaml
		kustomize build`).Output()

	assertWorkloadsRepaired(t, rendered, "edge")
	cluster := rig.APIServer(t)
	_, err := cluster.DryRun(t, rendered)
	assert.NoError(t, err)

	// The HelmRelease is itself built and substituted by a Kustomization.
	release := rig.Read(t, dir, "release.yaml")
	applied, err := flux.Build(t, rig.Files{"release.yaml": release}.TempDir(t), "spec: {path: ., postBuild: {substitute: {A: b}}}")
	require.NoError(t, err)
	assert.YAMLEq(t, release, applied)
	_, err = cluster.Apply(t, rig.Read(t, rig.Corpus(t), "crds", "flux-helm-controller.yaml"))
	require.NoError(t, err)
	_, err = cluster.DryRun(t, applied)
	assert.NoError(t, err)
}

func TestAnExportedComponentGivesWhatFixGivesOnRealCharts(t *testing.T) {
	t.Parallel()
	need(t, "kustomize")
	charts, err := filepath.Glob(filepath.Join(rig.Corpus(t), "charts", "*.yaml"))
	require.NoError(t, err)
	var compared atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d charts", compared.Load())
		assert.Positive(t, compared.Load())
	})
	for _, path := range charts {
		chart, fixed := rig.Read(t, path), rig.Chartmend(t, "fix", "--reload", path).Output()
		if fixed == chart {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			build := func(manifest, more string) rig.Result {
				dir := rig.Files{"chart.yaml": manifest, "kustomization.yaml": "resources: [chart.yaml]\n" + more}.TempDir(t)
				if more != "" {
					export := rig.Chartmend(t, "export", "--reload", "--as", "component", "--out", "repairs", "-k", ".").In(dir).Run()
					if export.Code != 0 {
						return export
					}
				}
				return rig.Command(t, "kustomize", "build", dir).Run()
			}
			patched := build(chart, "components: [repairs]\n")
			if patched.Code != 0 {
				require.NotZero(t, build(chart, "").Code, "only a chart that kustomize refuses may fail: %s", patched.Stderr)
				return
			}
			assert.Equal(t, meanings(t, build(fixed, "").Stdout), meanings(t, patched.Stdout))
			compared.Add(1)
		})
	}
}

// meanings writes each object as JSON, since a patched object loses the style of its scalars. It leaves out
// the pods' checksums: a patch keeps the chart's, where fix would put its own. Nor does a patch need a way to undo it.
func meanings(t *testing.T, manifest string) string {
	t.Helper()
	var b strings.Builder
	for _, object := range rig.Parse(t, manifest) {
		annotations, err := object.Pipe(yaml.Lookup("spec", "template", "metadata", "annotations"))
		require.NoError(t, err)
		if annotations != nil {
			keys, _ := annotations.Fields() // none, if it is null
			for _, key := range keys {
				if strings.Contains(strings.ToLower(key), "checksum") {
					require.NoError(t, annotations.PipeE(yaml.Clear(key)))
				}
			}
		}
		require.NoError(t, object.PipeE(yaml.ClearAnnotation("chartmend.dev/reload-undo")))
		require.NoError(t, yaml.ClearEmptyAnnotations(object))
		text, err := json.MarshalIndent(object, "", " ")
		require.NoError(t, err)
		b.Write(text)
	}
	return b.String()
}
