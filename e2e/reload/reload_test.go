// Package reload_test runs what --reload emits: in pods with the real apps, and
// against a real API server.
package reload_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestMain(m *testing.M) {
	// The pods mostly wait for a poll. The command line is parsed later, and overrules this.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	rig.Main(m)
}

const (
	sidecar = "config-reloader"
	// On a busy machine prometheus-config-reloader can drop the events of an edit, even after it has
	// logged that it is watching. It then finds the edit when it reads the files again, 30 seconds later.
	patience = 90 * time.Second
)

// An app is a workload from testdata whose first container is named app. The
// word MARK stands in its config, for a test to replace.
type app struct {
	*rig.Pod
	t        *testing.T
	manifest string
	args     []string // chartmend's
	started  string
}

// start repairs the manifest and runs the result. target holds further fields of
// an entry in reload.targets; without any, the run uses --reload.
func start(t *testing.T, manifest, target string, images map[string]string) *app {
	t.Helper()
	a := &app{t: t, manifest: manifest, args: []string{"fix", "--reload"}}
	if target != "" {
		a.args = []string{"fix", "--config", rig.Config(t, "{reload: {targets: [{target: {name: app}, "+target+"}]}}")}
	}
	a.Pod = rig.Play(t, a.render("one"), images)
	a.started = a.startTime()
	return a
}

func (a *app) render(mark string) string {
	return rig.Chartmend(a.t, a.args...).Stdin(strings.ReplaceAll(a.manifest, "MARK", mark)).Output()
}

// configure delivers a new config, and checks that it would not have rolled the pod.
func (a *app) configure(mark string) {
	a.t.Helper()
	rendered := a.render(mark)
	require.Equal(a.t, workload(a.t, a.render("one")), workload(a.t, rendered))
	a.Update(rendered)
}

func workload(t *testing.T, manifest string) string {
	t.Helper()
	objects := rig.Parse(t, manifest)
	return objects[len(objects)-1].MustString()
}

func (a *app) startTime() string {
	return rig.Podman(a.t, "inspect", "--format={{.State.Running}} {{.State.StartedAt}}", a.Container("app")).Output()
}

func (a *app) assertNeverRestarted() {
	a.t.Helper()
	assert.Equal(a.t, a.started, a.startTime())
}

// await runs a shell command in the app's container until its output holds want.
func (a *app) await(want, command string) {
	a.t.Helper()
	await(a.t, a.Pod, "app", want, command)
}

func await(t *testing.T, pod *rig.Pod, container, want, command string) {
	t.Helper()
	// One exec that loops costs far less than a loop of execs.
	script := fmt.Sprintf(`for try in $(seq %d); do out=$( (%s) 2>&1); case $out in *"$0"*) exit 0; esac; sleep 0.2; done; echo "$out" >&2; exit 1`,
		5*int(patience.Seconds()), command)
	pod.Exec(container, "sh", "-c", script, want).Output()
}

func (a *app) awaitPage(want, url string) {
	a.t.Helper()
	a.await(want, "wget -qO- "+url)
}

func (a *app) awaitLog(container, want string) {
	a.t.Helper()
	awaitLog(a.t, a.LogFile(container), regexp.QuoteMeta(want), 1)
}

// awaitLog waits until a log holds the pattern so many times.
func awaitLog(t *testing.T, file, pattern string, times int) {
	t.Helper()
	require.Eventually(t, func() bool { return countIn(file, pattern) >= times }, patience, 100*time.Millisecond, "%d times %q", times, pattern)
}

func countIn(file, pattern string) int {
	text, _ := os.ReadFile(file) // it may not exist yet
	return len(regexp.MustCompile("(?m)"+pattern).FindAll(text, -1))
}

// edit replaces text that must be there.
func edit(t *testing.T, manifest string, oldNew ...string) string {
	t.Helper()
	for i := 0; i < len(oldNew); i += 2 {
		require.Contains(t, manifest, oldNew[i])
	}
	return strings.NewReplacer(oldNew...).Replace(manifest)
}

func only(image string) map[string]string { return map[string]string{"": image} }
