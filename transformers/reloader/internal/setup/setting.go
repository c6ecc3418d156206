package setup

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
)

// unknown stands for a value that the input does not show.
const unknown = "${...}"

// A value is what a setting is set to. Its text may come from a Secret.
type value struct {
	text  string
	where string // as a phrase, or "" if it is not set
}

func (v value) isSet() bool { return v.where != "" }

func (v value) isOff() bool {
	return slices.Contains([]string{"false", "off", "no", "0", "0s", ""}, strings.ToLower(v.text))
}

// lookup reads a setting whose flag takes a value.
func (s *Setup) lookup(setting apps.Setting) value {
	if s.flags.Has(setting.Flags...) {
		return value{s.container.Env.Expand(s.flags.Value(setting.Flags...)), "its argument " + setting.Flags[0]}
	}
	for _, name := range setting.Env {
		if v := s.variable(name); v.isSet() {
			return v
		}
	}
	if setting.Directive == "" {
		return value{}
	}
	if v := s.looseVariable(setting.Directive); v.isSet() {
		return v
	}
	for _, t := range slices.Backward(s.texts) {
		if d := t.setting(setting.Directive); d != nil {
			v := value{strings.Join(d.Args, " "), "its config"}
			if len(d.Args) == 0 {
				v.text = "true"
			}
			return v
		}
	}
	return value{}
}

// lookupSwitch reads a setting whose flag stands alone, or is negated as --no-NAME.
func (s *Setup) lookupSwitch(setting apps.Setting) value {
	for _, arg := range slices.Backward(s.flags) {
		name, _, _ := strings.Cut(arg, "=")
		if rest, negated := strings.CutPrefix(name, "--no-"); negated && container.IsFlag("--"+rest, setting.Flags...) {
			return value{"false", "its argument " + name}
		}
		if container.IsFlag(arg, setting.Flags...) {
			return value{s.container.Env.Expand(container.Flags{arg}.Switch(name)), "its argument " + name}
		}
	}
	return s.lookup(setting)
}

// variable counts an empty variable as a missing one, as entrypoints do.
func (s *Setup) variable(name string) value {
	switch v := s.container.Env.Lookup(name); {
	case v.Set && !v.Known:
		return value{unknown, "its variable " + name}
	case v.Value != "":
		return value{v.Value, "its variable " + name}
	}
	return value{}
}

func (s *Setup) looseVariable(directive string) value {
	if !s.Layout.LooseEnv || !s.launch.ByEntrypoint {
		return value{}
	}
	bare := strings.NewReplacer(".", "", "_", "", "/", "").Replace
	names, _ := s.container.Env.Names()
	for _, name := range slices.Backward(names) {
		if strings.EqualFold(bare(name), bare(directive)) {
			return s.variable(name)
		}
	}
	return value{}
}

func (s *Setup) holds(c apps.Condition) bool {
	if c.Mounted != "" && s.mountsAt(c.Mounted) {
		return true
	}
	if len(c.Is) == 0 {
		v := s.lookupSwitch(c.Setting)
		return v.isSet() && !v.isOff()
	}
	// A flag that lists features may be given several times.
	texts := append(s.container.Env.ExpandAll(s.flags.Values(c.Flags...)), s.lookup(c.Setting).text)
	return slices.ContainsFunc(strings.Split(strings.Join(texts, ","), ","), func(text string) bool {
		return slices.ContainsFunc(c.Is, func(want string) bool { return strings.EqualFold(text, want) })
	})
}
