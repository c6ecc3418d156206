package files

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// twoFiles returns new contents for two files that hold "old".
func twoFiles(t *testing.T) (dir string, contents []Content) {
	t.Helper()
	dir = t.TempDir()
	for _, name := range []string{"a", "b"} {
		c := Content{Path: filepath.Join(dir, name), Data: []byte("new"), Was: []byte("old")}
		require.NoError(t, os.WriteFile(c.Path, c.Was, 0o600))
		contents = append(contents, c)
	}
	return dir, contents
}

func assertFolder(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	have := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		have[entry.Name()] = string(data)
	}
	assert.Equal(t, want, have)
}

func TestNothingIsReplacedIfOneFileHasChangedSinceItWasRead(t *testing.T) {
	dir, contents := twoFiles(t)
	require.NoError(t, os.WriteFile(contents[1].Path, []byte("own"), 0o600))
	assert.ErrorContains(t, Write(contents...), "b: it has changed since it was read")
	assertFolder(t, dir, map[string]string{"a": "old", "b": "own"})
}

func TestAFileThatHasGoneIsNotBroughtBack(t *testing.T) {
	dir, contents := twoFiles(t)
	require.NoError(t, os.Remove(contents[1].Path))
	assert.Error(t, Write(contents...))
	assertFolder(t, dir, map[string]string{"a": "old"})
}

func TestAnInterruptLeavesTheFolderAsItWas(t *testing.T) {
	dir, contents := twoFiles(t)
	interrupts := make(chan os.Signal, 1)
	interrupts <- syscall.SIGTERM
	assert.ErrorContains(t, write(contents, interrupts), "interrupted; no file was replaced")
	assertFolder(t, dir, map[string]string{"a": "old", "b": "old"})
}

func TestTheParentOfAFolderEnteredThroughALinkIsItsRealOne(t *testing.T) {
	dir, contents := twoFiles(t)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Mkdir(filepath.Join(dir, "sub"), 0o700))
	require.NoError(t, os.Symlink(filepath.Join(dir, "sub"), link))
	t.Chdir(link)
	require.NoError(t, Write(Content{Path: "../a", Data: []byte("new")}, Content{Path: "../created", Data: []byte("new")}))
	for _, path := range []string{contents[0].Path, filepath.Join(dir, "created")} {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "new", string(data))
	}
}

func TestAKilledRunsLeftoversAreCleared(t *testing.T) {
	dir, contents := twoFiles(t)
	for _, name := range []string{".chartmend-1234", ".chartmend-prod.yaml"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	require.NoError(t, Write(contents...))
	assertFolder(t, dir, map[string]string{"a": "new", "b": "new", ".chartmend-prod.yaml": ""})
}
