package kube

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// injection says what may add a sidecar to the workload's pods, as a clause, or returns "".
// Any webhook can define a label or an annotation, so it goes by what is known to be harmless.
func (x *Index) injection(w Workload) string {
	if key := request(w.Pod().Get("metadata"), w.Get("spec", "selector", "matchLabels")); key != "" {
		return fmt.Sprintf("%s may add a sidecar to %s", key, w)
	}
	if reason := x.reason(w.Namespace, func() string { return x.namespaceInjection(w.Namespace) }); reason != "" {
		return reason
	}
	for _, in := range x.injectors() {
		if MayBeOneNamespace(in.Namespace, w.Namespace) &&
			in.pods.Matches(w.PodLabels()) && in.namespaces.Matches(x.namespaceLabels(w.Namespace)) {
			return fmt.Sprintf("%s may add a sidecar to %s", in.Object, w)
		}
	}
	return ""
}

// namespaceInjection takes an object with no namespace to be in any of the input's.
func (x *Index) namespaceInjection(name string) string {
	namespaces := x.OfKind(NamespaceKind)
	if name != "" {
		namespaces = x.Candidates(NamespaceKind, "", name)
	}
	for _, o := range namespaces {
		if key := request(o.Get("metadata"), manifest.Value{}); key != "" {
			return fmt.Sprintf("%s on %s may add a sidecar to its pods", key, o)
		}
	}
	return ""
}

func (x *Index) namespaceLabels(name string) map[string]string {
	labels := map[string]string{}
	if o := x.Find(NamespaceKind, "", name); o != nil {
		labels = o.Labels()
	}
	labels["kubernetes.io/metadata.name"] = name
	return labels
}

// request returns a label or an annotation that may ask for a sidecar, as in "the label a/b",
// or "". The labels in identity only tie pods to their owner.
func request(metadata, identity manifest.Value) string {
	for key, value := range metadata.Get("labels").Fields() {
		if mayAsk(key, value.Str(), identity.Has(key) || describes(key)) {
			return "the label " + key
		}
	}
	for key, value := range metadata.Get("annotations").Fields() {
		if mayAsk(key, value.Str(), describes(key)) {
			return "the annotation " + key
		}
	}
	return ""
}

func mayAsk(key, value string, harmless bool) bool {
	key, value = strings.ToLower(key), strings.ToLower(value)
	domain, _, prefixed := strings.Cut(key, "/")
	switch {
	case slices.Contains([]string{"false", "disabled", "off", "no", "none"}, value), strings.Contains(key, "checksum"):
		return false
	case strings.Contains(key, "inject"), strings.Contains(key, "sidecar"):
		return true
	case harmless:
		return false
	case prefixed && strings.Contains(domain, "."):
		return !slices.ContainsFunc(harmlessDomains, func(known string) bool { return domain == known || strings.HasSuffix(domain, "."+known) })
	}
	return slices.Contains([]string{"true", "enabled", "enable", "on", "yes"}, value) || strings.Contains(key, "mesh") || strings.Contains(key, "proxy")
}

// harmlessDomains define no key that adds a container.
var harmlessDomains = []string{
	"kubernetes.io", "k8s.io", "helm.sh", "fluxcd.io", "argoproj.io", "kpt.dev", "chartmend.dev",
	"prometheus.io", "ad.datadoghq.com", "tags.datadoghq.com", "fluentbit.io", "co.elastic.logs",
	"karpenter.sh", "velero.io", "stakater.com", "iam.amazonaws.com",
}

// describes reports whether the last word of a key shows that it only describes the pod.
func describes(key string) bool {
	word := strings.ToLower(key[strings.LastIndexAny(key, "/._-")+1:])
	return slices.Contains([]string{
		"app", "name", "instance", "component", "version", "release", "chart", "role", "tier", "cluster",
		"team", "owner", "env", "environment", "hash", "client", "scrape", "metrics", "monitoring",
	}, word)
}
