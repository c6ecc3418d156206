package kube

import (
	"cmp"
	"strconv"

	"github.com/chartmend/chartmend/internal/manifest"
)

// The type of chartmend's own config object.
const (
	ConfigAPIVersion = "chartmend.dev/v1alpha1"
	ConfigKind       = "Chartmend"
)

// IgnoreAnnotation holds "all", or the ids of the rules that must pass an object over.
const IgnoreAnnotation = "chartmend.dev/ignore"

// GeneratedByAnnotation holds the id of the rule that added an object.
const GeneratedByAnnotation = "chartmend.dev/generated-by"

// AppVariable is in the env of a container that we added, and names the container that it serves.
const AppVariable = "CHARTMEND_APP"

// IgnoredRules returns the words of the object's ignore annotation.
func IgnoredRules(o *manifest.Object) []string { return commaList(o.Annotation(IgnoreAnnotation)) }

// IsLocalConfig reports whether the object configures a build and never reaches a cluster.
func IsLocalConfig(o *manifest.Object) bool {
	if value := o.Annotation("config.kubernetes.io/local-config"); value != "" {
		return value != "false"
	}
	return IsKustomization(o) || o.Group() == "kpt.dev" || o.Group() == "chartmend.dev"
}

// IsHook reports whether Helm or Argo CD makes the object only for one step of a release.
func IsHook(o *manifest.Object) bool {
	return o.Annotation("helm.sh/hook") != "" || o.Annotation("argocd.argoproj.io/hook") != ""
}

// IsKustomization reports whether the object is a kustomization file, not Flux's kind of that name.
func IsKustomization(o *manifest.Object) bool { return o.Group() == "kustomize.config.k8s.io" }

// PackagePath returns the file of a kpt package that the object is in, if any.
func PackagePath(o *manifest.Object) string {
	return cmp.Or(o.Annotation("internal.config.kubernetes.io/path"), o.Annotation("config.kubernetes.io/path"))
}

// PackageIndex returns the object's position in its file of a kpt package, or 0.
func PackageIndex(o *manifest.Object) int {
	if o == nil {
		return 0
	}
	index, _ := strconv.Atoi(cmp.Or(o.Annotation("internal.config.kubernetes.io/index"), o.Annotation("config.kubernetes.io/index")))
	return index
}

// FromChart reports whether the object shows that Helm rendered it. Someone may have edited it since.
func FromChart(o *manifest.Object) bool {
	return o.Label("helm.sh/chart") != "" || o.Label("app.kubernetes.io/managed-by") == "Helm" || o.Label("heritage") == "Helm" ||
		o.Annotation("helm.sh/hook") != "" || o.Template() != ""
}
