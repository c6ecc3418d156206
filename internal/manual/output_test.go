package manual_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A step is a command after "$ " in a console block, and the output shown below it.
type step struct{ command, shown string }

func stepsOf(page string) (steps []step) {
	fence := ""
	for line := range strings.Lines(page) {
		line = strings.TrimSuffix(line, "\n")
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case fence == "" && strings.HasSuffix(line, "```console"):
			fence = strings.TrimSuffix(line, "console")
		case fence == "" || line == fence:
			fence = ""
		case isCommand:
			steps = append(steps, step{command: command})
		default:
			steps[len(steps)-1].shown += line + "\n"
		}
	}
	return steps
}

// assertShows takes a line of three dots for any number of lines.
func assertShows(t *testing.T, shown, output, command string) {
	t.Helper()
	pattern := regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(shown), `(.*\n)*`)
	assert.True(t, regexp.MustCompile("^"+pattern+"$").MatchString(output), "%s\nThe page shows:\n%s\nIt prints:\n%s", command, shown, output)
}

// run types a page's commands into one shell, beside a copy of examples/, and returns what each prints.
func run(t *testing.T, steps []step) []string {
	t.Helper()
	const end = "<end of step>\n"
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	home := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(home, "clone", "examples"), os.DirFS("examples")))
	require.NoError(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = t\nemail = t@example.com\n"), 0o600))
	var script strings.Builder
	for _, s := range steps {
		allowed := "0"
		if strings.HasPrefix(s.command, "chartmend") {
			allowed = "1"
		}
		script.WriteString(s.command + "\n[ $? -le " + allowed + " ] || exit 2\nprintf '" + end + "'\n")
	}
	shell := exec.CommandContext(t.Context(), "bash", "-c", script.String())
	shell.Dir, shell.Env = filepath.Join(home, "clone"), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	output, err := shell.CombinedOutput()
	require.NoError(t, err, string(output))
	return strings.Split(string(output), end)
}

func TestThePagesShowRealOutput(t *testing.T) {
	pages := texts(t, ".md")
	require.NotEmpty(t, stepsOf(pages["README.md"]))
	for path, page := range pages {
		// Other pages show a command on the reader's own files.
		if steps := stepsOf(page); len(steps) > 0 && (strings.Contains(steps[0].command, "examples/") || strings.Contains(steps[0].command, "explain")) {
			t.Run(path, func(t *testing.T) {
				t.Parallel()
				outputs := run(t, steps)
				for i, s := range steps {
					if s.shown != "" {
						assertShows(t, s.shown, outputs[i], s.command)
					}
				}
			})
		}
	}
}

func TestTheReadmeQuotesTheTutorialsComment(t *testing.T) {
	pages, quoted := texts(t, ".md"), ""
	for line := range strings.Lines(pages["README.md"]) {
		if text, ok := strings.CutPrefix(line, ">"); ok {
			quoted += strings.TrimPrefix(text, " ")
		}
	}
	require.NotEmpty(t, quoted)
	assert.Contains(t, pages["docs/tutorial.md"], "-o markdown\n"+quoted)
}
