package reloader_test

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/reloader"
)

// Its nginx.conf gets a link, a watcher and no checksum; WORKERS gets a checksum.
const site = `apiVersion: v1
kind: ConfigMap
metadata: {name: site}
data:
  nginx.conf: events {}
  WORKERS: "4"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: site}
spec:
  template:
    spec:
      containers:
        - name: nginx
          image: nginx:1.28
          env:
            - name: WORKERS
              valueFrom: {configMapKeyRef: {name: site, key: WORKERS}}
          volumeMounts:
            - name: site
              mountPath: /etc/nginx/nginx.conf
              subPath: nginx.conf
      volumes:
        - name: site
          configMap: {name: site}
`

func fix(t *testing.T, input string, cfg reloader.Config) string {
	t.Helper()
	result, output := ruletest.Fix(t, []byte(input), transformers.Config{Reload: cfg})
	require.NoError(t, result.Failure())
	return string(output)
}

func workload(stream string) string { return strings.Split(stream, "---\n")[1] }

// kpt hands us our own output after the user has edited it.
func TestAnEditToOurOutputGivesWhatAnEditToTheChartGives(t *testing.T) {
	auto := reloader.Config{Auto: true}
	repaired := fix(t, site, auto)
	for name, edit := range map[string]struct {
		old, new string
		rolls    bool
	}{
		"a live key":   {"events {}", "events { multi_accept on; }", false},
		"a frozen key": {`WORKERS: "4"`, `WORKERS: "8"`, true},
		"the image":    {"name: nginx\n          image: nginx:1.28", "name: nginx\n          image: nginx:1.29", true},
	} {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, repaired, edit.old)
			updated := fix(t, strings.Replace(repaired, edit.old, edit.new, 1), auto)
			assert.Equal(t, fix(t, strings.Replace(site, edit.old, edit.new, 1), auto), updated)
			assert.Equal(t, edit.rolls, workload(updated) != workload(repaired))
		})
	}
}

func TestOptingOutGivesTheChartBack(t *testing.T) {
	none := reloader.Config{Targets: []reloader.Target{{Strategy: reloader.StrategyNone}}}
	for _, f := range ruletest.Fixtures(t, "testdata") {
		// The one starts from our output, and the other repairs the chart's own reloader.
		if strings.Contains(f.Name, "first-releases-output") || strings.Contains(f.Name, "charts-own-reloader") {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			_, repaired := ruletest.Fix(t, f.Input, f.Config)
			f.Config.Reload = none
			_, restored := ruletest.Fix(t, repaired, f.Config)
			_, plain := ruletest.Fix(t, f.Input, f.Config)
			assert.Equal(t, meaning(t, plain), meaning(t, restored))
		})
	}
}

// meaning lists a stream's values by their paths. Mounts have no order, and are all read-only in a ConfigMap.
func meaning(t *testing.T, stream []byte) []string {
	t.Helper()
	file, err := manifest.Parse("stream", stream)
	require.NoError(t, err)
	var lines []string
	var walk func(at string, v manifest.Value)
	walk = func(at string, v manifest.Value) {
		for key, field := range v.Fields() {
			walk(at+"/"+key, field)
		}
		for i, item := range v.All {
			walk(at+"/"+cmp.Or(item.Get("mountPath").Str(), strconv.Itoa(i)), item)
		}
		if v.Str() != "" && v.Key() != "readOnly" {
			lines = append(lines, at+"="+v.Str())
		}
	}
	for _, o := range file.Objects() {
		walk(o.String(), o.Root())
	}
	slices.Sort(lines)
	return lines
}

func TestOptingOutOfAnEarlierReleasesSidecarSaysHowToGetTheRolloutBack(t *testing.T) {
	repaired := regexp.MustCompile(`, annotations: \{chartmend.dev/reload-undo: '.*'\}`).ReplaceAllString(fix(t, site, reloader.Config{Auto: true}), "")
	none := transformers.Config{Reload: reloader.Config{Targets: []reloader.Target{{Strategy: reloader.StrategyNone}}}}

	result, restored := ruletest.Fix(t, []byte(repaired), none)

	assert.NotContains(t, strings.ToLower(string(restored)), "chartmend")
	assert.True(t, slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return strings.Contains(f.Text(), "render it again") }))
}

func TestAPodThatGainsAHookStopsSharingItsProcesses(t *testing.T) {
	auto := reloader.Config{Auto: true}
	const image = "name: nginx\n          image: nginx:1.28\n"
	gained := strings.Replace(fix(t, site, auto), image, image+"          lifecycle: {preStop: {exec: {command: [pkill, nginx]}}}\n", 1)

	updated := fix(t, gained, auto)

	assert.NotContains(t, updated, "shareProcessNamespace")
	assert.Contains(t, updated, "chartmend.dev/checksum")
}

func TestTheFirstReleasesOutputGetsNoSecondSidecar(t *testing.T) {
	fixtures := ruletest.Fixtures(t, "testdata")
	i := slices.IndexFunc(fixtures, func(f ruletest.Fixture) bool { return strings.HasSuffix(f.Name, "first-releases-output-up-to-date") })
	require.GreaterOrEqual(t, i, 0)
	sidecars := func(stream string) int { return strings.Count(stream, "- name: config-reloader") }
	input := string(fixtures[i].Input)
	require.Equal(t, 3, sidecars(input))

	assert.Equal(t, 2, sidecars(fix(t, input, reloader.Config{Auto: true})), "NATS now rolls")
	named := reloader.Target{Profile: "nats"}
	named.Target.Name = "bus"
	assert.Equal(t, 3, sidecars(fix(t, input, reloader.Config{Auto: true, Targets: []reloader.Target{named}})))
}
