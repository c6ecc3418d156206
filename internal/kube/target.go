package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
)

// A Target is a compiled kustomize patch selector.
type Target struct {
	selector types.Selector
	regex    *types.SelectorRegex
}

// NewTarget checks the selector's regular expressions and label selectors.
func NewTarget(selector types.Selector) (Target, error) {
	regex, err := types.NewSelectorRegex(&selector)
	if err != nil {
		return Target{}, err
	}
	for _, expression := range []string{selector.LabelSelector, selector.AnnotationSelector} {
		if _, err := matchesSet(expression, nil); err != nil {
			return Target{}, fmt.Errorf("selector %q: %w", expression, err)
		}
	}
	return Target{selector, regex}, nil
}

// Matches reports whether a kustomize patch with this target would apply to the object.
func (t Target) Matches(o *manifest.Object) bool {
	if !t.matchesAnywhere(o) {
		return false
	}
	return slices.ContainsFunc(append(FormerNamespaces(o), cmp.Or(o.Namespace, o.File().Namespace, "default")), t.regex.MatchNamespace)
}

// FormerNamespaces returns the namespaces that the object had earlier in a kustomize build.
func FormerNamespaces(o *manifest.Object) []string {
	return commaList(o.Annotation("internal.config.kubernetes.io/previousNamespaces"))
}

func (t Target) matchesAnywhere(o *manifest.Object) bool {
	group, version := resid.ParseGroupVersion(o.APIVersion)
	if !t.regex.MatchGvk(resid.Gvk{Group: group, Version: version, Kind: o.Kind}) ||
		!t.regex.MatchName(o.Name) && !slices.ContainsFunc(FormerNames(o), t.regex.MatchName) {
		return false
	}
	labelled, _ := matchesSet(t.selector.LabelSelector, o.Labels)
	annotated, _ := matchesSet(t.selector.AnnotationSelector, o.Annotations)
	return labelled && annotated
}

// matchesSet borrows kyaml's parser of label selectors, which only an RNode exposes.
func matchesSet(expression string, set func() map[string]string) (bool, error) {
	if expression == "" {
		return true, nil
	}
	holder := yaml.NewMapRNode(nil)
	if set != nil {
		if err := holder.SetLabels(set()); err != nil {
			return false, err
		}
	}
	return holder.MatchesLabelSelector(expression)
}

// Select returns the objects that the target matches. If there are none, objects
// with no namespace may stand in for those of the target's namespace.
func (x *Index) Select(t Target) []*manifest.Object {
	var exact, unplaced []*manifest.Object
	for _, o := range x.all {
		if t.Matches(o) {
			exact = append(exact, o)
		} else if o.Namespace == "" && o.File().Namespace == "" && t.selector.Namespace != "" && t.matchesAnywhere(o) {
			unplaced = append(unplaced, o)
		}
	}
	if len(exact) == 0 {
		return unplaced
	}
	return exact
}

// String spells the target as it is written in config.
func (t Target) String() string {
	s := t.selector
	var parts []string
	for _, field := range [][2]string{
		{"group", s.Group}, {"version", s.Version}, {"kind", s.Kind}, {"namespace", s.Namespace}, {"name", s.Name},
		{"labelSelector", s.LabelSelector}, {"annotationSelector", s.AnnotationSelector},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+": "+field[1])
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
