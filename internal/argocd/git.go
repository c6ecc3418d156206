package argocd

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// A pattern is an entry of a git generator's directories or files.
type pattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// selection reports whether some pattern matches a name, and none excludes it.
func selection(patterns []pattern, compile func(pattern string) func(name string) bool) func(string) bool {
	matchers := make([]func(string) bool, len(patterns))
	for i, p := range patterns {
		matchers[i] = compile(p.Path)
	}
	return func(name string) (selected bool) {
		for i, matches := range matchers {
			if !matches(name) {
				continue
			} else if patterns[i].Exclude {
				return false
			}
			selected = true
		}
		return selected
	}
}

func folderMatcher(pattern string) func(string) bool {
	return func(dir string) bool {
		matches, _ := path.Match(pattern, dir) // one that is not valid matches nothing
		return matches && !strings.Contains("/"+dir, "/.")
	}
}

// pathspecMatcher matches as git ls-files does: * crosses slashes, and a folder stands for its files.
func pathspecMatcher(pattern string) func(string) bool {
	pattern = path.Clean(pattern)
	matches := matcher(strings.NewReplacer("**", "*", "{", `\{`, "}", `\}`).Replace(pattern))
	return func(name string) bool { return matches(name) || strings.HasPrefix(name, pattern+"/") }
}

func (s *Set) git(g generator) (rows []tree, err error) {
	if strings.Contains(g.RepoURL+g.Revision, "${") {
		return nil, unknown(g.at, "its git generator holds a variable whose value is not in the repository")
	}
	selects, wanted := selection(g.Files, pathspecMatcher), selection(g.Directories, folderMatcher)
	foldersOf := func(name string) (dirs []string) {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if wanted(dir) {
				dirs = append(dirs, dir)
			}
		}
		return dirs
	}
	wants := Selection{Covers: selects, Takes: selects}
	if len(g.Directories) > 0 {
		wants.Covers = func(name string) bool { return foldersOf(name) != nil }
		wants.Takes = func(name string) bool { return wanted(path.Dir(name)) }
	}
	files, err := s.inputs.Open(g.RepoURL, g.Revision, wants)
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, name := range files.Names() {
		if len(g.Directories) > 0 {
			dirs = append(dirs, foldersOf(name)...)
		} else if selects(name) {
			more, err := s.rowsIn(g, files, name)
			if err != nil {
				return nil, err
			}
			rows = append(rows, more...)
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		rows = append(rows, s.pathParams(g, dir, ""))
	}
	return s.withValues(g, rows)
}

// rowsIn returns one row for a file that holds a map, and one for each item of a list.
func (s *Set) rowsIn(g generator, files Files, name string) ([]tree, error) {
	rows := make([]tree, 1)
	text, err := files.Read(name)
	if err == nil && yaml.Unmarshal(text, &rows[0]) != nil {
		rows = nil
		err = yaml.Unmarshal(text, &rows)
	}
	if err != nil {
		return nil, refused(g.at+"/files", "its git generator selects %s, which holds neither a map nor a list of maps", name).next("correct that file, or exclude it")
	}
	for i, row := range rows {
		rows[i] = merged(s.inSyntax(row), nil)
		maps.Copy(rows[i], s.pathParams(g, path.Dir(name), path.Base(name)))
	}
	return rows, nil
}

func (s *Set) pathParams(g generator, dir, file string) tree {
	params, segments := tree{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}, strings.Split(dir, "/")
	if file != "" {
		params["filename"], params["filenameNormalized"] = file, normalize(file)
	}
	all := tree{"path": params}
	if s.Go {
		params["path"], params["segments"] = dir, segments
	} else {
		all = s.inSyntax(all)
		all["path"] = dir
		for i, segment := range segments {
			all[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	if g.PathParamPrefix != "" {
		return s.inSyntax(tree{g.PathParamPrefix: all})
	}
	return all
}
