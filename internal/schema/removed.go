package schema

import (
	"iter"
	"slices"
	"strings"
)

// A Removal says when Kubernetes stopped serving a kind in one API version.
type Removal struct {
	In Release

	// Successor is the API version that took over then, which may have gone since.
	// It is empty for a kind that went altogether.
	Successor string
}

// removals holds, for each API version, the kinds that went together. The releases are those of
// k8s.io/api's lifecycle files, up to 1.37. An alpha often went sooner, with its types or by a changelog's entry.
var removals = []struct {
	apiVersion, kinds string
	Removal
}{
	{"admissionregistration.k8s.io/v1alpha1", "InitializerConfiguration", Removal{14, ""}},
	{"admissionregistration.k8s.io/v1alpha1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", Removal{32, "admissionregistration.k8s.io/v1"}},
	{"admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", Removal{22, "admissionregistration.k8s.io/v1"}},
	{"admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", Removal{34, "admissionregistration.k8s.io/v1"}},
	{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", Removal{22, "apiextensions.k8s.io/v1"}},
	{"apiregistration.k8s.io/v1beta1", "APIService", Removal{22, "apiregistration.k8s.io/v1"}},
	{"apps/v1beta1", "ControllerRevision Deployment StatefulSet", Removal{16, "apps/v1"}},
	{"apps/v1beta2", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", Removal{16, "apps/v1"}},
	{"auditregistration.k8s.io/v1alpha1", "AuditSink", Removal{19, ""}},
	{"authentication.k8s.io/v1alpha1", "SelfSubjectReview", Removal{32, "authentication.k8s.io/v1"}},
	{"authentication.k8s.io/v1beta1", "SelfSubjectReview", Removal{33, "authentication.k8s.io/v1"}},
	{"authentication.k8s.io/v1beta1", "TokenReview", Removal{22, "authentication.k8s.io/v1"}},
	{"authorization.k8s.io/v1beta1", "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview", Removal{22, "authorization.k8s.io/v1"}},
	{"autoscaling/v2beta1", "HorizontalPodAutoscaler", Removal{25, "autoscaling/v2"}},
	{"autoscaling/v2beta2", "HorizontalPodAutoscaler", Removal{26, "autoscaling/v2"}},
	{"batch/v1beta1", "CronJob", Removal{25, "batch/v1"}},
	{"batch/v2alpha1", "CronJob", Removal{21, "batch/v1"}},
	{"certificates.k8s.io/v1alpha1", "ClusterTrustBundle", Removal{37, "certificates.k8s.io/v1beta1"}},
	{"certificates.k8s.io/v1beta1", "CertificateSigningRequest", Removal{22, "certificates.k8s.io/v1"}},
	{"coordination.k8s.io/v1alpha1", "LeaseCandidate", Removal{32, "coordination.k8s.io/v1alpha2"}},
	{"coordination.k8s.io/v1beta1", "Lease", Removal{22, "coordination.k8s.io/v1"}},
	{"discovery.k8s.io/v1alpha1", "EndpointSlice", Removal{21, "discovery.k8s.io/v1"}},
	{"discovery.k8s.io/v1beta1", "EndpointSlice", Removal{25, "discovery.k8s.io/v1"}},
	{"events.k8s.io/v1beta1", "Event", Removal{25, "events.k8s.io/v1"}},
	{"extensions/v1beta1", "DaemonSet Deployment ReplicaSet", Removal{16, "apps/v1"}},
	{"extensions/v1beta1", "Ingress", Removal{22, "networking.k8s.io/v1"}},
	{"extensions/v1beta1", "NetworkPolicy", Removal{16, "networking.k8s.io/v1"}},
	{"extensions/v1beta1", "PodSecurityPolicy", Removal{16, "policy/v1beta1"}},
	{"extensions/v1beta1", "ThirdPartyResource", Removal{8, ""}},
	{"flowcontrol.apiserver.k8s.io/v1alpha1", "FlowSchema PriorityLevelConfiguration", Removal{21, "flowcontrol.apiserver.k8s.io/v1beta1"}},
	{"flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration", Removal{26, "flowcontrol.apiserver.k8s.io/v1beta2"}},
	{"flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration", Removal{29, "flowcontrol.apiserver.k8s.io/v1"}},
	{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration", Removal{32, "flowcontrol.apiserver.k8s.io/v1"}},
	{"networking.k8s.io/v1alpha1", "ClusterCIDR", Removal{29, ""}},
	{"networking.k8s.io/v1alpha1", "IPAddress ServiceCIDR", Removal{33, "networking.k8s.io/v1"}},
	{"networking.k8s.io/v1beta1", "IPAddress ServiceCIDR", Removal{37, "networking.k8s.io/v1"}},
	{"networking.k8s.io/v1beta1", "Ingress IngressClass", Removal{22, "networking.k8s.io/v1"}},
	{"node.k8s.io/v1alpha1", "RuntimeClass", Removal{24, "node.k8s.io/v1"}},
	{"node.k8s.io/v1beta1", "RuntimeClass", Removal{25, "node.k8s.io/v1"}},
	{"policy/v1beta1", "PodDisruptionBudget", Removal{25, "policy/v1"}},
	{"policy/v1beta1", "PodSecurityPolicy", Removal{25, ""}},
	{"rbac.authorization.k8s.io/v1alpha1", "ClusterRole ClusterRoleBinding Role RoleBinding", Removal{23, "rbac.authorization.k8s.io/v1"}},
	{"rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding", Removal{22, "rbac.authorization.k8s.io/v1"}},
	{"resource.k8s.io/v1alpha1", "PodScheduling", Removal{27, ""}},
	{"resource.k8s.io/v1alpha1", "ResourceClaim ResourceClaimTemplate ResourceClass", Removal{27, "resource.k8s.io/v1alpha2"}},
	{"resource.k8s.io/v1alpha2", "PodSchedulingContext ResourceClaim ResourceClaimTemplate ResourceSlice", Removal{31, "resource.k8s.io/v1alpha3"}},
	{"resource.k8s.io/v1alpha2", "ResourceClaimParameters ResourceClass ResourceClassParameters", Removal{31, ""}},
	{"resource.k8s.io/v1alpha3", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", Removal{34, "resource.k8s.io/v1"}},
	{"resource.k8s.io/v1alpha3", "PodSchedulingContext", Removal{32, ""}},
	{"scheduling.k8s.io/v1alpha1", "PriorityClass", Removal{23, "scheduling.k8s.io/v1"}},
	{"scheduling.k8s.io/v1beta1", "PriorityClass", Removal{22, "scheduling.k8s.io/v1"}},
	{"settings.k8s.io/v1alpha1", "PodPreset", Removal{20, ""}},
	{"storage.k8s.io/v1alpha1", "CSIStorageCapacity VolumeAttachment", Removal{24, "storage.k8s.io/v1"}},
	{"storage.k8s.io/v1alpha1", "VolumeAttributesClass", Removal{35, "storage.k8s.io/v1"}},
	{"storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", Removal{22, "storage.k8s.io/v1"}},
	{"storage.k8s.io/v1beta1", "CSIStorageCapacity", Removal{27, "storage.k8s.io/v1"}},
	{"storage.k8s.io/v1beta1", "VolumeAttributesClass", Removal{37, "storage.k8s.io/v1"}},
}

// RemovedAfter yields the API version and kind of each beta that a release still serves by default.
func RemovedAfter(release Release) iter.Seq2[string, string] {
	const lastOnByDefault = 32 // betas that came after 1.23 are off unless they replace one that was on
	return func(yield func(string, string) bool) {
		for _, r := range removals {
			if r.In <= release || r.In > lastOnByDefault || !strings.Contains(r.apiVersion, "beta") {
				continue
			}
			for kind := range strings.FieldsSeq(r.kinds) {
				if !yield(r.apiVersion, kind) {
					return
				}
			}
		}
	}
}

// Removed returns the removal of a kind in an API version that Kubernetes once served.
func Removed(apiVersion, kind string) (Removal, bool) {
	for _, r := range removals {
		if r.apiVersion == apiVersion && slices.Contains(strings.Fields(r.kinds), kind) {
			return r.Removal, true
		}
	}
	return Removal{}, false
}
