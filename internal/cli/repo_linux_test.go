package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProgressIsShownAndErasedOnlyAtATerminal(t *testing.T) {
	t.Setenv("TERM", "xterm")
	dir := repository(t, "")
	_, screen := atTerminal(t, nil, "check", "--repo", dir)
	assert.Contains(t, screen, "\r\x1b[Kbuilding Folder .\r\x1b[K")
	assert.Empty(t, run("", "check", "--repo", dir).stderr)
}
