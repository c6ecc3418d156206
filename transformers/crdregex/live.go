package crdregex

import (
	"slices"

	"github.com/chartmend/chartmend/internal/subst"
)

// mayBeSubstituted is false in a repository whose Kustomization substitutes nothing.
func (c *crd) mayBeSubstituted() bool { return !c.delivery.Repository || c.delivery.PostBuild != nil }

// mayBeSkipped reports whether the repository does not show that substitution runs.
func (c *crd) mayBeSkipped() bool {
	return c.delivery.PostBuild != nil && c.delivery.PostBuild.Optional
}

// harms reports whether a hazard needs a repair. In a repository, escapes and defaults work as they are written.
func (c *crd) harms(h subst.Hazard) bool {
	switch {
	case !c.delivery.Repository:
		return true
	case c.delivery.PostBuild == nil:
		return false
	case h.Kind == subst.Backslash || h.Kind == subst.QuotedBackslash:
		return c.delivery.PostBuild.DropsBackslashes
	}
	return h.Fatal
}

// workingVariables returns those that may well work in a repository: by a default, in
// another cluster, or from a source that only the cluster has. Prose holds none.
func (c *crd) workingVariables() []string {
	postBuild := c.delivery.PostBuild
	if postBuild == nil {
		return nil
	}
	var names []string
	for _, t := range c.texts {
		for _, h := range subst.References(t.value) {
			if h.Kind == subst.Variable && t.role != roleDescription && subst.ValidName(h.Names[0]) &&
				(!h.Fatal || !postBuild.Complete || slices.Contains(postBuild.Elsewhere, h.Names[0])) {
				names = append(names, h.Names[0])
			}
		}
	}
	return names
}
