package reloader

import (
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/reloader/internal/setup"
)

// A catalog holds what the pods of a run share, so that each ConfigMap, Secret
// and profile is read once.
type catalog struct {
	*container.Reader
	index    *kube.Index
	profiles *apps.Set
	configs  setup.Cache
	contents *contents
	twins    map[string][]rule.Finding // by twinKey
}

func newCatalog(x *kube.Index, profiles *apps.Set, contents *contents) catalog {
	return catalog{
		Reader: container.NewReader(x), index: x, profiles: profiles, configs: setup.Cache{},
		contents: contents, twins: map[string][]rule.Finding{},
	}
}

func immutable(s *container.Source) bool {
	return s.Object != nil && s.Object.Get("immutable").IsTrue()
}

// generated reports whether kustomize puts a hash of the content in the name,
// or has done so. Every change then rolls the pod.
func generated(s *container.Source) bool {
	if s.Object != nil && s.Object.Annotation("internal.config.kubernetes.io/needsHashSuffix") == "enabled" {
		return true
	}
	const length, alphabet = 10, "2456789bcdfghkmt"
	dash := strings.LastIndexByte(s.Name, '-')
	suffix := s.Name[dash+1:]
	return dash > 0 && len(suffix) == length && strings.Trim(suffix, alphabet) == ""
}
