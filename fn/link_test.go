package fn_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLibraryLinksNeitherHelmNorAClusterClient(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	packages := strings.Fields(string(out))
	require.Contains(t, packages, "github.com/chartmend/chartmend/internal/engine")
	for _, name := range packages {
		assert.NotRegexp(t, `^(helm\.sh/|k8s\.io/client-go)|chartmend/internal/(helm|render)$`, name)
	}
}
