package hosts_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestTheReadmesCommandsWorkInAClone(t *testing.T) {
	t.Parallel()
	need(t, "make", "helm")
	dir, bin := clone(t), t.TempDir()
	output := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(rig.Read(t, dir, "README.md"), -1) {
		for line := range strings.Lines(block[1]) {
			words := strings.Fields(line)
			name := words[0] + " " + words[1]
			if name == "make test" { // CI runs it as a step of its own
				require.Contains(t, rig.Read(t, dir, ".ci", "run"), name)
				continue
			}
			result := rig.Command(t, "bash", "-c", `PATH=$GOBIN`+string(os.PathListSeparator)+`$PATH; `+line).In(dir).Env("GOBIN=" + bin).Run()
			code := 0
			if name == "chartmend check" || name == "chartmend diff" {
				code = 1
			}
			require.Equal(t, code, result.Code, "%s%s", line, result.Stderr)
			output[name] += result.Stdout + result.Stderr
		}
	}

	assert.Contains(t, output["make demo"], "3 fixable")
	assert.Contains(t, output["chartmend diff"], "probe-tls-mismatch")
	assertChartRepaired(t, rig.Read(t, dir, "edge.yaml"), "edge")
}
