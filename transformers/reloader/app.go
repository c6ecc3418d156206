package reloader

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/transformers/reloader/internal/setup"
)

// An app is a container that is to reload in place, and what is known about it.
type app struct {
	Target
	setup.Request
	profile apps.Profile
	setup   *setup.Setup // once prepared
}

// apps returns the containers that the request is for, by name. Under auto they
// are the known apps, if any.
func (d *podPlan) apps(r request) (map[string]app, error) {
	known := map[string]app{}
	if !r.named() {
		for _, m := range d.containers {
			if p := d.recognize(m); p != nil && m.canBeApp() {
				known[m.Name()] = app{profile: *p}
			}
		}
	}
	for _, t := range r.targets {
		m, err := d.choose(t)
		if err != nil {
			return nil, err
		}
		if known[m.Name()], err = d.describe(m, t); err != nil {
			return nil, err
		}
	}
	return known, nil
}

func (d *podPlan) recognize(m *podContainer) *apps.Profile {
	return ifReloads(d.profiles.Recognize(m.image(), m.CommandLine()))
}

func (d *podPlan) resembles(m *podContainer) *apps.Profile {
	return ifReloads(d.profiles.Resembles(m.image(), m.CommandLine()))
}

// ifReloads leaves out a profile that knows only an app's listeners.
func ifReloads(p *apps.Profile) *apps.Profile {
	if p == nil || p.Reload.By == "" {
		return nil
	}
	return p
}

// choose returns the container that a target names, or the only one that it can mean.
func (d *podPlan) choose(t Target) (*podContainer, error) {
	all := slices.DeleteFunc(slices.Clone(d.containers), func(m *podContainer) bool { return !m.canBeApp() })
	var names []string
	for _, m := range all {
		if m.Name() == t.Container {
			return m, nil
		}
		names = append(names, m.Name())
	}
	if t.Container != "" {
		return nil, refusal{fmt.Sprintf("the pod has no container %q", t.Container), "set container to one of: " + strings.Join(names, ", ")}
	}
	described := t.Signal != nil || orZero(t.HTTP).URL != ""
	for _, fits := range []func(*podContainer) bool{
		func(*podContainer) bool { return true },
		func(m *podContainer) bool {
			p := cmp.Or(d.recognize(m), d.resembles(m))
			return p != nil && (d.profiles.Is(p, t.Profile) || t.Profile == "" && !described)
		},
		func(m *podContainer) bool { return m.Name() == t.Profile },
		(*podContainer).mountsConfig,
	} {
		if fitting := slices.DeleteFunc(slices.Clone(all), func(m *podContainer) bool { return !fits(m) }); len(fitting) == 1 {
			return fitting[0], nil
		}
	}
	return nil, refusal{"it is not clear which container is meant", "in reload.targets, set container to one of: " + strings.Join(names, ", ")}
}

// describe lays the user's description of the app over its profile.
func (d *podPlan) describe(m *podContainer, t Target) (app, error) {
	options := orZero(t.HTTP)
	a := app{Target: t, Request: setup.Request{Named: true, OwnURL: options.URL != ""}}
	switch known := d.recognize(m); {
	case d.profiles.Named(t.Profile) != nil:
		a.profile, a.Foreign = setup.ForImage(d.profiles, t.Profile, m.image())
	case known != nil:
		a.profile = *known
	case t.Signal == nil && options.URL == "":
		return a, refusal{
			fmt.Sprintf("the image of container %s, %s, is not an app that chartmend knows", m.Name(), m.Image()),
			"set profile, describe the app with signal or http.url, or set strategy: restart",
		}
	default:
		a.profile, a.Foreign = apps.Profile{Title: "the app", Programs: m.program(), Layout: &apps.Layout{}}, true
	}
	if t.LinkDir != "" {
		layout := *a.profile.Layout
		layout.LinkDir, a.profile.Layout = path.Clean(t.LinkDir), &layout
	}
	reload := &a.profile.Reload
	switch {
	case t.Signal != nil:
		if reload.By != apps.BySignal {
			a.redirect(apps.BySignal)
		}
		reload.Signal.Name, reload.Signal.Process = cmp.Or(t.Signal.Name, reload.Signal.Name), cmp.Or(t.Signal.Process, reload.Signal.Process)
		if reload.Signal.Process == "" && len(a.profile.Programs) == 0 {
			return a, refusal{fmt.Sprintf("container %s does not show what its process is called", m.Name()), "set signal.process"}
		}
	case options.bySignal():
		if !d.profiles.Is(&a.profile, "prometheus") {
			return a, refusal{"http.method signal works with Prometheus alone", "describe the app with signal instead"}
		}
		a.redirect(apps.ByPost)
	case t.HTTP != nil && reload.By != apps.ByPost:
		if options.URL == "" {
			return a, refusal{a.profile.Title + " does not reload on a POST", "remove http, or set http.url"}
		}
		a.redirect(apps.ByPost)
	case t.HTTP != nil:
		reload.WatchesIf = nil // the user wants the reloader all the same
	}
	return a, nil
}

// redirect makes the app reload by another mechanism, and drops what only its own needs.
func (a *app) redirect(to apps.Mechanism) {
	own := a.profile.Reload
	a.Described = own.By == "" || own.By == apps.ByRestart
	a.profile.Reload = apps.Reload{By: to, Post: own.Post}
}

// program returns the name of the executable that the container's command runs, if it shows one.
func (m *podContainer) program() []string {
	launch := container.Entrypoint{}.Launch(m.command, m.args, m.Env())
	if last, ends := launch.Script.Last(); launch.Hidden != "" && ends { // only its flags are hidden
		launch.Program = cmp.Or(container.SkipLaunchers(last.Words)...)
	}
	if len(m.command) == 0 || launch.Program == "" || isLauncher(launch.Program) {
		return nil
	}
	return []string{path.Base(launch.Program)}
}

// isLauncher reports whether a program most likely runs another one.
func isLauncher(program string) bool {
	name := path.Base(program)
	return strings.HasSuffix(name, ".sh") || strings.Contains(name, "entrypoint") || strings.Contains(name, "$") ||
		container.IsShell(name) || slices.Contains([]string{"env", "gosu", "su-exec"}, name)
}

func (m *podContainer) image() container.Image { return container.ParseImage(m.Image()) }

func (m *podContainer) view() setup.Container {
	return setup.Container{
		Image: m.image(), Command: m.command, Args: m.args, WorkingDir: m.Get("workingDir").Str(),
		PostStart: m.Get("lifecycle", "postStart", "exec", "command").Strings(), Env: m.Env(), Mounts: filesystem(m.mounts),
	}
}

func (m *podContainer) canBeApp() bool { return !m.init && m.Name() != "" }

func (m *podContainer) mountsConfig() bool {
	return slices.ContainsFunc(m.mounts, func(mt mount) bool { return len(mt.Volume.Files) > 0 })
}

// prepare gives the app the arguments and the mounts that it needs to reload.
func (d *podPlan) prepare(m *podContainer, a app) error {
	if !m.mountsConfig() && len(a.Watch) == 0 {
		return errors.New("it mounts no ConfigMap or Secret")
	}
	var err error
	if a.setup, err = setup.New(a.profile, m.view(), a.Request, d.configs); err != nil {
		return err
	}
	watches := a.setup.Reload.By == apps.ByWatch
	switch {
	case watches && a.Sidecar != nil:
		return refusal{"it watches its own files and gets no sidecar", "remove sidecar from the target"}
	case d.rollOnly && (!watches || len(a.setup.Added) > 0):
		return errors.New("it does not watch its own files")
	}
	if err := d.addFlags(m, a.setup); err != nil && !a.OwnURL { // with a URL, the user vouches that it answers
		return err
	}
	m.app = &a
	if d.rollOnly {
		return nil
	}
	// A chart's next version may change what all of this was read from.
	for _, field := range []string{"command", "args", "volumeMounts"} {
		d.guards = append(d.guards, m.Get(field).Require())
	}
	return d.repairSubPaths(m)
}

// addFlags passes the flags that the app lacks.
func (d *podPlan) addFlags(m *podContainer, s *setup.Setup) error {
	start, err := s.Start()
	if err != nil || len(s.Added) == 0 {
		return err
	}
	u := d.undoOf(m)
	u.Flags, u.Variable = s.Added, start.Variable
	if len(m.command)+len(m.args) == 0 && start.Variable == "" {
		u.ImageArgs = s.Layout.DefaultArgs
	}
	m.command, m.args, m.variable = start.Command, start.Args, variable{Name: start.Variable, Value: start.Value}
	d.step("pass %s to %s", strings.Join(s.Added, " "), m.Name())
	return nil
}

// rereads reports whether a reload brings in a change to the file.
func (a *app) rereads(f container.File) bool {
	if len(a.Watch) > 0 {
		return slices.ContainsFunc(a.Watch, func(dir string) bool {
			return container.Within(f.Path, path.Clean(dir)) || f.Key == "" && container.Within(dir, f.Path)
		})
	}
	return a.setup.Rereads(f.Path)
}

func (d *podPlan) step(format string, args ...any) {
	d.steps = append(d.steps, fmt.Sprintf(format, args...))
}

// note records a consequence of the steps.
func (d *podPlan) note(text string) { d.notes = append(d.notes, text) }

// withNotes adds the consequences to a message, so that the remedy holds only the steps.
func (d *podPlan) withNotes(message string) string {
	if len(d.notes) == 0 {
		return message
	}
	return message + " (after the repair, " + strings.Join(d.notes, "; ") + ")"
}

// A refusal is an error that comes with its own remedy.
type refusal struct{ reason, remedy string }

func (o refusal) Error() string { return o.reason }

func remedyFor(err error, otherwise string) string {
	if o := (refusal{}); errors.As(err, &o) {
		return o.remedy
	}
	return otherwise
}
