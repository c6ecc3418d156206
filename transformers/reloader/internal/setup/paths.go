package setup

import (
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/container"
)

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// fixedPart returns a pattern up to the last slash before its first wildcard.
func fixedPart(pattern string) string {
	if i := strings.IndexAny(pattern, "*?["); i >= 0 {
		return path.Dir(pattern[:i+1])
	}
	return pattern
}

// within returns the mounted files at or below a path.
func (s *Setup) within(dir string) []string {
	var found []string
	if _, ok := s.mounted[dir]; ok {
		found = append(found, dir)
	}
	first, _ := slices.BinarySearch(s.paths, dir+"/")
	end, _ := slices.BinarySearch(s.paths, dir+"0") // the character after the slash
	return append(found, s.paths[first:end]...)
}

// match returns the mounted files that a pattern matches, or that are a path or lie directly in it.
func (s *Setup) match(pattern string) []string {
	return slices.DeleteFunc(s.within(strings.TrimSuffix(fixedPart(pattern), "/")), func(file string) bool {
		return !matches(pattern, file) && path.Dir(file) != pattern
	})
}

// mountsAt reports whether a ConfigMap or Secret puts a file at or below the path.
func (s *Setup) mountsAt(name string) bool {
	f, ok := s.mounted[path.Dir(name)]
	return name != "" && (len(s.within(name)) > 0 || ok && f.Key == "" && f.Source.Object == nil)
}

func matches(pattern, file string) bool {
	ok, _ := path.Match(pattern, file)
	return ok
}

// pathsIn returns all that looks like an absolute path or pattern in a text of any syntax, but for comment lines.
func pathsIn(text string) []string {
	var paths []string
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`;,:=()<>{}|&$", r) }) {
			word = strings.TrimLeft(word, "[")
			if !strings.Contains(word, "[") {
				word = strings.TrimRight(word, "]")
			}
			if path.IsAbs(word) && path.Clean(word) != "/" {
				paths = append(paths, path.Clean(word))
			}
		}
	}
	return paths
}

// mentions returns every path that the container's arguments, variables and mounted files hold.
func (s *Setup) mentions() []string {
	c := s.container
	texts := slices.Concat(s.container.Env.ExpandAll(slices.Concat(c.Command, c.Args, s.flags)), c.PostStart, []string{c.WorkingDir})
	names, _ := c.Env.Names()
	for _, name := range names {
		texts = append(texts, c.Env.Lookup(name).From.Str())
	}
	for _, f := range s.mounted {
		text, _ := f.Text()
		texts = append(texts, text)
	}
	var paths []string
	for _, text := range texts {
		paths = append(paths, pathsIn(text)...)
	}
	return paths
}

// CanReplace reports whether the app still works with a volume at dir that holds
// just these files. Such a directory hides the image's files, is read-only, and
// has the kubelet's own entries. vouched says that the user asked for it.
func (s *Setup) CanReplace(dir string, files []string, vouched bool) bool {
	// No image that we know uses the last three, which is why charts do.
	known := withinAny(dir, s.Layout.ReplaceDirs) || !s.Foreign && !s.Described && withinAny(dir, []string{"/config", "/conf", "/etc/config"})
	if !vouched && (!known || s.unread != "" || s.launch.Hidden != "") {
		return false
	}
	for from, to := range s.Layout.Renders {
		if container.Within(dir, to) && s.mountsAt(resolve("", s.withVariables(from))) {
			return false
		}
	}
	needed := s.mentions()
	for name := range s.named {
		needed = append(needed, name)
	}
	if !vouched {
		needed = append(needed, s.needs()...)
	}
	return !slices.ContainsFunc(needed, func(need string) bool {
		switch {
		case isGlob(need):
			return matchesKubeletEntry(need, dir, files)
		case need == dir: // harmless only as a directory of config, from which the app picks
			return !vouched && (!s.followed[dir] || len(s.Config.Extensions) == 0)
		}
		return container.Within(need, dir) && !slices.Contains(files, need)
	})
}

// needs returns the image's files that the app cannot do without.
func (s *Setup) needs() []string {
	if s.Layout.NeedsUnless == "" {
		return s.Layout.Needs
	}
	for file := range s.reread {
		text, _ := s.mounted[file].Text()
		for line := range strings.Lines(text) {
			if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, s.Layout.NeedsUnless) {
				return nil
			}
		}
	}
	return s.Layout.Needs
}

// LinkDirs returns the directories that hold files of the image which the app needs.
func (s *Setup) LinkDirs() []string {
	var dirs []string
	if s.Layout.LinkDir != "" {
		dirs = append(dirs, s.Layout.LinkDir)
	}
	for _, file := range s.needs() {
		if !withinAny(file, dirs) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs
}

// matchesKubeletEntry reports whether a pattern would find ..data or the dated directory beside it.
func matchesKubeletEntry(pattern, dir string, files []string) bool {
	if strings.Contains(pattern, "**") && container.Within(dir, fixedPart(pattern)) {
		return true
	}
	return slices.ContainsFunc([]string{dir + "/..data", dir + "/..2006_01_02_15_04_05.0000000000"}, func(entry string) bool {
		return matches(pattern, entry) || slices.ContainsFunc(files, func(file string) bool { return matches(pattern, path.Join(entry, path.Base(file))) })
	})
}

// CanMove reports whether the file is the app's only config, and nothing but a flag refers to its place.
func (s *Setup) CanMove(file string) bool {
	if !s.Config.Movable || s.relative || s.unread != "" || s.launch.Wrapper != nil || !slices.Equal(s.config, []string{file}) {
		return false
	}
	return !slices.ContainsFunc(s.paths, func(other string) bool {
		text, _ := s.mounted[other].Text()
		return strings.Contains(text, file)
	})
}

// CheckNeeds returns a test of whether a command that checks the config may open something in a mount.
func (s *Setup) CheckNeeds(check []string) func(container.Mount) bool {
	paths := pathsIn(strings.Join(s.container.Env.ExpandAll(check), "\n"))
	for name := range s.named {
		paths = append(paths, fixedPart(name))
	}
	blind := s.Described || s.launch.Hidden != "" || s.unread != ""
	return func(m container.Mount) bool {
		return blind && (len(m.Volume.Files) > 0 || m.Volume.Spec.Has("emptyDir")) ||
			len(m.Volume.Files) == 0 && withinAny(m.Path, s.Layout.CheckDirs) ||
			slices.ContainsFunc(paths, func(name string) bool { return container.Within(name, m.Path) }) ||
			slices.ContainsFunc(s.texts, func(t *text) bool { return t.opensIn(m.Path, s.Config) }) ||
			slices.ContainsFunc(m.Files(), func(f container.File) bool { return s.reread[f.Path] })
	}
}

func withinAny(file string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return container.Within(file, dir) })
}
