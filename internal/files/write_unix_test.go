//go:build unix

package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewFileFollowsTheUmaskAndAnOldOneKeepsItsMode(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	dir, contents := twoFiles(t)
	require.NoError(t, os.Chmod(contents[0].Path, 0o664))
	created := filepath.Join(dir, "new")
	require.NoError(t, Write(contents[0], Content{Path: created}))
	for path, want := range map[string]fs.FileMode{contents[0].Path: 0o664, created: 0o640} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm())
	}
}
