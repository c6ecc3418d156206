package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	ServeIfWorker()
	os.Exit(m.Run())
}

// A tree is files by path.
type tree map[string]string

func (files tree) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func (files tree) packed(t *testing.T) string {
	t.Helper()
	var b bytes.Buffer
	zipped := gzip.NewWriter(&b)
	w := tar.NewWriter(zipped)
	for name, text := range files {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(text))}))
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	require.NoError(t, zipped.Close())
	return b.String()
}

func named(name, version string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n"
}

func client(t *testing.T, options Options) *Client {
	t.Helper()
	options.Cache = t.TempDir()
	c, err := New(options)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func offline(t *testing.T, files tree) *Client {
	t.Helper()
	return client(t, Options{Charts: files.write(t), Offline: true})
}

func local(t *testing.T, c *Client, name string) *Chart {
	t.Helper()
	chart, _ := c.Local(name, "")
	require.NotNil(t, chart)
	return chart
}

func TestTheNewestLocalChartInARangeIsChosen(t *testing.T) {
	c := offline(t, tree{
		"shop/Chart.yaml":           named("shop", "1.2.0"),
		"shop/charts/db/Chart.yaml": named("db", "1.0.0"),
		"old/any-name.tgz":          tree{metadataFile: named("shop", "1.10.0")}.packed(t),
		"next/shop/Chart.yaml":      named("shop", "2.0.0-rc.1"),
		"z/shop/Chart.yaml":         named("shop", "2.0.0-rc.2"),
	})
	for wanted, version := range map[string]string{"1.2.0": "1.2.0", "1.x": "1.10.0", "*": "1.10.0", "": "1.10.0", ">=1.0.0-0": "2.0.0-rc.2"} {
		chart, err := c.Find(t.Context(), Ref{Name: "shop", Version: wanted})
		require.NoError(t, err)
		assert.Equal(t, version, chart.Version, wanted)
	}

	_, err := c.Find(t.Context(), Ref{Repository: "https://charts.invalid", Name: "shop", Version: "3.0.0"})
	assert.ErrorContains(t, err, "chart shop 3.0.0 is not on this machine, and --offline pulls nothing")
	assert.ErrorContains(t, err, "has only version 2.0.0-rc.1, 1.10.0, 1.2.0")
	_, err = c.Find(t.Context(), Ref{Repository: "s3://bucket", Name: "db"})
	assert.ErrorContains(t, err, "not an http, https or oci URL")
}

func TestAChartKnowsWhatItsTemplatesDependOn(t *testing.T) {
	c := offline(t, tree{
		"plain/Chart.yaml": named("plain", "1.0.0"), "plain/templates/a.yaml": "# lookup {{ .Release.Name }} now",
		"plain/templates/NOTES.txt": "{{ now }} {{ .Release.IsUpgrade }}",
		"outer/Chart.yaml":          named("outer", "1.0.0"),
		"outer/charts/db.tgz":       tree{metadataFile: named("db", "1.0.0"), "templates/s.yaml": "{{ randAlphaNum 8 }}"}.packed(t),
		"hook/Chart.yaml":           named("hook", "1.0.0"), "hook/values.yaml": "job: migrate-{{ .Release.Revision }}",
		"user/Chart.yaml": named("user", "1.0.0") + "dependencies: [{name: hook, repository: 'file://../hook'}]",
	})
	for name, want := range map[string][2]bool{"plain": {}, "outer": {true, false}, "hook": {false, true}, "user": {false, true}} {
		chart := local(t, c, name)
		assert.Equal(t, want, [2]bool{chart.MayVary(), chart.ReadsCluster()}, name)
	}
}

func TestTheDigestIsOfTheContent(t *testing.T) {
	digest := func(library string) string {
		return local(t, offline(t, tree{
			"shop/Chart.yaml": named("shop", "1.0.0") + "dependencies: [{name: lib, repository: 'file://../lib'}]",
			"lib/Chart.yaml":  named("lib", "1.0.0"), "lib/values.yaml": library,
		}), "shop").Digest()
	}
	first := digest("a: 1")
	assert.Equal(t, first, digest("a: 1"))
	assert.NotEqual(t, first, digest("a: 2"))
}

func TestAFileIsReadFromAnArchive(t *testing.T) {
	chart := local(t, offline(t, tree{"s.tgz": tree{metadataFile: named("shop", "1.0.0"), "ci/prod.yaml": "a: 1"}.packed(t)}), "shop")
	text, err := chart.File("./ci/prod.yaml")
	require.NoError(t, err)
	assert.Equal(t, "a: 1", string(text))
	_, err = chart.File("absent.yaml")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestADamagedArchiveIsNamed(t *testing.T) {
	_, err := New(Options{Charts: tree{"shop.tgz": "<html>not found</html>"}.write(t)})
	assert.ErrorContains(t, err, "shop.tgz: gzip: invalid header")
}
