package repo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestAFolderOfChartsServesHelmChartsAndTheRepositoryGainsNoChart(t *testing.T) {
	t.Parallel()
	r := plant(t, rig.Files{"apps/kustomization.yaml": "helmCharts: [{name: web, version: 1.0.0, releaseName: web, repo: 'http://127.0.0.1:1'}]\n"})
	assert.Contains(t, r.chartmend("check").Stderr, "give --enable-helm to pull it, or --charts DIR")
	r.fix("--offline", "--charts", web.TempDir(t))
	assert.Len(t, r.files(), 2)
	assert.Contains(t, r.files()["apps/chartmend/kustomization.yaml"], "value: http-web")
}

func TestHelmsErrorUnderKustomizeShowsNoValue(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		"kind: Secret\n" + `{{ fail (printf "bad address db://u:%s@db here" (.Values.password | urlquery | upper)) }}`: "bad address *** here",
		"kind: Secret\n" + `{{ required "host is required" .Values.host }}`:                                            "host is required",
		"kind: Secret\n" + `{{ mustFromJson (b64enc .Values.password) }}`:                                              "error calling",
		`{{ fail (print "no mode " .Values.mode) }}`:                                                                   "no mode ***",
	} {
		r := plant(t, web, rig.Files{
			"charts/web/templates/fail.yaml": template,
			"kustomization.yaml":             "helmCharts: [{name: web, valuesInline: {password: can+ary/x, mode: fast, words: [host, required]}}]\n",
		})
		told := r.command(rig.Binary(t), "check", "-k", ".", "--enable-helm").Run().Stderr
		assert.Contains(t, told, want)
		assert.NotRegexp(t, "(?i)can.{1,3}ary|Y2FuK2", told)
	}
}
