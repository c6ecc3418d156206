// Package kube knows who refers to whom among Kubernetes objects.
//
// An Index is for objects that do not change: the engine makes a new one after each
// turn that repaired something.
package kube

import "github.com/chartmend/chartmend/internal/manifest"

// A Kind is a type of object, whatever its version.
type Kind struct{ Group, Name string }

// The built-in kinds that rules look up.
var (
	NamespaceKind      = Kind{"", "Namespace"}
	ServiceAccountKind = Kind{"", "ServiceAccount"}
	ConfigMapKind      = Kind{"", "ConfigMap"}
	SecretKind         = Kind{"", "Secret"}
	ServiceKind        = Kind{"", "Service"}
	IngressKind        = Kind{"networking.k8s.io", "Ingress"}
	NetworkPolicyKind  = Kind{"networking.k8s.io", "NetworkPolicy"}
	DeploymentKind     = Kind{"apps", "Deployment"}
	StatefulSetKind    = Kind{"apps", "StatefulSet"}
	DaemonSetKind      = Kind{"apps", "DaemonSet"}
	RolloutKind        = Kind{"argoproj.io", "Rollout"}

	CRDKind               = Kind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	FluxKustomizationKind = Kind{"kustomize.toolkit.fluxcd.io", "Kustomization"}
	HelmReleaseKind       = Kind{"helm.toolkit.fluxcd.io", "HelmRelease"}
)

// DefinedKind returns the kind that a CRD defines.
func DefinedKind(crd *manifest.Object) Kind {
	spec := crd.Outline().Get("spec")
	return Kind{spec.Get("group").Str(), spec.Get("names", "kind").Str()}
}

// KindOf returns an object's kind. Kinds of the removed group "extensions" get
// the group that they moved to.
func KindOf(o *manifest.Object) Kind {
	kind := Kind{o.Group(), o.Kind}
	if kind.Group == "extensions" {
		switch kind.Name {
		case "Ingress", "NetworkPolicy":
			kind.Group = IngressKind.Group
		case "Deployment", "DaemonSet", "ReplicaSet":
			kind.Group = DeploymentKind.Group
		}
	}
	return kind
}
