package argocd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/template"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
)

// Inputs are what a set's generators read.
type Inputs struct {
	Clusters []Cluster

	// Open returns the files of a git generator.
	Open func(url, revision string, wants Selection) (Files, error)
}

// A Selection tells a git generator's files by their names.
type Selection struct {
	// Covers is true of a file that it selects, or that is anywhere in a folder that it selects.
	Covers func(name string) bool
	// Takes is true of a file that it selects, or whose own folder it selects.
	Takes func(name string) bool
}

// A Set is the spec of an ApplicationSet.
type Set struct {
	templater
	Generators    []tree `json:"generators"`
	Template      tree   `json:"template"`
	TemplatePatch string `json:"templatePatch"`
	SyncPolicy    struct {
		Preserve bool   `json:"preserveResourcesOnDeletion"`
		Sync     string `json:"applicationsSync"`
	} `json:"syncPolicy"`

	namespace string
	inputs    Inputs
}

// ReadSet reads an ApplicationSet. Its error is an *Error.
func ReadSet(o *manifest.Object) (*Set, error) {
	s := &Set{namespace: o.Namespace, templater: templater{parsed: map[string]*template.Template{}}}
	return s, decode(o.Get("spec"), s)
}

// Prunes reports whether the set deletes an Application that it no longer generates.
func (s *Set) Prunes() bool {
	return s.SyncPolicy.Sync != "create-only" && s.SyncPolicy.Sync != "create-update"
}

// Expand returns the Applications that the set generates, as a stream. With an error, those of the other generators are still in it.
func (s *Set) Expand(inputs Inputs) (stream []byte, err error) {
	s.inputs = inputs
	var b bytes.Buffer
	names := map[string]bool{}
	for i, written := range s.Generators {
		at := fmt.Sprint("/spec/generators/", i)
		rows, own, failed := s.generate(written, nil, at)
		template := merged(s.Template, withoutEmptyText(own))
		for _, params := range rows {
			name, text, refusal := s.application(template, s.withoutServers(params))
			switch {
			case refusal != nil:
				failed = cmp.Or(failed, refusal)
			case names[name]:
				failed = cmp.Or(failed, error(refused("/spec/template/metadata/name", "it generates two Applications with the name %s", name).next("put a parameter that tells them apart into the name")))
			default:
				names[name] = true
				b.WriteString("---\n")
				b.Write(text)
			}
		}
		if e, ok := errors.AsType[*Error](err); err == nil || ok && e.Unknown && failed != nil {
			err = failed
		}
	}
	return b.Bytes(), err
}

// withoutEmptyText drops what a generator's template has only because the CRD requires it.
func withoutEmptyText(template tree) tree {
	kept := tree{}
	for key, value := range template {
		if fields, ok := value.(tree); ok {
			kept[key] = withoutEmptyText(fields)
		} else if value != "" && value != nil {
			kept[key] = value
		}
	}
	return kept
}

// withoutServers keeps the addresses that come from Secrets out of what is generated.
func (s *Set) withoutServers(params tree) tree {
	return mapStrings(params, func(text string) string {
		var longest Cluster
		for _, c := range s.inputs.Clusters {
			if !c.isLocal() && len(c.server) > len(longest.server) && strings.Contains(text, c.server) {
				longest = c
			}
		}
		if longest.server == "" {
			return text
		}
		return strings.ReplaceAll(text, longest.server, longest.alias())
	}).(tree)
}

func (s *Set) application(template, params tree) (name string, text []byte, err error) {
	app, err := s.fill(template, params)
	if err != nil {
		return "", nil, refused("/spec/template", "its template cannot be filled in: %v", err).next("correct the template, or the generator")
	}
	if !s.SyncPolicy.Preserve && asTree(app["metadata"])["finalizers"] == nil {
		app = merged(app, tree{"metadata": tree{"finalizers": []any{finalizer}}})
	}
	if s.TemplatePatch != "" {
		if app, err = s.patched(app, params); err != nil {
			return "", nil, refused("/spec/templatePatch", "its templatePatch cannot be applied: %v", err)
		}
	}
	app = merged(app, tree{"apiVersion": group + "/v1alpha1", "kind": ApplicationKind.Name, "metadata": tree{"namespace": s.namespace}})
	metadata := asTree(app["metadata"])
	if s.namespace == "" {
		delete(metadata, "namespace")
	}
	if name, _ = metadata["name"].(string); name == "" {
		return "", nil, refused("/spec/template/metadata/name", "it generates an Application with no name").next("correct the template, or the generator")
	}
	text, err = yaml.Marshal(app)
	return name, text, err
}

// patched merges as a JSON merge patch does, since an Application's spec has no list that is merged by key.
func (s *Set) patched(app, params tree) (tree, error) {
	text, err := s.text(s.TemplatePatch, params)
	if err != nil {
		return nil, err
	}
	var patch, result tree
	if yaml.Unmarshal([]byte(text), &patch) != nil {
		return nil, errors.New("it does not give a YAML map")
	} else if patch == nil {
		return app, nil
	}
	delete(asTree(patch["spec"]), "project")
	before, _ := json.Marshal(app) // both were read from YAML
	change, _ := json.Marshal(patch)
	after, err := jsonpatch.MergePatch(before, change)
	if err == nil {
		err = json.Unmarshal(after, &result)
	}
	return result, err
}
