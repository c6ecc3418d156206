package references

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A reference is a field that names a ConfigMap or a ServiceAccount.
type reference struct {
	kind      kube.Kind
	name      manifest.Value
	namespace manifest.Value // a subject's own, or else that of the object around it
	keys      []key
	optional  bool
}

// A key is a field that names a ConfigMap's key.
type key struct {
	manifest.Value
	byDefault string
}

func (k key) name() string { return cmp.Or(k.Str(), k.byDefault) }

// certain reports whether the reference must resolve, and we know to what.
func (r reference) certain() bool {
	return !r.optional && r.name.Str() != "" && !kube.IsUnsettled(r.name) && !kube.IsUnsettled(r.namespace)
}

// isSubject reports whether the reference is a binding's, which can name any namespace.
func (r reference) isSubject() bool { return isBinding(r.name.Object()) }

func isFlux(o *manifest.Object) bool {
	return kube.KindOf(o) == kube.HelmReleaseKind || kube.KindOf(o) == kube.FluxKustomizationKind
}

func isBinding(o *manifest.Object) bool {
	return o.Group() == "rbac.authorization.k8s.io" && (o.Kind == "RoleBinding" || o.Kind == "ClusterRoleBinding")
}

// referencesOf returns those of a workload, a binding, a HelmRelease or a Flux Kustomization.
func referencesOf(o *manifest.Object) []reference {
	if w, ok := kube.AsWorkload(o); ok {
		return podReferences(w)
	}
	var refs []reference
	switch {
	case isBinding(o):
		for _, subject := range o.Get("subjects").All {
			if subject.Get("kind").Str() == kube.ServiceAccountKind.Name {
				ref := newReference(kube.ServiceAccountKind, subject.Get("name"))
				if namespace := subject.Get("namespace"); namespace.Str() != "" {
					ref.namespace = namespace
				}
				refs = append(refs, ref)
			}
		}
	case isFlux(o):
		for _, source := range slices.Concat(o.Get("spec", "valuesFrom").Items(), o.Get("spec", "postBuild", "substituteFrom").Items()) {
			if source.Get("kind").Str() == kube.ConfigMapKind.Name {
				ref := configMapReference(source)
				if kube.KindOf(o) == kube.HelmReleaseKind {
					ref.keys = []key{{source.Get("valuesKey"), "values.yaml"}}
				}
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

func podReferences(w kube.Workload) []reference {
	var refs []reference
	if account := w.PodSpec().Get("serviceAccountName"); account.Exists() {
		refs = append(refs, newReference(kube.ServiceAccountKind, account))
	} else if account := w.PodSpec().Get("serviceAccount"); account.Exists() {
		refs = append(refs, newReference(kube.ServiceAccountKind, account))
	}
	add := func(source manifest.Value) {
		if source.Exists() {
			refs = append(refs, configMapReference(source))
		}
	}
	for _, volume := range w.PodSpec().Get("volumes").All {
		add(volume.Get("configMap"))
		for _, source := range volume.Get("projected", "sources").All {
			add(source.Get("configMap"))
		}
	}
	for _, c := range slices.Concat(w.InitContainers(), w.Containers()) {
		for _, source := range c.Get("envFrom").All {
			add(source.Get("configMapRef"))
		}
		for _, variable := range c.Get("env").All {
			add(variable.Get("valueFrom", "configMapKeyRef"))
		}
	}
	return refs
}

func newReference(kind kube.Kind, name manifest.Value) reference {
	return reference{kind: kind, name: name, namespace: name.Object().Get("metadata", "namespace")}
}

func configMapReference(source manifest.Value) reference {
	ref := newReference(kube.ConfigMapKind, source.Get("name"))
	ref.optional = source.Get("optional").IsTrue() || source.Get("optional").Unknown()
	for _, holder := range append(source.Get("items").Items(), source) {
		if holder.Has("key") {
			ref.keys = append(ref.keys, key{Value: holder.Get("key")})
		}
	}
	return ref
}
