package reloader_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/reloader"
)

// The figures are those of docs/reload-profiles.md.
func TestRealChartsReloadOrRollOrSayWhyNot(t *testing.T) {
	cfg := transformers.Config{Reload: reloader.Config{Auto: true, Roll: true}}
	cfg.Disable = slices.DeleteFunc(rule.IDs(transformers.Rules(cfg)), func(id string) bool { return id == "stale-config" })
	var charts, live, liveFromConfigMap int
	for name, chart := range ruletest.Charts(t, "*.yaml") {
		if strings.HasPrefix(name, "helm_charts--") { // the archived repository
			continue
		}
		charts++
		result, output := ruletest.Fix(t, chart, cfg)
		require.NoError(t, result.Failure(), name)
		file, err := manifest.Parse(name, output)
		require.NoError(t, err)
		index := kube.NewIndex(file.Objects())
		for _, w := range index.Workloads() {
			configMaps, secrets := configOf(container.NewReader(index), w)
			if configMaps+secrets == 0 || w.Kind == "Job" || w.Kind == "CronJob" || w.Kind == "Pod" && kube.IsHook(w.Object) {
				continue
			}
			says := func(text string) bool {
				return slices.ContainsFunc(result.Findings, func(f engine.Finding) bool {
					return f.Resource.Kind == w.Kind && f.Resource.Name == w.Name && regexp.MustCompile(text).MatchString(f.Message)
				})
			}
			if says(`^container \S+ does not reload `) {
				live++
				liveFromConfigMap += min(configMaps, 1)
				continue
			}
			assert.True(t, hasChecksum(w) || says("left alone: ") || says("already has a reloader"), "%s: a change to the config of %s goes nowhere", name, w.Object)
		}
		if result.Repairable() {
			again, _ := ruletest.Fix(t, output, cfg)
			assert.False(t, again.Repairable(), name)
		}
	}
	assert.Equal(t, []int{164, 23, 21}, []int{charts, live, liveFromConfigMap})
}

// configOf counts the workload's references to ConfigMaps and Secrets of the input.
func configOf(r *container.Reader, w kube.Workload) (configMaps, secrets int) {
	for _, c := range slices.Concat(w.Containers(), w.InitContainers()) {
		files, sources := r.Read(c).Env().Keys(), r.Read(c).Env().Sources()
		for _, m := range r.Read(c).Mounts() {
			files = append(files, m.Files()...)
		}
		for _, f := range files {
			sources = append(sources, f.Source)
		}
		for _, s := range sources {
			switch {
			case s.Object == nil:
			case s.IsSecret():
				secrets++
			default:
				configMaps++
			}
		}
	}
	return configMaps, secrets
}

func hasChecksum(w kube.Workload) bool {
	for name := range w.Pod().Get("metadata", "annotations").Fields() {
		if strings.Contains(strings.ToLower(name), "checksum") {
			return true
		}
	}
	return false
}
