package reloader

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/manifest"
)

func (d *podPlan) onWindows() bool {
	spec := d.PodSpec()
	return spec.Get("os", "name").Str() == "windows" || spec.Get("nodeSelector", "kubernetes.io/os").Str() == "windows"
}

// shareProcesses lets a sidecar see the app's process, unless that would break the pod.
func (d *podPlan) shareProcesses(app *podContainer, process string) error {
	if hostPID := d.PodSpec().Get("hostPID"); hostPID.IsTrue() || hostPID.Unknown() {
		return errors.New("a signal needs shareProcessNamespace, which hostPID rules out")
	}
	shared := d.PodSpec().Get("shareProcessNamespace")
	if shared.Unknown() {
		return errors.New("a signal needs shareProcessNamespace, which a variable sets")
	}
	byChart := shared.IsTrue() && !d.undo.ShareProcessNamespace
	for _, m := range d.running() {
		switch {
		case !byChart && m.bootsInit():
			return fmt.Errorf("a signal needs shareProcessNamespace, and container %s runs s6 or systemd, which must be process 1", m.Name())
		case !byChart && m.reliesOnProcessOne():
			return fmt.Errorf("a signal needs shareProcessNamespace, and container %s relies on being process 1", m.Name())
		case m != app && d.runs(m, process):
			return fmt.Errorf("container %s runs %q too, and a signal could not tell them apart", m.Name(), process)
		}
	}
	switch {
	case byChart:
		d.guards = append(d.guards, shared.Require())
	case !d.sharesProcesses:
		if err := d.weighSharing(app); err != nil {
			return err
		}
		d.requireSameProcesses()
	}
	d.sharesProcesses = true
	return nil
}

// weighSharing refuses what only a user who names the workload may accept.
func (d *podPlan) weighSharing(app *podContainer) error {
	exposure := d.exposedBySharing()
	if d.named {
		if exposure != "" {
			d.note(exposure)
		}
		return nil
	}
	var reason string
	if shared := d.PodSpec().Get("shareProcessNamespace"); shared.Exists() && !shared.IsTrue() || d.undo.WasFalse {
		reason = "which the pod sets to false"
	} else if exposure != "" {
		reason = "with which " + exposure
	} else if doubt := d.doubtAboutSharing(); doubt != "" {
		reason = "which is not known to be safe for " + doubt
	} else {
		return nil
	}
	return refusal{"a signal needs shareProcessNamespace, " + reason, fmt.Sprintf("to reload anyway, annotate it %s: %s", requestAnnotation, app.app.profile.Name)}
}

// requireSameProcesses makes an exported patch fail on a pod that has gained something to run.
func (d *podPlan) requireSameProcesses() {
	spec := d.PodSpec()
	d.guards = append(d.guards, spec.Get("hostPID").Require())
	for _, list := range []manifest.Value{spec.Get("containers"), spec.Get("initContainers")} {
		d.guards = append(d.guards, list.Index(list.Len()).Require())
	}
	for _, m := range d.containers {
		d.guards = append(d.guards, m.Get("command").Require(), m.Get("args").Require())
		for _, handler := range handlers {
			d.guards = append(d.guards, m.execOf(handler).Require())
		}
	}
}

// exposedBySharing finds a Secret that one container could read in another's /proc/PID/root
// or environ. The kernel allows that between processes of one user.
func (d *podPlan) exposedBySharing() string {
	if len(d.running()) < 2 {
		return ""
	}
	secrets := slices.DeleteFunc(d.usage().uses, func(u use) bool { return !u.Source.IsSecret() || !u.by.keepsRunning() })
	for _, reader := range d.running() {
		own := map[sourceKey]bool{}
		for _, u := range secrets {
			own[u.id()] = own[u.id()] || u.by == reader
		}
		for _, u := range secrets {
			if !own[u.id()] && !own[sourceKey{source: u.Source}] && d.mayInspect(reader, u.by) {
				return fmt.Sprintf("container %s could read %s in container %s", reader.Name(), u.Source, u.by.Name())
			}
		}
	}
	return ""
}

func (d *podPlan) mayInspect(reader, owner *podContainer) bool {
	a, knowsA := d.security(reader, "runAsUser").Int()
	b, knowsB := d.security(owner, "runAsUser").Int()
	return !knowsA || !knowsB || a == b || a == 0
}

// bootsInit reports whether the container runs s6 or systemd, which must be process 1.
func (m *podContainer) bootsInit() bool {
	names, _ := m.Env().Names()
	first, image := cmp.Or(m.CommandLine()...), m.image()
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "S6_") }) ||
		strings.Contains("/"+image.Repository, "/linuxserver/") || strings.Contains(image.Tag, "s6-") ||
		strings.HasSuffix(first, "/init") || path.Base(first) == "systemd" || path.Base(first) == "s6-svscan"
}

// runs reports whether the container is known to run a program of that name.
func (d *podPlan) runs(m *podContainer, program string) bool {
	p := cmp.Or(d.recognize(m), d.resembles(m))
	return p != nil && slices.Contains(p.Programs, program) || slices.Contains(m.program(), program)
}

// keepsRunning reports whether the container runs beside the app.
func (m *podContainer) keepsRunning() bool {
	return !m.init || m.Get("restartPolicy").Str() == "Always"
}

var processOne = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)/proc/1/|\bkill( +-[-\w]+( +[A-Z]\w*)?)* +1($|[^\w.>])`)
})

// reliesOnProcessOne finds "kill 1" in a hook and /proc/1/fd/1 as a log file. In
// a shared namespace, process 1 is the pod's pause container.
func (m *podContainer) reliesOnProcessOne() bool {
	return slices.ContainsFunc(m.texts(), func(text string) bool {
		return (strings.Contains(text, "/proc/1/") || strings.Contains(text, "kill ")) && processOne().MatchString(text)
	})
}

// texts returns the container's commands, variables and mounted files.
func (m *podContainer) texts() []string {
	texts := []string{strings.Join(m.CommandLine(), " ")}
	for _, handler := range handlers {
		texts = append(texts, strings.Join(m.execOf(handler).Get("command").Strings(), " "))
	}
	names, _ := m.Env().Names()
	for _, name := range names {
		texts = append(texts, m.Env().Lookup(name).From.Str())
	}
	for _, mt := range m.mounts {
		for _, f := range mt.Files() {
			text, _ := f.Text()
			texts = append(texts, text)
		}
	}
	return texts
}
