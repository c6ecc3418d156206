package setup

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/container"
)

// files is what following an app's config has found.
type files struct {
	cache   Cache
	mounted map[string]container.File
	paths   []string // of mounted, sorted

	config   []string        // the files, directories and patterns at which the config starts
	texts    []*text         // the start-up files and the config, in the order in which they are read
	named    map[string]bool // config, and what it names for a reload
	reread   map[string]bool // by the paths of mounted
	served   map[string]bool
	pinned   map[string]bool // must not become symlinks
	atStart  map[string]bool // read by a script before the app runs
	followed map[string]bool
	// unread is a config whose text is not in the input, if there is one.
	unread string
	// relative says that the config names a file by a relative path.
	relative bool
}

func (s *Setup) readFiles(cache Cache) {
	s.files = files{
		cache: cache, mounted: map[string]container.File{}, named: map[string]bool{}, reread: map[string]bool{},
		served: map[string]bool{}, pinned: map[string]bool{}, atStart: map[string]bool{}, followed: map[string]bool{},
	}
	for _, m := range s.container.Mounts {
		for _, f := range m.Files() {
			if earlier, ok := s.mounted[f.Path]; !ok || earlier.Path != m.Path && m.SubPath != "" {
				s.mounted[f.Path] = f
			}
		}
	}
	s.paths = slices.Sorted(maps.Keys(s.mounted))
	for _, file := range s.Config.Startup {
		s.read(s.inConfigDir(file))
	}
	s.findConfig()
	s.pointAtOriginal()
	for _, config := range s.config {
		s.include(config)
	}
	if s.usesImageConfig() {
		for _, pattern := range s.Layout.ImageIncludes {
			s.include(pattern)
		}
		for _, dir := range s.Layout.ImageServes {
			s.serve(dir)
		}
	}
	s.findStartupReads()
}

func (s *Setup) findConfig() {
	given := s.flags.Values(s.Config.Flags...)
	if !s.Config.Repeats && len(given) > 0 {
		given = given[len(given)-1:]
	}
	if s.Config.Positional {
		given = append(given, slices.DeleteFunc(s.container.Env.ExpandAll(s.flags), func(arg string) bool { return !s.isPositionalConfig(arg) })...)
	}
	if v := s.lookup(s.Config.From); len(given) == 0 && v.isSet() {
		given = []string{v.text}
	}
	for _, text := range s.container.Env.ExpandAll(given) {
		names := []string{text}
		if s.Config.Repeats {
			names = strings.Split(text, ",")
		}
		for _, name := range names {
			s.config = append(s.config, resolve(s.workingDir(), name))
		}
	}
	if len(given) == 0 {
		s.config = s.defaultConfig()
	}
}

func (s *Setup) isPositionalConfig(arg string) bool {
	return path.IsAbs(arg) && (s.hasExtension(arg) || len(s.match(path.Clean(arg))) > 0 && s.mounted[arg].Key == "")
}

func (s *Setup) defaultConfig() []string {
	var config []string
	for _, file := range s.Config.Default {
		config = append(config, s.inConfigDir(file))
	}
	return config
}

// workingDir returns where the app's relative arguments start, or "" if that is not known.
func (s *Setup) workingDir() string {
	if slices.ContainsFunc(s.launch.Prelude, func(step container.Step) bool { return step.Runs("cd") }) {
		return ""
	}
	return cmp.Or(s.container.WorkingDir, s.Layout.ConfigDir)
}

func (s *Setup) inConfigDir(file string) string { return resolve(s.configDir(), s.withVariables(file)) }

func (s *Setup) configDir() string { return cmp.Or(s.lookup(s.Config.Dir).text, s.Layout.ConfigDir) }

// withVariables fills in the variables in one of the profile's paths.
func (s *Setup) withVariables(text string) string {
	for range len(s.Layout.Env) + 1 { // a default may be another variable
		before, rest, found := strings.Cut(text, "$(")
		name, after, closed := strings.Cut(rest, ")")
		if !found || !closed {
			break
		}
		text = before + cmp.Or(s.variable(name).text, s.Layout.Env[name], unknown) + after
	}
	return text
}

// resolve returns a clean absolute path, or "" if the name's place is not known.
func resolve(dir, name string) string {
	if !path.IsAbs(name) && name != "" {
		name = path.Join(dir, name)
	}
	if !path.IsAbs(name) || strings.Contains(name, "$") {
		return ""
	}
	return path.Clean(name)
}

// pointAtOriginal has the app read what its entrypoint would copy, unless it has config of its own.
func (s *Setup) pointAtOriginal() {
	ownFlag := len(s.flags.Values(s.Config.Flags...)) > len(container.Flags(s.Layout.EntrypointArgs).Values(s.Config.Flags...))
	if s.launch.Program != "" || s.launch.Hidden != "" || ownFlag || slices.ContainsFunc(s.config, s.mountsAt) {
		return
	}
	for _, from := range s.Layout.CopiesFrom {
		if from = resolve("", s.withVariables(from)); s.mountsAt(from) && !strings.ContainsAny(from, " \t") {
			s.config, s.Added = []string{from}, []string{s.Config.Flags[0], from}
			return
		}
	}
}

// usesImageConfig reports whether the app starts from the config that its image holds.
func (s *Setup) usesImageConfig() bool {
	if len(s.config) == 0 || !slices.Equal(s.config, s.defaultConfig()) {
		return false
	}
	m, isMounted := s.container.Mounts.Holding(s.config[0])
	return !isMounted || s.Layout.RestoresConfig && m.Volume.Spec.Has("emptyDir")
}

// include marks config as read again, and follows what it names.
func (s *Setup) include(pattern string) {
	if s.followed[pattern] {
		return
	}
	s.followed[pattern] = true
	for _, file := range s.reads(pattern, s.hasExtension) {
		if file != pattern && s.followed[file] {
			continue
		}
		s.followed[file] = true
		s.follow(s.read(file), file)
	}
}

func (s *Setup) follow(t *text, file string) {
	base := map[string]string{"main": path.Dir(s.ConfigFile()), "file": path.Dir(file), "configDir": s.configDir()}[s.Config.RelativeTo]
	for _, arg := range t.includes {
		s.include(resolve(base, arg))
	}
	for _, arg := range t.rereads {
		if name := resolve(base, arg); !s.named[name] {
			s.reads(name, func(string) bool { return true })
		}
	}
	// Whichever is the shorter list is walked, since many pods may share a long config.
	if len(t.serves) <= len(s.paths) {
		for dir := range t.serves {
			s.serve(dir)
		}
	} else {
		for _, file := range s.paths {
			for dir := file; dir != "/"; dir = path.Dir(dir) {
				s.served[file] = s.served[file] || t.serves[dir]
			}
		}
	}
	maps.Copy(s.pinned, t.pinned)
	s.relative = s.relative || t.relative
}

// reads marks the mounted files that a path names as read again, and returns them.
// Of a directory, and of a pattern that ends in *, it takes those that are accepted.
func (s *Setup) reads(pattern string, accept func(string) bool) []string {
	if pattern == "" {
		return nil
	}
	s.named[pattern] = true
	matches := slices.DeleteFunc(s.match(pattern), func(file string) bool {
		return file != pattern && (!isGlob(pattern) || strings.HasSuffix(pattern, "*")) && !accept(file)
	})
	for _, dir := range []string{fixedPart(pattern), path.Dir(pattern)} {
		if f, ok := s.mounted[dir]; ok && f.Key == "" { // a source whose keys are not known
			matches = append(matches, dir)
			break
		}
	}
	for _, file := range matches {
		s.reread[file] = true
	}
	return matches
}

func (s *Setup) hasExtension(file string) bool {
	return len(s.Config.Extensions) == 0 || slices.Contains(s.Config.Extensions, path.Ext(file))
}

func (s *Setup) serve(dir string) {
	if dir == "" || dir == "/" || s.followed["serves "+dir] {
		return
	}
	s.followed["serves "+dir] = true
	for _, file := range s.within(dir) {
		s.served[file] = true
	}
}

// findStartupReads marks the files that the container's own scripts run or mention.
func (s *Setup) findStartupReads() {
	texts := slices.Clone(s.container.PostStart)
	for _, step := range s.launch.Prelude {
		if !slices.ContainsFunc(s.Programs, func(program string) bool { return step.Runs(program) }) { // a check reads no copy
			texts = append(texts, step.Text, strings.Join(s.container.Env.ExpandAll(step.Words), " "))
		}
	}
	if words := container.SkipLaunchers(slices.Concat(s.container.Command, s.container.Args)); s.launch.Hidden != "" && len(words) > 0 {
		s.atStart[words[0]] = true
		if container.IsShell(words[0]) && len(words) > 1 {
			s.atStart[words[1]] = true
		}
	}
	for from := range s.Layout.Renders {
		texts = append(texts, s.withVariables(from))
	}
	for ; len(texts) > 0; texts = texts[1:] {
		for _, name := range pathsIn(texts[0]) {
			for _, file := range slices.Concat(s.match(name), s.within(name)) {
				if script, _ := s.mounted[file].Text(); !s.atStart[file] && (strings.HasPrefix(script, "#!") || strings.HasSuffix(file, "sh")) {
					texts = append(texts, script)
				}
				s.atStart[file] = true
			}
		}
	}
}

// ConfigFile returns the app's main config, or "".
func (s *Setup) ConfigFile() string {
	if len(s.config) == 0 {
		return ""
	}
	return s.config[0]
}

// Rereads reports whether a reload brings in a change to the mounted file.
func (s *Setup) Rereads(file string) bool { return (s.Described || s.reread[file]) && !s.atStart[file] }

// Serves reports whether the app sees a change to the mounted file without a reload.
func (s *Setup) Serves(file string) bool {
	return s.served[file] && !s.reread[file] && !s.atStart[file]
}

// RefusesSymlink reports whether the app could not open the file through a link,
// which is what a directory mount holds.
func (s *Setup) RefusesSymlink(file string) bool {
	return s.pinned[path.Base(file)] || len(s.Config.NoSymlinks) > 0 && s.unread != "" && !slices.Contains(s.config, file)
}
