package kube

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// An injector is an object that may add containers to the pods that it selects, as they are created.
type injector struct {
	*manifest.Object
	pods, namespaces Selector
}

func (x *Index) injectors() []injector {
	if x.knownInjectors == nil {
		x.knownInjectors = []injector{}
		for _, o := range x.all {
			x.knownInjectors = append(x.knownInjectors, injectorsIn(o)...)
		}
	}
	return x.knownInjectors
}

// injectorsIn takes a policy of Kyverno to select every pod: its conditions are a language of their own.
func injectorsIn(o *manifest.Object) []injector {
	var found []injector
	add := func(match manifest.Value, pods string) {
		found = append(found, injector{o, Selector{match.Get(pods)}, Selector{match.Get("namespaceSelector")}})
	}
	switch kind := KindOf(o); {
	case kind == Kind{"admissionregistration.k8s.io", "MutatingWebhookConfiguration"}:
		for _, hook := range o.Get("webhooks").Items() {
			if slices.ContainsFunc(hook.Get("rules").Items(), coversPods) {
				add(hook, "objectSelector")
			}
		}
	case kind == Kind{"admissionregistration.k8s.io", "MutatingAdmissionPolicy"}, kind == Kind{"policies.kyverno.io", "MutatingPolicy"}:
		// Our own policies change only probes.
		if o.Annotation(GeneratedByAnnotation) == "" && namesContainers(o.Get("spec", "mutations")) {
			add(o.Get("spec", "matchConstraints"), "objectSelector")
		}
	case kind.Group == "kyverno.io":
		if slices.ContainsFunc(o.Get("spec", "rules").Items(), func(r manifest.Value) bool { return namesContainers(r.Get("mutate")) }) {
			add(manifest.Value{}, "")
		}
	case kind.Group == "mutations.gatekeeper.sh":
		if namesContainers(o.Get("spec", "location")) {
			add(o.Get("spec", "match"), "labelSelector")
		}
	case kind == Kind{"apps.kruise.io", "SidecarSet"}:
		add(o.Get("spec"), "selector")
	}
	return found
}

func coversPods(rule manifest.Value) bool {
	hasAny := func(field string, wanted ...string) bool {
		return slices.ContainsFunc(rule.Get(field).Strings(), func(s string) bool { return slices.Contains(wanted, s) })
	}
	return hasAny("resources", "pods") || hasAny("resources", "*", "*/*") && hasAny("apiGroups", "", "*")
}

// namesContainers looks in keys, paths and expressions alike.
func namesContainers(v manifest.Value) bool {
	for _, field := range v.Fields() {
		if namesContainers(field) {
			return true
		}
	}
	return strings.Contains(strings.ToLower(v.Key()+" "+v.Str()), "containers") || slices.ContainsFunc(v.Items(), namesContainers)
}

// InjectorAmong returns one of others that may get a sidecar added to the pods of objects, or nil.
func InjectorAmong(others, objects []*manifest.Object) *manifest.Object {
	namespaces := map[string]bool{}
	for _, o := range objects {
		if _, ok := AsWorkload(o); ok {
			namespaces[o.Namespace] = true
		}
	}
	if len(namespaces) == 0 {
		return nil
	}
	for _, o := range others {
		if len(injectorsIn(o)) > 0 || KindOf(o) == NamespaceKind && namespaces[o.Name] && request(o.Get("metadata"), manifest.Value{}) != "" {
			return o
		}
	}
	return nil
}
