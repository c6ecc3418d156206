// Package argocd_test compares what chartmend does for Argo CD with Helm, kustomize and a real API server. Argo CD itself is not run.
package argocd_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func moduleDir(t *testing.T, module string) string {
	t.Helper()
	var downloaded struct{ Dir string }
	require.NoError(t, json.Unmarshal([]byte(rig.Command(t, "go", "mod", "download", "-json", module).Output()), &downloaded))
	return downloaded.Dir
}

// realCRDs returns those of the kinds whose defaults chartmend knows by itself.
func realCRDs(t *testing.T) (crds rig.Objects) {
	t.Helper()
	routes, err := filepath.Glob(filepath.Join(moduleDir(t, "sigs.k8s.io/gateway-api"), "config", "crd", "standard", "*_*.yaml"))
	require.NoError(t, err)
	monitors, err := filepath.Glob(filepath.Join(moduleDir(t, "github.com/prometheus-operator/prometheus-operator"), "example", "prometheus-operator-crd", "*monitors.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, monitors)
	for _, path := range append(routes, monitors...) {
		if text := rig.Read(t, path); strings.Contains(text, "\nkind: CustomResourceDefinition\n") {
			crds = append(crds, rig.Parse(t, text)...)
		}
	}
	return crds
}

var installed sync.Once

func server(t *testing.T) *rig.Cluster {
	t.Helper()
	c := rig.APIServer(t)
	installed.Do(func() {
		for _, crd := range realCRDs(t) {
			_, err := c.Apply(t, crd.MustString())
			require.NoError(t, err)
		}
	})
	return c
}

func asJSON(t *testing.T, node *yaml.RNode) (tree map[string]any) {
	t.Helper()
	text, err := node.MarshalJSON()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &tree))
	return tree
}

// at follows keys and indexes, and gives nil for what is missing.
func at(value any, path ...any) any {
	for _, step := range path {
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		if i, isIndex := step.(int); !isIndex {
			value = fields[step.(string)]
		} else if value = nil; i < len(items) {
			value = items[i]
		}
	}
	return value
}
