package reloader

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/manifest"
)

// In a shared process namespace no container is process 1, and each sees the others'
// processes. There are too many ways to depend on that, so these lists hold what does not.
var (
	// harmlessImages join those that have a profile. None starts through an init system.
	harmlessImages = []string{
		"library/busybox", "library/alpine", "bitnami/os-shell", "bitnamilegacy/os-shell",
		"nginx/nginx-prometheus-exporter", "bitnami/nginx-exporter", "bitnamilegacy/nginx-exporter", "prom/haproxy-exporter",
	}

	// harmlessPrograms neither look at processes nor run another program.
	harmlessPrograms = []string{
		":", "[", "test", "true", "false", "exit", "set", "export", "umask", "cd", "echo", "printf", "sleep", "date", "hostname",
		"cat", "cp", "mv", "rm", "ln", "ls", "mkdir", "touch", "chmod", "chown", "grep", "head", "tail", "sed", "envsubst",
		"curl", "wget", "nc", "nginx-prometheus-exporter", "exporter",
		"is_dir_empty", "info", // functions of bitnamiLibrary
	}
)

const bitnamiLibrary = "/opt/bitnami/scripts/lib*.sh"

// handlers are the fields of a container that may hold a command under exec.
var handlers = [][]string{{"lifecycle", "preStop"}, {"lifecycle", "postStart"}, {"livenessProbe"}, {"readinessProbe"}, {"startupProbe"}}

func (m *podContainer) execOf(handler []string) manifest.Value { return m.Get(handler...).Get("exec") }

// doubtAboutSharing names the first thing in the pod that is not known to work in a
// shared process namespace, or returns "". Init containers run in that namespace too.
func (d *podPlan) doubtAboutSharing() string {
	for _, m := range d.containers {
		if what := d.doubtAbout(m); what != "" {
			return fmt.Sprintf("the %s of container %s", what, m.Name())
		}
	}
	return ""
}

func (d *podPlan) doubtAbout(m *podContainer) string {
	own, line := programs{mounts: filesystem(m.mounts)}, slices.Concat(m.command, m.args)
	runsArgs := len(m.command) > 0
	if p := d.profiles.Recognize(m.image(), m.CommandLine()); p != nil {
		own.names, own.scripts, runsArgs = p.Programs, p.Layout.StartScripts, runsArgs || p.Layout.RunsArgs
	} else if slices.ContainsFunc(harmlessImages, m.image().Is) {
		runsArgs = true
	} else {
		return "image"
	}
	if runsArgs && len(line) > 0 && !strings.HasPrefix(line[0], "-") && !own.harmless(line) {
		return "command"
	}
	for _, handler := range handlers {
		if exec := m.execOf(handler); exec.Exists() && !own.harmless(exec.Get("command").Strings()) {
			return handler[len(handler)-1]
		}
	}
	// An entrypoint may run any script that is mounted.
	for _, mt := range m.mounts {
		for _, f := range mt.Files() {
			text, readable := f.Text()
			isScript := strings.HasPrefix(text, "#!") || strings.HasSuffix(f.Path, "sh") || !readable && strings.Contains(f.Path, "entrypoint")
			if isScript && !own.harmlessFile(f) {
				return "script " + f.Path
			}
		}
	}
	if slices.ContainsFunc(m.texts(), func(text string) bool { return strings.Contains(strings.ReplaceAll(text, "/proc/self/", ""), "/proc/") }) {
		return "use of /proc"
	}
	return ""
}

// programs are what one container may run beside harmlessPrograms.
type programs struct {
	names, scripts []string // the app's, and its image's
	mounts         container.Mounts
}

// harmless reports whether a command line runs only programs that are known not to mind.
func (own programs) harmless(words []string) bool {
	if script, ok := container.ScriptOf(words); ok {
		return own.harmlessScript(script)
	}
	if words = container.SkipLaunchers(words); len(words) == 0 {
		return true
	}
	if slices.Contains(own.scripts, words[0]) {
		return len(words) == 1 || strings.HasPrefix(words[1], "-") || own.harmless(words[1:])
	}
	if len(words) > 1 && (container.IsShell(words[0]) || words[0] == "." || words[0] == "source") {
		words = words[1:]
	}
	if f, mounted := own.mounts.File(words[0]); mounted {
		return own.harmlessFile(f)
	}
	isLibrary, _ := path.Match(bitnamiLibrary, words[0])
	return isLibrary || slices.Contains(own.names, path.Base(words[0])) || slices.Contains(harmlessPrograms, path.Base(words[0]))
}

func (own programs) harmlessScript(script container.Script) bool {
	return !slices.ContainsFunc(script.Steps, func(step container.Step) bool { return !own.harmless(step.Words) })
}

func (own programs) harmlessFile(f container.File) bool {
	text, readable := f.Text()
	if line, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(line, "#!") && !slices.ContainsFunc(strings.Fields(line), container.IsShell) {
		return false
	}
	script, parsed := container.ParseScript(text)
	own.mounts = nil // a script that runs another is not followed
	return readable && parsed && own.harmlessScript(script)
}
