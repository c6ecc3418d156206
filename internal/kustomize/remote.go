package kustomize

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/yamlnode"
)

// A RemoteError says that a build under Options.NoRemote needs a URL or a git repository.
type RemoteError struct {
	File string // that names it
	URL  string // without credentials or query
}

func (e *RemoteError) Error() string {
	return fmt.Sprintf("%s names %s, which is not fetched", e.File, e.URL)
}

// remote matches what kustomize would download or clone.
var remote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(?:git::)?(?:((?:https?|ssh|file)://)(?:[^/]*@)?|([a-z][a-z0-9-]*@)|(github\.com[/:]))([^?]*)`)
})

// refuseRemote looks into kustomizations and the configs of built-in plugins.
func refuseRemote(path string, data []byte, isKustomization bool) error {
	if !isKustomization && !bytes.Contains(data, []byte(konfig.BuiltinPluginApiVersion)) {
		return nil
	}
	documents, _ := yamlnode.Parse(data) // kustomize reports a syntax error
	var found error
	yamlnode.Walk(documents, func(n *yaml.Node) {
		if found == nil && (yamlnode.Field(n, "apiVersion") == konfig.BuiltinPluginApiVersion || isKustomization && n.Kind == yaml.DocumentNode) {
			found = refuseRemoteIn(path, n)
		}
	})
	return found
}

func refuseRemoteIn(path string, n *yaml.Node) error {
	for key, value := range yamlnode.Fields(n) {
		// kustomize reads these keys in any case.
		switch key = strings.ToLower(key); key {
		case "resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
			"patches", "patchesstrategicmerge", "path", "paths", "targetfilepath", "files", "envs", "env", "valuesfile", "additionalvaluesfiles":
			if err := refuseRemoteEntries(path, key, value); err != nil {
				return err
			}
		}
	}
	for i, child := range n.Content {
		holdsData := n.Kind == yaml.MappingNode && i%2 == 1 &&
			slices.Contains([]string{"valuesInline", "commonAnnotations", "annotations"}, n.Content[i-1].Value)
		if holdsData {
			continue
		}
		if err := refuseRemoteIn(path, child); err != nil {
			return err
		}
	}
	return nil
}

func refuseRemoteEntries(path, key string, value *yaml.Node) error {
	entries := slices.DeleteFunc(slices.Clone(value.Content), func(n *yaml.Node) bool { return n.Kind == yaml.MappingNode })
	if len(value.Content) == 0 {
		entries = []*yaml.Node{value}
	}
	for _, entry := range yamlnode.Scalars(&yaml.Node{Kind: yaml.SequenceNode, Content: entries}) {
		if _, source, named := strings.Cut(entry, "="); key == "files" && named {
			entry = source
		}
		if match := remote().FindStringSubmatch(entry); match != nil {
			return &RemoteError{File: path, URL: strings.Join(match[1:], "")}
		}
		if err := refuseRemote(path, []byte(entry), false); err != nil { // a plugin's config may be inline
			return err
		}
	}
	return nil
}
