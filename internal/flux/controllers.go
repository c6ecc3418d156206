package flux

import (
	"fmt"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// Controllers says how a cluster's Flux differs from the newest, as far as the repository shows it.
type Controllers struct {
	Lenient          bool // substitution replaces an undefined variable by nothing
	DropsBackslashes bool // it turns \\ into \
	NeverHooks       bool // helm-controller gives post-renderers no hooks, and has no postRenderStrategy
	Helm3Defaults    bool // it gives them none unless the release asks, and applies client-side

	showsHelm bool
}

// The releases in which those changed.
const (
	strictFrom      = 9 // kustomize-controller 1.9, in Flux 2.9
	backslashesFrom = 3 // kustomize-controller 1.3
	hooksFrom       = 6 // helm-controller 1.6
	helm4From       = 5
	helmBehind      = 3 // Flux 2.8 ships helm-controller 1.5
)

// Note reads the controllers' Deployments, and the FluxInstance that stands for them.
func (c *Controllers) Note(o *manifest.Object) {
	switch {
	case kube.KindOf(o) == InstanceKind:
		patches, _ := o.Get("spec", "kustomize", "patches").MarshalJSON() // a gate may be set in any of them
		gates := string(patches)
		minor := minorOf(strings.TrimPrefix(o.Get("spec", "distribution", "version").Str(), "v"), "2")
		c.noteKustomize(minor, gates)
		c.noteHelm(minor-helmBehind, gates)
	case o.Kind == "Deployment" && (o.Name == "kustomize-controller" || o.Name == "helm-controller"):
		manager, _ := kube.Named(o.Get("spec", "template", "spec", "containers"), "manager")
		_, tag, _ := strings.Cut(manager.Get("image").Str(), "-controller:v")
		note := c.noteHelm
		if o.Name == "kustomize-controller" {
			note = c.noteKustomize
		}
		note(minorOf(tag, "1"), strings.Join(manager.Get("args").Strings(), " "))
	}
}

// minorOf takes what it cannot read, such as 2.x, for the newest.
func minorOf(version, major string) int {
	minor := 1000
	if strings.HasPrefix(version, "0.") {
		return 0
	}
	_, _ = fmt.Sscanf(version, major+".%d", &minor)
	return minor
}

func (c *Controllers) noteKustomize(minor int, gates string) {
	const gate = "StrictPostBuildSubstitutions="
	c.DropsBackslashes = minor < backslashesFrom
	c.Lenient = strings.Contains(gates, gate+"false") || minor < strictFrom && !strings.Contains(gates, gate+"true")
}

func (c *Controllers) noteHelm(minor int, gates string) {
	c.showsHelm, c.NeverHooks = true, minor < hooksFrom
	c.Helm3Defaults = minor < helm4From || strings.Contains(gates, "UseHelm3Defaults=true")
}

// HidesHooks says why a release's post-renderers do not get its hooks, or returns "".
func (c Controllers) HidesHooks(s HelmRelease) string {
	switch {
	case c.NeverHooks:
		return "helm-controller before 1.6 gives post-renderers no hooks"
	case s.PostRenderStrategy == "nohooks":
		return "postRenderStrategy keeps hooks from post-renderers"
	case s.PostRenderStrategy == "" && c.Helm3Defaults:
		return "the feature gate UseHelm3Defaults keeps hooks from post-renderers"
	}
	return ""
}

// MayHideHooks reports whether that depends on a helm-controller which the repository does not show.
func (c Controllers) MayHideHooks(s HelmRelease) bool {
	return !c.showsHelm && s.PostRenderStrategy == ""
}

// ClientSide reports whether a release is installed without server-side apply, which is stricter.
func (c Controllers) ClientSide(s HelmRelease) bool {
	if s.Install.ServerSideApply != nil {
		return !*s.Install.ServerSideApply
	}
	return c.Helm3Defaults
}
