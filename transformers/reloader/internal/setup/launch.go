package setup

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
)

// A launch is how a container starts its app.
type launch struct {
	program string // "" if the image chooses it
	flags   container.Flags
	// hidden is the program that hides the app's arguments, if one does.
	hidden string
	// byEntrypoint says that the image's entrypoint prepares the app.
	byEntrypoint bool
	// If a shell runs a script, wrapper is its last step and prelude the steps before it.
	shell   string
	wrapper *container.Step
	prelude []container.Step
}

func (s *Setup) readLaunch() {
	c := s.container
	words := slices.Concat(c.Command, c.Args)
	if len(words) == 0 {
		words = s.Layout.DefaultArgs
	}
	s.byEntrypoint = len(c.Command) == 0
	if len(c.Command) > 0 || s.Layout.RunsArgs {
		words = s.skipWrapper(words)
		if len(words) > 0 && !strings.HasPrefix(words[0], "-") {
			s.program, words = words[0], words[1:]
		}
	}
	if s.program != "" && !slices.Contains(s.Programs, path.Base(s.program)) {
		s.hidden, s.program = cmp.Or(s.shell, s.program), ""
	}
	if s.hidden != "" {
		return
	}
	if s.byEntrypoint && (s.program == "" || s.program == s.Programs[0] && s.Layout.ArgsEnv == "") {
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

// skipWrapper returns the words from the app's program on.
func (s *Setup) skipWrapper(words []string) []string {
	if script, ok := container.ScriptOf(s.skipLaunchers(words)); ok {
		s.shell = s.skipLaunchers(words)[0]
		last, ends := script.Last()
		if !ends || len(last.Words) == 0 || !container.Flags(s.expandAll(last.Words)).Complete() {
			s.hidden = s.shell
			return nil
		}
		s.wrapper, s.prelude, s.byEntrypoint = &last, script.Steps[:len(script.Steps)-1], false
		words = last.Words
	}
	return s.skipLaunchers(words)
}

func (s *Setup) skipLaunchers(words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		isOwn := slices.Contains(s.Layout.StartScripts, words[0])
		if !isOwn && len(container.SkipLaunchers(words[:1])) > 0 {
			break
		}
		s.byEntrypoint = s.byEntrypoint || isOwn || strings.Contains(words[0], "docker-entrypoint")
	}
	return words
}

func (s *Setup) expandAll(words []string) []string {
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = s.container.Env.Expand(word)
	}
	return expanded
}

func (s *Setup) takesArgsFromEnv() bool { return s.Layout.ArgsEnv != "" && s.program == "" }

func (s *Setup) errHidden() error {
	return fmt.Errorf("the container starts through %q, which hides how it runs %s", s.hidden, s.Title)
}

// ProcessName returns the name of the process that takes the signal.
func (s *Setup) ProcessName() string {
	if s.Reload.Signal.Process != "" {
		return s.Reload.Signal.Process
	}
	return path.Base(cmp.Or(s.program, s.Programs[0]))
}

// CheckCommand returns the command that validates the config, or nil. Its words
// come from the container's own, so the kubelet is to expand them as it does those.
func (s *Setup) CheckCommand() []string {
	if len(s.Reload.Signal.Check) == 0 || s.hidden != "" {
		return nil
	}
	var command []string
	for _, word := range s.Reload.Signal.Check {
		switch word {
		case apps.ProgramWord:
			word = cmp.Or(s.program, s.Programs[0])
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
	shellOnly := func(word string) bool { return word == "" || s.wrapper != nil && strings.Contains(word, "${") }
	if slices.ContainsFunc(command, shellOnly) {
		return nil
	}
	return command
}
