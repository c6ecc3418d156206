package container

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// An Entrypoint is what an image does with a container's command and args.
type Entrypoint struct {
	Programs     []string // the names of the app's executable; none means any
	StartScripts []string // the image's scripts that only start the app, or run their arguments
	DefaultArgs  []string // its CMD
	RunsArgs     bool     // it runs the arguments as a command, unless they start with a dash
}

// A Launch is how a container starts its app.
type Launch struct {
	// Program is empty if the image chooses it.
	Program string
	// Args are the app's arguments, as written.
	Args []string
	// Hidden is the program that hides the app's arguments, if one does.
	Hidden string
	// ByEntrypoint says that the image's entrypoint prepares the app.
	ByEntrypoint bool
	// Script is what a shell runs, if one does. Wrapper is the step that starts the app, and Prelude those before it.
	Script  Script
	Wrapper *Step
	Prelude []Step
}

// Launch sees through launchers, and through a shell whose script ends in the app's command.
func (e Entrypoint) Launch(command, args []string, env Env) Launch {
	l := Launch{ByEntrypoint: len(command) == 0}
	words := slices.Concat(command, args)
	if len(words) == 0 {
		words = e.DefaultArgs
	}
	if _, wrapped := ScriptOf(words); len(command) == 0 && !e.RunsArgs && !wrapped {
		l.Args = words
		return l
	}
	words, shell := l.skipLaunchers(words, e), ""
	if script, ok := ScriptOf(words); ok {
		shell, l.Script = words[0], script
		last, ends := script.Last()
		if !ends || !Flags(env.ExpandAll(last.Words)).Complete() {
			l.Hidden = shell
			return l
		}
		l.Wrapper, l.Prelude, l.ByEntrypoint = &last, script.Steps[:len(script.Steps)-1], false
		words = l.skipLaunchers(last.Words, e)
	}
	if len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		if len(e.Programs) > 0 && !slices.Contains(e.Programs, path.Base(words[0])) {
			l.Hidden = cmp.Or(shell, words[0])
			return l
		}
		l.Program, words = words[0], words[1:]
	}
	l.Args = words
	return l
}

func (l *Launch) skipLaunchers(words []string, e Entrypoint) []string {
	for ; len(words) > 0; words = words[1:] {
		isOwn := slices.Contains(e.StartScripts, words[0])
		if !isOwn && len(SkipLaunchers(words[:1])) > 0 {
			break
		}
		l.ByEntrypoint = l.ByEntrypoint || isOwn || strings.Contains(words[0], "docker-entrypoint")
	}
	return words
}
