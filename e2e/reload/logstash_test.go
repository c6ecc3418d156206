package reload_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/e2e/rig"
)

// Logstash itself is not packaged by Debian, so the image has only its layout.
func TestLogstashSeesNewPipelinesBesideTheImagesOwnSettings(t *testing.T) {
	t.Parallel()
	const home = "/usr/share/logstash/"
	image := rig.Image{
		Files: rig.Files{
			home + "config/jvm.options":     "image",
			home + "config/logstash.yml":    "image",
			home + "config/pipelines.yml":   "image",
			home + "pipeline/logstash.conf": "image",
		},
		Entrypoint: []string{"sh", "-c", `echo "arguments: $*"; exec sleep 600`, "logstash"},
	}.Build(t)
	a := start(t, rig.Read(t, "testdata", "logstash.yaml"), "", only(image))
	a.awaitLog("app", "arguments: --config.reload.automatic\n")

	a.configure("two")

	read := func(file string) string { return a.Exec("app", "cat", home+file).Output() }
	assert.Contains(t, read("config/pipelines.yml"), "pipeline.id: two")
	assert.Contains(t, read("pipeline/mail.conf"), "two")
	assert.Equal(t, "image", read("config/jvm.options"))
	assert.Equal(t, "api.http.host: 0.0.0.0\n", read("config/logstash.yml"))
	assert.Equal(t, "regular file\n", a.Exec("app", "stat", "-c", "%F", home+"config/logstash.yml").Output())
	assert.Equal(t, "logstash.conf\nmail.conf\n", a.Exec("app", "ls", home+"pipeline").Output(), "the image's Beats input stays")
}

func TestElasticsChartRollsForItsSettingsAlone(t *testing.T) {
	t.Parallel()
	chart := rig.Read(t, rig.Corpus(t), "charts", "elastic_helm-charts--logstash--pipeline.yaml")
	// Helm would also give the chart's checksums new values.
	rechecksummed := strings.ReplaceAll(chart, "checksum: ", "checksum: a")
	template := func(manifest string) string {
		fixed := rig.Chartmend(t, "fix", "--reload").Stdin(manifest).Output()
		return rig.Parse(t, fixed).Find(t, "StatefulSet", "rel-logstash").Field("spec").Value.MustString()
	}
	before := template(chart)
	assert.Equal(t, before, template(edit(t, rechecksummed, "port => 5044", "port => 5045")))
	assert.Equal(t, before, template(edit(t, rechecksummed, "pipeline.id: main", "pipeline.id: other")))
	assert.NotEqual(t, before, template(edit(t, chart, "http.host: 0.0.0.0", "http.host: 127.0.0.1")))
}
