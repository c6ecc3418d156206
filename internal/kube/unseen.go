package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// UnseenPods says why the input may not show every pod and container that the object
// has or selects, as a clause, or returns "". Only then does a port's absence prove anything.
func (x *Index) UnseenPods(o *manifest.Object) string {
	if w, ok := AsWorkload(o); ok {
		return x.unseenContainers(w)
	}
	switch KindOf(o) {
	case ServiceKind:
		return x.unseenIn(x.SelectionOf(Service{o}))
	case NetworkPolicyKind:
		return x.unseenIn(x.GovernedBy(NetworkPolicy{o}))
	case ServiceMonitorKind, PodMonitorKind:
		return x.unseenBehind(Monitor{o})
	}
	return ""
}

func (x *Index) unseenContainers(w Workload) string {
	return x.reason(w, func() string {
		if w.Get("spec").Has("workloadRef") {
			return fmt.Sprintf("%s takes its pods from a workloadRef", w)
		}
		if slices.ContainsFunc(w.Running(), func(c Container) bool { return c.Image() == "auto" }) {
			return fmt.Sprintf("a container of %s is filled in when its pods start", w)
		}
		if w.Name != "" && len(x.Candidates(KindOf(w.Object), w.Namespace, w.Name)) > 1 {
			return fmt.Sprintf("%s is in the input more than once, and one may patch the other", w)
		}
		return x.injection(w)
	})
}

func (x *Index) unseenIn(s *Selection) string {
	if s == noSelection {
		return ""
	}
	return x.reason(s, func() string {
		if owner, ok := x.otherOwners().findPossible(s.namespace, s.query); ok {
			return fmt.Sprintf("%s may own other selected pods", owner)
		}
		if w, ok := x.selectedByVariable(s); ok {
			return fmt.Sprintf("the pods of %s have a variable for a label, and may be selected too", w)
		}
		for _, w := range s.Workloads {
			if reason := cmp.Or(x.unseenContainers(w), AssumedNamespace(s.namespace, w.Object)); reason != "" {
				return reason
			}
		}
		return ""
	})
}

// selectedByVariable returns a workload that would match if its labels' variables had the right values.
func (x *Index) selectedByVariable(s *Selection) (Workload, bool) {
	if x.variableLabels == nil {
		x.variableLabels = map[string][]Workload{}
		for _, w := range x.workloads {
			for key, value := range w.Pod().Get("metadata", "labels").Fields() {
				if value.Unknown() {
					x.variableLabels[key] = append(x.variableLabels[key], w)
				}
			}
		}
	}
	required := s.query.required()
	for _, l := range required {
		for _, w := range x.variableLabels[l.key] {
			labels := w.Pod().Get("metadata", "labels")
			differs := func(l label) bool { return !labels.Get(l.key).Unknown() && labels.Get(l.key).Str() != l.value }
			apart := s.namespace != AnyNamespace && !MayBeOneNamespace(s.namespace, w.Namespace)
			if !apart && labels.Get(l.key).Str() != l.value && !slices.ContainsFunc(required, differs) {
				return w, true
			}
		}
	}
	return Workload{}, false
}

func (x *Index) unseenBehind(m Monitor) string {
	namespaces := m.namespaces()
	if namespaces[0] == AnyNamespace {
		return fmt.Sprintf("%s looks in every namespace, also beyond the input", m)
	}
	monitored := x.Monitored(m)
	return x.reason(monitored, func() string {
		seen := map[string]bool{}
		for _, s := range monitored.Services {
			if seen[s.Namespace] = true; !slices.Contains(namespaces, s.Namespace) {
				return AssumedNamespace(namespaces[0], s.Object)
			}
		}
		for _, part := range monitored.parts {
			if reason := x.unseenIn(part); reason != "" {
				return reason
			}
			seen[part.namespace] = seen[part.namespace] || len(part.Workloads) > 0
		}
		if i := slices.IndexFunc(namespaces, func(name string) bool { return !seen[name] }); i >= 0 && len(namespaces) > 1 {
			return fmt.Sprintf("the monitor also looks in namespace %s, where the input has nothing for it", namespaces[i])
		}
		return ""
	})
}

// MayBeOneNamespace lets a missing namespace stand for any, as it does before a build has set it.
func MayBeOneNamespace(a, b string) bool { return a == b || a == "" || b == "" }

// AssumedNamespace says, as a clause, that a reference from a namespace reaches the
// object only because one of the two names none. Otherwise it returns "".
func AssumedNamespace(from string, o *manifest.Object) string {
	switch from {
	case o.Namespace, AnyNamespace:
		return ""
	case "":
		return fmt.Sprintf("the reference names no namespace, and is only assumed to mean %s", o)
	}
	return fmt.Sprintf("%s names no namespace, and is only assumed to be in %s", o, from)
}

// reason computes the answer for a key once.
func (x *Index) reason(key any, compute func() string) string {
	reason, ok := x.reasons[key]
	if !ok {
		reason = compute()
		if x.reasons == nil {
			x.reasons = map[any]string{}
		}
		x.reasons[key] = reason
	}
	return reason
}

// IsCustom reports whether the object is of a kind that Kubernetes does not define.
func IsCustom(o *manifest.Object) bool {
	return strings.Contains(o.Group(), ".") && !strings.HasSuffix(o.Group(), ".k8s.io")
}

// otherOwners indexes the objects whose pods we cannot read, by the labels that those may get.
func (x *Index) otherOwners() *labelIndex[*manifest.Object] {
	if x.owners != nil {
		return x.owners
	}
	x.owners = &labelIndex[*manifest.Object]{}
	for _, o := range x.all {
		if !IsCustom(o) {
			continue
		}
		spec := o.Get("spec")
		if _, known := AsWorkload(o); known && !spec.Has("workloadRef") {
			continue
		}
		add := func(labels manifest.Value) {
			if labels.Type() == manifest.Map && labels.Len() > 0 {
				x.owners.add(o, o.Namespace, labelsOf(labels))
			}
		}
		if findPodLabels(spec, add) {
			// Operators hand an object's own labels on to its pods.
			add(o.Get("metadata", "labels"))
			add(spec.Get("selector"))
			add(spec.Get("selector", "matchLabels"))
		}
	}
	return x.owners
}

// findPodLabels yields each map in a custom resource that may become a pod's labels,
// and reports whether the resource looks like one that runs pods.
func findPodLabels(v manifest.Value, yield func(manifest.Value)) (runsPods bool) {
	for _, item := range v.Items() {
		runsPods = findPodLabels(item, yield) || runsPods
	}
	for key, field := range v.Fields() {
		switch key {
		case "containers", "image", "imageName", "replicas", "instances", "workloadRef":
			runsPods = true
		case "podLabels", "commonLabels", "additionalLabels", "extraLabels":
			yield(field)
		case "labels":
			// Those of an alert or of a certificate's Secret are no pod's.
			if parent := strings.ToLower(v.Key()); parent == "spec" || strings.HasSuffix(parent, "metadata") || strings.Contains(parent, "pod") {
				yield(field)
			}
		default:
			runsPods = findPodLabels(field, yield) || runsPods
		}
	}
	return runsPods
}
