package kube

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// The annotations by which an object instructs its applier.
const (
	FluxForceKey      = "kustomize.toolkit.fluxcd.io/force"
	FluxPruneKey      = "kustomize.toolkit.fluxcd.io/prune"
	FluxApplyKey      = "kustomize.toolkit.fluxcd.io/ssa"
	FluxReconcileKey  = "kustomize.toolkit.fluxcd.io/reconcile"
	ArgoOptionsKey    = "argocd.argoproj.io/sync-options"
	ResourcePolicyKey = "helm.sh/resource-policy"
)

// SyncOptions returns the object's options for Argo CD, such as Prune=false.
func SyncOptions(o *manifest.Object) []string { return commaList(o.Annotation(ArgoOptionsKey)) }

// HasSyncOption reports whether the object has an option, with this very value.
func HasSyncOption(o *manifest.Object, option string) bool {
	return slices.Contains(SyncOptions(o), option)
}

// FromCRDs reports whether a template's name is that of a file in crds/, of the chart or of a subchart.
func FromCRDs(template string) bool {
	folders := strings.Split(template, "/")[1:]
	for len(folders) > 2 && folders[0] == "charts" {
		folders = folders[2:]
	}
	return len(folders) > 1 && folders[0] == "crds"
}
