package app

import (
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A process is an app as one container starts it. It notes the objects that it reads.
type process struct {
	container.Container
	profile *apps.Profile
	flags   container.Flags
	script  container.Script // that starts it, if any
	mounts  container.Mounts
	sources []*manifest.Object
	files   int // read so far
}

// maxFiles ends includes that form a circle.
const maxFiles = 64

// start fails if the container runs another program, or hides the app's flags.
func start(c container.Container, profile *apps.Profile) (*process, bool) {
	launch := profile.Entrypoint().Launch(c.Get("command").Strings(), c.Get("args").Strings(), c.Env())
	p := &process{Container: c, profile: profile, mounts: c.Mounts(), script: launch.Script}
	if profile.Listeners.Reader == apps.PulsarReader {
		return p, len(p.script.Steps) > 0 // its reader follows the whole script
	}
	p.flags = launch.Args
	return p, launch.Hidden == "" && p.flags.Complete() && (profile.Subcommand == "" || len(p.flags) > 0 && p.flags[0] == profile.Subcommand)
}

// lookup resolves a variable as the app sees it, after the script.
func (p *process) lookup(name string) container.Variable {
	if slices.Contains(p.script.Sets, name) || slices.ContainsFunc(p.script.Steps, func(s container.Step) bool {
		_, sources := s.Sources()
		return sources || s.Runs("eval") || s.Runs("unset")
	}) {
		return container.Variable{}
	}
	return p.variable(name)
}

// variable resolves one of the container's variables.
func (p *process) variable(name string) container.Variable {
	v := p.Env().Lookup(name)
	for _, source := range p.Env().Sources() { // an overlay could set it in any of them
		p.note(source.Object)
	}
	p.note(v.From.Object())
	return v
}

func (p *process) note(o *manifest.Object) {
	if o != nil && !slices.Contains(p.sources, o) {
		p.sources = append(p.sources, o)
	}
}

// configFile returns the path of the app's main config, or "". The default is
// taken to come from the image's CMD, which any command or args replace.
func (p *process) configFile() string {
	config := p.profile.Config
	if file := p.flags.Value(config.Flags...); file != "" {
		return path.Clean(p.Env().Expand(file))
	}
	if len(config.Default) == 1 && (len(config.Flags) == 0 || len(p.CommandLine()) == 0) {
		return p.Env().Expand(config.Default[0])
	}
	return ""
}

// readConfig returns a file from a ConfigMap. Nothing is read from a Secret, since
// a port that is found there would be quoted in a finding.
func (p *process) readConfig(name string) (string, bool) {
	f, ok := p.mounts.File(name)
	if p.files++; !ok || f.Source.IsSecret() || p.files > maxFiles {
		return "", false
	}
	p.note(f.Source.Object)
	return f.Text()
}

// describe names a file that has been read.
func (p *process) describe(name string) string {
	f, _ := p.mounts.File(name)
	return f.Key + " in " + f.Source.String()
}

// directive looks a setting up in the main config, in the profile's syntax. It is
// not known if the config includes other files, or gives it several values.
func (p *process) directive(pattern string) setting {
	file := p.configFile()
	text, ok := p.readConfig(file)
	if !ok || p.profile.Config.Syntax == "" {
		return setting{}
	}
	s := setting{known: true, key: pattern, source: p.describe(file)}
	for _, d := range p.profile.Config.Syntax.Parse(text) {
		matches := d.Is(pattern)
		if d.IsAny(p.profile.Config.Includes) || matches && (s.value != "" || len(d.Args) != 1) {
			return setting{}
		}
		if matches {
			s.set, s.value = true, d.Args[0]
		}
	}
	return s
}

// fromEnv describes the variable of that name.
func (p *process) fromEnv(name string, v container.Variable) setting {
	s := setting{known: v.Known, set: v.Set, key: name, value: strings.TrimSpace(v.Value), source: "the container"}
	configMaps := slices.DeleteFunc(p.Env().Sources(), func(s *container.Source) bool { return s.IsSecret() || s.Object == nil })
	if !v.Set && len(configMaps) == 1 {
		s.source = configMaps[0].Object.String()
	} else if o := v.From.Object(); o != nil && kube.KindOf(o) == kube.ConfigMapKind {
		s.source = o.String()
	}
	return s
}

// isAtLeast reports whether the image is known to be of that version or later. "" is any version.
func (p *process) isAtLeast(version string) bool {
	v, _ := apps.ParseVersion(version) // the profile was validated
	older, known := container.ImageOf(p.Container.Container).OlderThan(v)
	return version == "" || known && !older
}

// certificatesAgree reports whether the mounts confirm that TLS is on, or off.
func (p *process) certificatesAgree(files []string, tls bool) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		if !tls { // older images keep a directory of that name elsewhere
			return slices.ContainsFunc(p.mounts, func(m container.Mount) bool { return strings.Contains(m.Path, path.Dir(file)) })
		}
		m, ok := p.mounts.Holding(file)
		return !ok || !slices.ContainsFunc(m.Files(), func(f container.File) bool {
			return !f.Optional && (f.Path == file || f.Key == "" && f.Path == path.Dir(file))
		})
	})
}
