package rig

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	_ "sigs.k8s.io/gateway-api/pkg/consts" // keeps the module, with its CRDs, in go.mod
)

// InstallGatewayAPI applies the CRDs of the Gateway API's standard channel, in the version of e2e/go.mod:
// all of them, or only those with these plurals.
func (c *Cluster) InstallGatewayAPI(t testing.TB, only ...string) {
	t.Helper()
	module := strings.TrimSpace(Command(t, "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output())
	paths, err := filepath.Glob(filepath.Join(module, "config", "crd", "standard", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		if _, plural, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".yaml"), "_"); len(only) > 0 && !slices.Contains(only, plural) {
			continue
		}
		if text := Read(t, path); strings.Contains(text, "\nkind: CustomResourceDefinition\n") {
			_, err := c.Apply(t, text)
			require.NoError(t, err)
		}
	}
}
