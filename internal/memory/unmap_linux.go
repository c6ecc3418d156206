package memory

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// unmapStartup takes the executable's pages out of the process's resident set. The initializers of Helm and client-go
// touch 30 MB of them, which a function or the watcher never needs again. The kernel maps back those that are used.
func unmapStartup() {
	smaps, _ := os.ReadFile("/proc/self/smaps") // without it, they stay
	var start, end uintptr
	var access string
	for line := range strings.Lines(string(smaps)) {
		switch fields := strings.Fields(line); {
		case !strings.HasSuffix(fields[0], ":"):
			if access = fields[1]; len(fields) < 6 || !strings.HasPrefix(fields[5], "/") {
				return // the executable's mappings come first
			}
			_, _ = fmt.Sscanf(fields[0], "%x-%x", &start, &end)
		case fields[0] == "Anonymous:" && fields[1] == "0" && access[1] != 'w': // a loader or a debugger has changed no page
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
