package argocd

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/git"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Source is where an Application gets manifests or values.
type Source struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	TargetRevision string `json:"targetRevision"`
	Ref            string `json:"ref"`
	Tools

	Pointer string `json:"-"` // to it, in its Application
	written manifest.Value
}

// Tools holds the settings of a source's tool. Those that are empty do not choose one.
type Tools struct {
	Helm      Helm      `json:"helm"`
	Kustomize Kustomize `json:"kustomize"`
	Directory Directory `json:"directory"`
	Plugin    *struct {
		Name string `json:"name"`
	} `json:"plugin"`
}

// A Tool turns a source into manifests.
type Tool string

// The tools.
const (
	ByHelm      Tool = "helm"
	ByKustomize Tool = "kustomize"
	ByDirectory Tool = "directory"
)

// PluginName is what Applications call chartmend's plugin.
const PluginName = "chartmend"

// Emits reports whether the source gives manifests, and not only files of values.
func (s Source) Emits() bool { return s.Path != "" || s.Chart != "" }

func (s Source) check(oneOfMany bool) error {
	switch text := s.RepoURL + s.Path + s.Chart + s.TargetRevision; {
	case s.RepoURL == "":
		return refused(s.Pointer, "its source has no repoURL").next("add one")
	case strings.Contains(text, "${") || strings.Contains(text, "{{"):
		return unknown(s.Pointer, "its source holds a variable whose value is not in the repository")
	case s.Chart != "" && s.Ref != "" && oneOfMany:
		return refused(s.Pointer+"/ref", "a source with a chart cannot have a ref")
	}
	return nil
}

// ChartRef returns the chart of a source that is no git repository.
func (s Source) ChartRef() (ref helm.Ref, ok bool) {
	ref = helm.Ref{Repository: s.RepoURL, Name: s.Chart, Version: s.TargetRevision}
	switch {
	case strings.HasPrefix(s.RepoURL, "oci://") && (s.Chart == "" || path.Base(s.RepoURL) == s.Chart):
		ref.Repository, ref.Name = path.Split(strings.TrimSuffix(s.RepoURL, "/"))
	case s.Chart == "":
		return ref, false
	case !strings.Contains(s.RepoURL, "://"):
		ref.Repository = "oci://" + s.RepoURL
	}
	return ref, true
}

// Overridden returns the source as the .argocd-source files in its folder change it.
func (s Source) Overridden(files Files, application string) (Source, error) {
	merged, _ := s.written.MarshalJSON() // it has been decoded
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + application + ".yaml"} {
		name = path.Join(s.Path, name)
		patch, err := files.Read(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil {
			patch, err = yaml.YAMLToJSON(patch)
		}
		if err == nil && string(patch) != "null" {
			merged, err = jsonpatch.MergePatch(merged, patch)
		}
		if s.Tools = (Tools{}); err != nil || json.Unmarshal(merged, &s.Tools) != nil {
			return s, refused(s.Pointer, "%s is not a valid source", name).next("correct that file")
		}
	}
	return s, nil
}

// Tool returns the one that the source names, or else the one that its files call for.
func (s Source) Tool(byFiles Tool) (Tool, error) {
	var named []string
	for tool, settings := range map[Tool]any{ByHelm: s.Helm, ByKustomize: s.Kustomize, ByDirectory: s.Directory, "plugin": s.Plugin} {
		if !isEmpty(reflect.ValueOf(settings)) {
			named = append(named, string(tool))
		}
	}
	switch slices.Sort(named); {
	case len(named) > 1:
		return "", refused(s.Pointer, "its source has settings for both %s and %s", named[0], named[1]).next("remove one of them")
	case s.Plugin != nil && s.Plugin.Name == PluginName:
		return "", unknown(s.Pointer+"/plugin", "chartmend's plugin renders and repairs it inside Argo CD").next("to see the findings, run chartmend argocd in its folder")
	case s.Plugin != nil:
		return "", unknown(s.Pointer+"/plugin", "the plugin %s renders it, and chartmend runs no plugin", cmp.Or(s.Plugin.Name, "that Argo CD finds")).next("pipe its output into chartmend check --for argocd")
	}
	return cmp.Or(Tool(strings.Join(named, "")), byFiles), nil
}

// isEmpty is IsZero, but for lists and maps, which need only have no entry.
func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Struct:
		for _, field := range v.Fields() {
			if !isEmpty(field) {
				return false
			}
		}
		return true
	default:
		return v.IsZero()
	}
}

var commitHash = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// Pinned returns the revision that a targetRevision pins, given a way to list the tags. It is empty
// for HEAD and for a branch, which are the checkout's future. A version that no tag meets is returned itself.
func Pinned(revision string, tags func() []string) string {
	switch {
	case revision == "" || revision == "HEAD":
		return ""
	case commitHash.MatchString(revision) || strings.HasPrefix(revision, "refs/tags/"):
		return revision
	case slices.Contains(tags(), revision):
		return "refs/tags/" + revision
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(revision, "v")); err == nil {
		return revision
	} else if _, err := semver.NewConstraint(revision); err == nil && strings.ContainsAny(revision, "*<>=^~") {
		return cmp.Or(git.NewestTag(revision, tags()), revision)
	}
	return ""
}
