package releases_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	byEither = "*/repos/*/chartmend.yaml"
	byFlag   = "*/repos/reload-by-flag/chartmend.yaml"
	byConfig = "*/repos/reload-by-config/chartmend.yaml"
)

// The three sites have their patches in a post-renderer, a Component and a Flux Kustomization.
var sites = []string{"charts/shop/templates/site.yaml", "rendered/site.yaml", "plain/site.yaml"}

func inRepo(t *testing.T, code int, args string) string {
	t.Helper()
	return chartmend(t, code, "", args+" --repo . --offline")
}

func replace(t *testing.T, name, old, with string) {
	t.Helper()
	text := string(stored(t, name))
	require.Contains(t, text, old)
	require.NoError(t, os.WriteFile(name, []byte(strings.ReplaceAll(text, old, with)), 0o600))
}

func tree(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[filepath.ToSlash(path)] = string(stored(t, path))
		}
		return err
	}))
	return files
}

// applied returns what the cluster gets, without the Flux objects that hold the patches.
func applied(t *testing.T) string {
	t.Helper()
	var objects []string
	for object := range strings.SplitSeq(inRepo(t, 0, "render"), "\n---\n") {
		if !strings.Contains(object, "apiVersion: helm.toolkit") && !strings.Contains(object, "apiVersion: kustomize.toolkit") {
			objects = append(objects, object)
		}
	}
	return strings.Join(objects, "\n---\n")
}

func assertSites(t *testing.T, port string, sidecars int) {
	t.Helper()
	objects := applied(t)
	assert.Equal(t, len(sites), strings.Count(objects, "targetPort: "+port+"\n"))
	assert.Equal(t, sidecars, strings.Count(objects, "name: config-reloader\n"))
	assert.Equal(t, 1, strings.Count(objects, "chartmend.dev/generated-by"))
	assert.Equal(t, 1, strings.Count(objects, "chartmend.dev/shielded"))
}

func TestAReleasesPatchesStayAsTheyAre(t *testing.T) {
	inEach(t, byEither, func(t *testing.T) {
		before := tree(t)
		assertSites(t, "http-web", len(sites))
		for _, command := range []string{"check", "fix -w", "check --reload --fail-on warning", "fix -w --reload"} {
			inRepo(t, 0, command)
			assert.Equal(t, before, tree(t), command)
		}
	})
}

func TestAReleasesPatchesFromAFlagGetAWarning(t *testing.T) {
	inEach(t, byFlag, func(t *testing.T) {
		assert.Equal(t, len(sites), strings.Count(inRepo(t, 0, "check"), "warning  stale-patch"))
	})
	inEach(t, byConfig, func(t *testing.T) { inRepo(t, 0, "check --fail-on warning") })
}

func TestAKeptPatchThatFailsItsUnitIsAnError(t *testing.T) {
	inEach(t, byFlag, func(t *testing.T) {
		for _, site := range sites {
			replace(t, site, "targetPort: web", "targetPort: http-web")
		}
		assert.Equal(t, len(sites), strings.Count(inRepo(t, 1, "check"), "error    stale-patch"))

		replace(t, "chartmend.yaml", "spec:\n", "spec:\n  reload: true\n")
		inRepo(t, 0, "fix -w")
		inRepo(t, 0, "check --fail-on warning")
		assertSites(t, "http-web", len(sites))
	})
}

func TestAReleasesPatchesAreUpdated(t *testing.T) {
	for pattern, flags := range map[string]string{byFlag: " --reload", byConfig: ""} {
		inEach(t, pattern, func(t *testing.T) {
			before := outline(t, []byte(applied(t)))
			for _, site := range sites {
				replace(t, site, "targetPort: web", "targetPort: http")
				replace(t, site, "http-web", "site-http")
			}
			inRepo(t, 1, "check")
			inRepo(t, 0, "fix -w"+flags)
			inRepo(t, 0, "check")
			assertSites(t, "site-http", len(sites))
			assert.Equal(t, before, outline(t, []byte(applied(t))))
		})
	}
}

func TestAReleasesPatchesAreRemoved(t *testing.T) {
	inEach(t, byEither, func(t *testing.T) {
		inRepo(t, 0, "fix -w --reload=false")
		assertSites(t, "http-web", 0)

		for _, site := range sites {
			replace(t, site, "targetPort: web", "targetPort: http-web")
		}
		require.NoError(t, os.Remove("chartmend.yaml"))
		require.NoError(t, os.WriteFile("rendered/feed.yaml", nil, 0o600))
		inRepo(t, 0, "fix -w")
		inRepo(t, 0, "check --fail-on warning")
		for name, text := range tree(t) {
			assert.NotContains(t, name+text, "chartmend")
		}
	})
}
