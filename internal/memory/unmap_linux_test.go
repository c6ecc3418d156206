package memory

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnmappingLeavesFewerPagesOfTheExecutable(t *testing.T) {
	resident := func() (kB int) {
		status, err := os.ReadFile("/proc/self/status")
		require.NoError(t, err)
		_, rest, _ := strings.Cut(string(status), "RssFile:")
		_, err = fmt.Sscan(rest, &kB)
		require.NoError(t, err)
		return kB
	}
	before := resident()
	unmapStartup()
	assert.Less(t, resident(), before)
}
