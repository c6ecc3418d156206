package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExplainPrintsAProfileAndThoseThatItExtends(t *testing.T) {
	text := run("", "explain", "openresty").stdout
	assert.True(t, strings.HasPrefix(text, "name: openresty\nextends: nginx\n"), text)
	assert.Contains(t, text, "\n---\nname: nginx\n")
	assert.Regexp(t, `(?m)^openresty +signal +openresty/openresty$`, run("", "explain", "profiles").stdout)
	assert.Contains(t, run("", "explain", "ngnix").stderr, `did you mean "nginx"?`)
}

func TestExplainPrintsTheUsersProfileMergedWithItsParent(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config.yaml")
	const text = "apiVersion: chartmend.dev/v1alpha1\nkind: Chartmend\nspec: {reload: {profiles: [{name: edge, extends: nginx, images: [team/edge]}]}}"
	require.NoError(t, os.WriteFile(config, []byte(text), 0o600))

	profile := run("", "explain", "-c", config, "edge").stdout

	assert.Contains(t, profile, "- team/edge")
	assert.Contains(t, profile, "linkDir: /etc/nginx")
}

func TestExplainKnowsTheFindingsAboutARepository(t *testing.T) {
	assert.Contains(t, run("", "explain", "stale-patch").stdout, "`chartmend fix -w --repo`")
}
