package argocd

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
)

// Directory is the directory block of a source.
type Directory struct {
	Recurse                bool   `json:"recurse"`
	Include                string `json:"include"`
	Exclude                string `json:"exclude"`
	DisableExtensionFilter bool   `json:"disableExtensionFilter"`
	Jsonnet                struct {
		ExtVars []struct{} `json:"extVars"`
		TLAs    []struct{} `json:"tlas"`
		Libs    []string   `json:"libs"`
	} `json:"jsonnet"`
}

// Selector returns a function that reports whether Argo CD reads a file, named from the source's folder.
func (d Directory) Selector() func(name string) bool {
	included, excluded := matcher(d.Include), matcher(d.Exclude)
	return func(name string) bool {
		return (d.Recurse || !strings.Contains(name, "/")) &&
			(d.DisableExtensionFilter || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))) &&
			(d.Include == "" || included(name)) && !excluded(name)
	}
}

// matcher lets * match slashes too. A pattern that is not valid matches nothing.
func matcher(pattern string) func(string) bool {
	compiled, err := glob.Compile(pattern)
	return func(name string) bool { return err == nil && compiled.Match(name) }
}

// Skips reports whether a file tells Argo CD to pass over it.
func Skips(text []byte) bool { return bytes.Contains(text, []byte("+argocd:skip-file-rendering")) }

// MustParse reports whether Argo CD fails on a YAML file that it cannot read, or passes over it.
func MustParse(text []byte) bool {
	return !slices.ContainsFunc([]string{"apiVersion:", "kind:", "metadata:"}, func(word string) bool { return !bytes.Contains(text, []byte(word)) })
}
