package setup

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
)

// readFlags works out the flags that the app gets, from its command line, its entrypoint and its environment.
func (s *Setup) readFlags() {
	c := s.container
	if s.launch = s.Entrypoint().Launch(c.Command, c.Args, c.Env); s.launch.Hidden != "" {
		return
	}
	words := s.launch.Args
	if s.launch.ByEntrypoint && (s.launch.Program == "" || s.launch.Program == s.Programs[0] && s.Layout.ArgsEnv == "") {
		s.flags = slices.Clone(s.Layout.EntrypointArgs)
	}
	for i, word := range words {
		if i > 0 && words[i-1] == s.Config.OptionFlag && s.Config.OptionFlag != "" {
			word = "--" + word
		}
		if flag := c.Env.Expand(word); strings.HasPrefix(word, "$(") && strings.HasPrefix(flag, "-") {
			word = flag
		}
		s.flags = append(s.flags, word)
	}
	if s.takesArgsFromEnv() {
		s.flags = append(s.flags, strings.Fields(c.Env.Lookup(s.Layout.ArgsEnv).Value)...)
	}
}

func (s *Setup) takesArgsFromEnv() bool { return s.Layout.ArgsEnv != "" && s.launch.Program == "" }

func (s *Setup) errHidden() error {
	return fmt.Errorf("the container starts through %q, which hides how it runs %s", s.launch.Hidden, s.Title)
}

// ProcessName returns the name of the process that takes the signal.
func (s *Setup) ProcessName() string {
	if s.Reload.Signal.Process != "" {
		return s.Reload.Signal.Process
	}
	return path.Base(cmp.Or(s.launch.Program, s.Programs[0]))
}

// CheckCommand returns the command that validates the config, or nil. Its words
// come from the container's own, so the kubelet is to expand them as it does those.
func (s *Setup) CheckCommand() []string {
	if len(s.Reload.Signal.Check) == 0 || s.launch.Hidden != "" {
		return nil
	}
	var command []string
	for _, word := range s.Reload.Signal.Check {
		switch word {
		case apps.ProgramWord:
			word = cmp.Or(s.launch.Program, s.Programs[0])
		case apps.ConfigWord:
			word = s.ConfigFile()
		}
		command = append(command, word)
	}
	for _, flag := range s.Reload.Signal.CheckFlags {
		for _, value := range s.flags.Values(flag) {
			command = append(command, flag, value)
		}
	}
	shellOnly := func(word string) bool { return word == "" || s.launch.Wrapper != nil && strings.Contains(word, "${") }
	if slices.ContainsFunc(command, shellOnly) {
		return nil
	}
	return command
}
