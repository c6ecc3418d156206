package inflation_test

import (
	"flag"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

var (
	whole         = flag.Bool("whole", false, "build the corpus's large charts too, and also each chart without --for")
	clusterScoped = regexp.MustCompile(`^Cluster|Class$|WebhookConfiguration$|^(CustomResourceDefinition|APIService|Namespace|PodSecurityPolicy)$`)
)

// largeChart is the size above which a chart is nearly all CRDs, which Flux takes seconds to build.
const largeChart = 150 << 10

func TestFluxBuildsEachMaintainedChartAsHelmRenderedIt(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(rig.Corpus(t), "charts", "*.yaml"))
	require.NoError(t, err)
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(filepath.Base(path), "helm_charts--") })
	config := rig.Config(t, "{for: flux, namespace: demo, flux: {variables: []}}")
	var built, broken atomic.Int64
	t.Run("charts", func(t *testing.T) {
		for _, path := range paths {
			chart := rig.Read(t, path)
			if len(chart) > largeChart && !*whole {
				continue
			}
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				built.Add(1)
				// The default repairs respell some patterns, and are tested on their own.
				own := rig.Chartmend(t, "fix").Stdin(chart).Output()
				repaired := rig.Chartmend(t, "fix", "--config", config).Stdin(chart).Output()
				require.Equal(t, repaired, rig.Chartmend(t, "fix", "--config", config).Stdin(repaired).Output(), "a second run")

				assert.Equal(t, byIdentity(installed(parse(t, own))), byIdentity(parse(t, fluxBuild(t, rig.Files{"chart.yaml": repaired}.TempDir(t)).Output())))

				if *whole {
					before := fluxBuild(t, rig.Files{"chart.yaml": own}.TempDir(t)).Run()
					if before.Code != 0 || !assert.ObjectsAreEqual(byIdentity(parse(t, own)), byIdentity(parse(t, before.Stdout))) {
						broken.Add(1)
					}
				}
			})
		}
	})
	require.Positive(t, built.Load())
	t.Logf("built %d of %d charts", built.Load(), len(paths))
	if *whole {
		t.Logf("without --for, Flux fails on or alters %d", broken.Load())
	}
}

// installed returns what Helm creates at an install or an upgrade, in the release's namespace.
func installed(objects []object) []object {
	for _, o := range objects {
		if o.at("metadata", "annotations").text("helm.sh/hook") != "" { // Flux would run the Job again once it is gone
			delete(o.at("spec"), "ttlSecondsAfterFinished")
		}
		if o.at("metadata").text("namespace") == "" && !clusterScoped.MatchString(o.text("kind")) {
			o.at("metadata")["namespace"] = "demo"
		}
	}
	return slices.DeleteFunc(objects, func(o object) bool {
		hook := o.at("metadata", "annotations").text("helm.sh/hook")
		return hook != "" && !strings.Contains(hook, "install") && !strings.Contains(hook, "upgrade")
	})
}

// byIdentity indexes objects, without the marks that chartmend and Flux may add.
func byIdentity(objects []object) map[string]object {
	index := map[string]object{}
	for _, o := range objects {
		if o["data"] == nil { // the Flux CLI drops it from a Secret
			delete(o, "data")
		}
		o.dropMarks(oursAndFluxs...)
		index[o.String()] = o
	}
	return index
}
