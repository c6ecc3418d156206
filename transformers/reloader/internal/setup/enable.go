package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
)

// enable adds the flags that turn reloading on, unless the app has its switch.
func (s *Setup) enable() error {
	switch {
	case len(s.Reload.Enable) == 0:
		return s.checkVersion()
	case s.launch.Hidden != "" && s.Reload.By == apps.BySignal:
		return nil
	case s.launch.Hidden != "":
		return s.errHidden()
	}
	switch v := s.argument(s.Reload.Enable[0]); {
	case container.HasVariable(v.text):
		return fmt.Errorf("%s decides that, with a value that the input does not show", v.where)
	case v.isSet() && v.isOff():
		return fmt.Errorf("%s turns that off", v.where)
	case v.isSet():
		return nil
	}
	if !container.Flags(s.container.Env.ExpandAll(s.flags)).Complete() && !s.Named {
		return fmt.Errorf("one of its arguments comes from a variable, which may already hold %s", s.Reload.Enable[0].Arg)
	}
	if err := s.checkVersion(); err != nil {
		return err
	}
	for _, a := range s.Reload.Enable {
		since, _ := apps.ParseVersion(a.Since) // the profile has been validated
		if older, known := s.container.Image.OlderThan(since); (a.Since == "" || known && !older) && !s.argument(a).isSet() {
			s.Added = append(s.Added, a.Arg)
		}
	}
	return nil
}

func (s *Setup) argument(a apps.Argument) value {
	name, _, takesValue := strings.Cut(a.Arg, "=")
	setting := a.SetBy
	setting.Flags = append([]string{name}, setting.Flags...)
	if takesValue {
		return s.lookup(setting)
	}
	return s.lookupSwitch(setting)
}

// A Start is a container's command line, and a variable that it is to have.
type Start struct {
	Command, Args   []string
	Variable, Value string
}

// Start returns how to start the container so that the app gets the Added flags.
func (s *Setup) Start() (Start, error) {
	start := Start{Command: slices.Clone(s.container.Command), Args: slices.Clone(s.container.Args)}
	added := strings.Join(s.Added, " ")
	switch {
	case len(s.Added) == 0:
	case slices.Contains(s.flags, "--"):
		return start, fmt.Errorf("%s would come after its argument --, where no flag is read", added)
	case s.takesArgsFromEnv():
		name := s.Layout.ArgsEnv
		v := s.container.Env.Lookup(name)
		if !v.Known || v.From.Exists() && v.From.Object() != nil && v.From.Object().Kind == "ConfigMap" {
			return start, fmt.Errorf("%s must go into %s, which may come from another object", added, name)
		}
		start.Variable, start.Value = name, strings.TrimSpace(v.Value+" "+added)
	case s.launch.Wrapper != nil && !s.launch.Wrapper.TakesArgs:
		return start, s.appendToScript(start)
	case len(start.Command)+len(start.Args) > 0:
		start.Args = append(start.Args, s.Added...)
	case s.Layout.DefaultArgs == nil:
		return start, fmt.Errorf("adding %s would replace the image's own arguments, which are not known", added)
	default:
		start.Args = slices.Concat(s.Layout.DefaultArgs, s.Added)
	}
	return start, nil
}

// appendToScript adds the flags to a script whose text ends with the app's command.
func (s *Setup) appendToScript(start Start) error {
	added := strings.Join(s.Added, " ")
	for _, words := range [][]string{start.Command, start.Args} {
		for i, script := range words {
			text := strings.TrimRight(script, " \t\n")
			if strings.HasSuffix(text, s.launch.Wrapper.Text) && !strings.ContainsAny(added, "\"'`$\\;&|<>(){}*?#~") && endsIn(text+" "+added, s.Added) {
				words[i] = text + " " + added + script[len(text):]
				return nil
			}
		}
	}
	return fmt.Errorf("%s cannot be added to the end of its shell script", added)
}

// endsIn makes sure that the flags are not, say, in a comment.
func endsIn(text string, flags []string) bool {
	script, _ := container.ParseScript(text)
	last, _ := script.Last()
	return len(last.Words) > len(flags) && slices.Equal(last.Words[len(last.Words)-len(flags):], flags)
}
