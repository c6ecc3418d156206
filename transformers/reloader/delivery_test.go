package reloader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/reloader"
)

// substituting returns the delivery of a Kustomization that defines COUNT itself, and TOKEN through a Secret.
func substituting(t *testing.T, count, token string) source.Delivery {
	t.Helper()
	f, err := manifest.Parse("sync.yaml", fmt.Appendf(nil, `
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, spec: {postBuild: {substitute: {COUNT: %q}, substituteFrom: [{kind: Secret, name: a}]}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {TOKEN: %q}}
`, count, token))
	require.NoError(t, err)
	postBuild := source.PostBuildOf(f.Objects()[0], kube.NewIndex(f.Objects()).Find)
	return source.Delivery{Applier: source.Flux, Repository: true, PostBuild: postBuild}
}

func TestTheChecksumCoversAVariablesValueOrSaysThatItCannot(t *testing.T) {
	roll := func(text string, delivery source.Delivery) (checksum string, warns bool) {
		cfg := transformers.Config{Reload: reloader.Config{Roll: true}}
		cfg.Flux.Variables = []string{"COUNT"}
		result, _ := ruletest.Deliver(t, []byte(strings.Replace(site, `"4"`, text, 1)), cfg, delivery)
		checksum = result.Files()[0].Objects()[1].Get("spec", "template", "metadata", "annotations", "chartmend.dev/checksum").Str()
		require.NotEmpty(t, checksum)
		return checksum, slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return strings.Contains(f.Message, "cannot cover") })
	}
	for name, test := range map[string]struct {
		text           string
		before, after  source.Delivery
		changes, warns bool
	}{
		"a new value":           {"n${COUNT}", substituting(t, "4", "a"), substituting(t, "8", "a"), true, false},
		"an escaped variable":   {"n$${COUNT}", substituting(t, "4", "a"), substituting(t, "8", "a"), false, false},
		"a value from a Secret": {"n${TOKEN}", substituting(t, "4", "a"), substituting(t, "4", "b"), false, true},
		"a release's Secret":    {"n" + secret.Placeholder, source.Delivery{Applier: source.Helm, Repository: true}, source.Delivery{Applier: source.Helm, Repository: true}, false, true},
		"a listed variable":     {"n${COUNT}", source.Delivery{}, source.Delivery{}, false, true},
		"the app's own text":    {"n${HOME}", source.Delivery{}, source.Delivery{}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			before, warns := roll(test.text, test.before)
			after, _ := roll(test.text, test.after)
			assert.Equal(t, test.changes, before != after)
			assert.Equal(t, test.warns, warns)
		})
	}
}

func TestAPatchThatSharesProcessesFailsOnAChartThatGainsSomethingToRun(t *testing.T) {
	result, _ := ruletest.Fix(t, []byte(site), transformers.Config{Reload: reloader.Config{Auto: true}})
	e, err := export.New(result.Units[0], export.Component, nil)
	require.NoError(t, err)
	build := func(old, changed string) error {
		require.Contains(t, site, old)
		files := map[string][]byte{"kustomization.yaml": []byte("resources: [chart.yaml]\ncomponents: [ours]\n"), "chart.yaml": []byte(strings.Replace(site, old, changed, 1))}
		for name, text := range e.Files() {
			files["ours/"+name] = text
		}
		_, err := kustomize.BuildFiles(files)
		return err
	}
	const image, volumes = "          image: nginx:1.28\n", "      volumes:\n"

	require.NoError(t, build("events {}", "events { multi_accept on; }"))
	assert.Error(t, build(volumes, "      hostPID: true\n"+volumes))
	assert.Error(t, build(image, image+"          lifecycle: {preStop: {exec: {command: [kill, '1']}}}\n"))
	assert.Error(t, build(volumes, "        - {name: other, image: linuxserver/other}\n"+volumes))
	assert.Error(t, build(volumes, "      initContainers: [{name: other, image: other}]\n"+volumes))
}
