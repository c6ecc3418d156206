package repo_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// A server is a chart repository and an OCI registry, with version 1.0.0 of the chart web.
// Under /private and /v2/private it asks for a password.
type server struct {
	*httptest.Server
	digest   string
	requests atomic.Int32
}

func serve(t *testing.T) *server {
	t.Helper()
	r := plant(t, web)
	r.command("helm", "package", "charts/web", "--destination", "served").Output()
	r.command("helm", "repo", "index", "served").Output()
	chart, config := rig.Read(t, r.dir, "served", "web-1.0.0.tgz"), `{"apiVersion":"v2","name":"web","version":"1.0.0"}`
	digest := func(blob string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(blob))) }
	describe := func(mediaType, blob string) string {
		return fmt.Sprintf(`{"mediaType":"application/vnd.cncf.helm.%s","digest":%q,"size":%d}`, mediaType, digest(blob), len(blob))
	}
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	manifest := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`,
		manifestType, describe("config.v1+json", config), describe("chart.content.v1.tar+gzip", chart))
	bodies := map[string]string{
		"/index.yaml": rig.Read(t, r.dir, "served", "index.yaml"), "/web-1.0.0.tgz": chart,
		"/v2/": "{}", "/v2/web/tags/list": `{"name":"web","tags":["1.0.0"]}`,
		"/v2/web/manifests/1.0.0": manifest, "/v2/web/manifests/" + digest(manifest): manifest,
		"/v2/web/blobs/" + digest(config): config, "/v2/web/blobs/" + digest(chart): chart,
	}

	s := &server{digest: digest(manifest)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.requests.Add(1)
		path := strings.Replace(request.URL.Path, "/private", "", 1)
		body, found := bodies[path]
		switch _, password, _ := request.BasicAuth(); {
		case (path != request.URL.Path || path == "/v2/") && password != "CANARY":
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			if body == manifest {
				w.Header().Set("Content-Type", manifestType)
			}
			w.Header().Set("Docker-Content-Digest", digest(body))
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
			_, _ = w.Write([]byte(body))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func fromRepository(name, url, version string) string {
	return object("source.toolkit.fluxcd.io/v1", "HelmRepository", name, spec("url: "+url, "insecure: true")) +
		object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name,
			spec("interval: 10m", "chart: {spec: {chart: web, version: '"+version+"', sourceRef: {kind: HelmRepository, name: "+name+"}}}"))
}

func fromRegistry(name, url, ref string) string {
	return object("source.toolkit.fluxcd.io/v1", "OCIRepository", name, spec("interval: 10m", "url: "+oci(url)+"/web", "insecure: true", "ref: {"+ref+"}")) +
		object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec("interval: 10m", "chartRef: {kind: OCIRepository, name: "+name+"}"))
}

func oci(url string) string { return strings.Replace(url, "http:", "oci:", 1) }

func withEachHelm(t *testing.T, test func(t *testing.T, helm string)) {
	t.Helper()
	for _, helm := range []string{"helm", "helm3"} {
		t.Run(helm, func(t *testing.T) {
			t.Parallel()
			test(t, rig.Tool(t, helm))
		})
	}
}

func TestChartsArePulledOnceAndWhatCannotBeIsNamed(t *testing.T) {
	t.Parallel()
	withEachHelm(t, func(t *testing.T, helm string) {
		s := serve(t)
		found := fromRepository("exact", s.URL, "1.0.0") + fromRepository("range", s.URL+"/", "1.x") + fromRepository("oci", oci(s.URL), "*") +
			fromRegistry("tag", s.URL, "tag: 1.0.0") + fromRegistry("digest", s.URL, "digest: '"+s.digest+"'")
		r := plant(t, rig.Files{
			"apps/found.yaml": found,
			"apps/lost.yaml": fromRepository("missing", s.URL, "2.0.0") + fromRegistry("missing-tag", s.URL, "tag: 2.0.0") +
				fromRepository("refused", s.URL+"/private", "1.0.0") + fromRegistry("refused-tag", s.URL+"/private", "tag: 1.0.0"),
		})
		r.helm = helm
		assert.Len(t, r.check("--offline").Skipped, 9)
		assert.Zero(t, s.requests.Load())

		got := r.check()
		errors := map[string]int{}
		for _, f := range got.Findings {
			if f.Severity == "error" {
				errors[f.Rule]++
			}
		}
		assert.Equal(t, map[string]int{"unresolved-target-port": 5, "broken-unit": 2, "not-inspected": 2}, errors)
		assert.Contains(t, got.reason("missing"), s.URL+" has no chart web 2.0.0")
		assert.Contains(t, got.reason("missing-tag"), "has no chart web 2.0.0")
		assert.Contains(t, got.reason("refused"), "401")
		assert.Regexp(t, "401|credential", got.reason("refused-tag"))

		rig.Files{"apps/lost.yaml": ""}.Write(t, r.dir)
		s.requests.Store(0)
		assert.Len(t, r.check().Findings, 5)
		assert.Zero(t, s.requests.Load())
	})
}

func TestHelmsOwnCredentialsAreUsed(t *testing.T) {
	t.Parallel()
	withEachHelm(t, func(t *testing.T, helm string) {
		s := serve(t)
		r := plant(t, rig.Files{"apps/all.yaml": fromRepository("a", s.URL+"/private", "1.0.0") + fromRegistry("b", s.URL+"/private", "tag: 1.0.0")})
		r.helm = helm
		login := []string{"--username=user", "--password-stdin"}
		r.command(helm, append([]string{"repo", "add", "private", s.URL + "/private/"}, login...)...).Stdin("CANARY").Output()
		r.command(helm, append([]string{"registry", "login", s.Listener.Addr().String(), "--plain-http"}, login...)...).Stdin("CANARY").Output()
		got := r.check()
		assert.Empty(t, got.Skipped)
		assert.Len(t, got.Findings, 2)
	})
}

func TestAServerThatHangsIsGivenUp(t *testing.T) {
	t.Parallel()
	hang := func() string {
		s := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }))
		t.Cleanup(s.Close)
		return s.URL
	}
	r := plant(t, rig.Files{"apps/all.yaml": fromRepository("repository", hang(), "1.0.0") + fromRegistry("registry", hang(), "tag: 1.0.0")})
	got := r.check("--helm-timeout", "2s")
	assert.Contains(t, got.reason("repository"), "helm did not finish in 2s")
	assert.Contains(t, got.reason("registry"), "helm did not finish in 2s")
	left, err := filepath.Glob(filepath.Join(r.home, "chartmend", "charts", "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAFolderOfChartsIsUsedInsteadOfPulling(t *testing.T) {
	t.Parallel()
	s := serve(t)
	r := plant(t, rig.Files{"apps/all.yaml": fromRepository("a", s.URL, "1.x") + fromRegistry("b", s.URL, "tag: 1.0.0")})
	assert.Len(t, r.check("--charts", web.TempDir(t)).Findings, 2)
	assert.Zero(t, s.requests.Load())
}
