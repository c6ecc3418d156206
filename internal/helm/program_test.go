package helm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/kustomize/kyaml/kio"
)

// needHelm also keeps the program from the user's repositories and logins.
func needHelm(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("helm"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("there is no helm on PATH")
	}
	for _, name := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, t.TempDir())
	}
}

func objects(t *testing.T, text []byte) (all []string) {
	t.Helper()
	nodes, err := kio.FromBytes(text)
	require.NoError(t, err)
	for _, node := range nodes {
		text, err := node.MarshalJSON()
		require.NoError(t, err)
		all = append(all, string(text))
	}
	return all
}

func TestTheExampleChartsRenderAsWithHelmTemplate(t *testing.T) {
	needHelm(t)
	c := client(t, Options{Charts: "../../examples/charts"})
	require.NotEmpty(t, c.local)
	for _, chart := range c.local {
		output, err := c.run(t.Context(), "template", "web", chart.Path, "--namespace=prod", "--kube-version=1.33.0", "--include-crds")
		require.NoError(t, err)
		rendered, err := c.Render(t.Context(), Release{Name: "web", Namespace: "prod", Chart: chart, KubeVersion: "1.33.0", APIVersions: common.DefaultVersionSet})
		require.NoError(t, err)
		var got []string
		for _, f := range append(rendered.CRDs, rendered.Templates...) {
			got = append(got, objects(t, f.Text)...)
		}
		assert.NotEmpty(t, got)
		assert.ElementsMatch(t, objects(t, output), got)
	}
}

func TestAVersionThatARepositoryLacksIsToldFromAFailedPull(t *testing.T) {
	needHelm(t)
	packed := tree{metadataFile: named("shop", "1.0.0")}.packed(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := strings.TrimPrefix(r.URL.Path, "/added"); {
		case path == "/index.yaml":
			fmt.Fprint(w, `{apiVersion: v1, entries: {shop: [{name: shop, version: 1.0.0, urls: [shop.tgz]}, {name: shop, version: 0.9.0, urls: [lost.tgz]}]}}`)
		case path == "/shop.tgz":
			fmt.Fprint(w, packed)
		case path == "/v2/charts/shop/tags/list":
			fmt.Fprint(w, `{"tags": ["1.0.0"]}`)
		case strings.HasPrefix(path, "/v2/private/"):
			w.WriteHeader(http.StatusForbidden)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	registry := strings.Replace(server.URL, "http:", "oci:", 1)
	c := client(t, Options{})
	_, err := c.run(t.Context(), "repo", "add", "mine", server.URL+"/added")
	require.NoError(t, err)

	for _, test := range []struct {
		repository, name, version string
		want                      error
	}{
		{server.URL, "shop", "1.x", nil},
		{server.URL, "shop", "2.0.0", &NoVersionError{}},
		{server.URL, "other", "", &NoVersionError{}},
		{server.URL + "/added", "shop", "2.0.0", &NoVersionError{}},
		{registry + "/charts", "shop", "2.0.0", &NoVersionError{}},
		{registry + "/charts", "shop", "2.x", &NoVersionError{}},
		{server.URL, "shop", "0.9.0", &PullError{}},
		{server.URL + "/nowhere", "shop", "1.0.0", &PullError{}},
		{registry + "/private", "shop", "1.0.0", &PullError{}},
	} {
		_, err := c.Find(t.Context(), Ref{Repository: test.repository, Name: test.name, Version: test.version, PlainHTTP: true})
		assert.IsType(t, test.want, err, "%v: %v", test, err) //nolint:testifylint // nil is among the types
	}
	left, _ := filepath.Glob(filepath.Join(c.options.Cache, "charts", "pull-*"))
	assert.Empty(t, left)

	t.Setenv("PATH", "")
	_, err = c.Find(t.Context(), Ref{Repository: server.URL, Name: "shop", Version: "1.0.0"})
	assert.EqualError(t, err, "chart shop 1.0.0 cannot be pulled: there is no helm on PATH")
}
