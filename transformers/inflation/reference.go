package inflation

import (
	"cmp"
	"iter"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A reference is a field that leads to another object of the input.
type reference struct {
	at        manifest.Value
	namespace string // where the cluster will look
	to        *manifest.Object
}

var (
	serviceAccountKind = kube.Kind{Name: "ServiceAccount"}
	roleKind           = kube.Kind{Group: "rbac.authorization.k8s.io", Name: "Role"}
)

// referenceFields gives the kind that a field of a pod or a webhook names.
var referenceFields = map[string]kube.Kind{
	"serviceAccountName":    serviceAccountKind,
	"configMap":             kube.ConfigMapKind,
	"configMapRef":          kube.ConfigMapKind,
	"configMapKeyRef":       kube.ConfigMapKind,
	"secret":                kube.SecretKind,
	"secretRef":             kube.SecretKind,
	"secretKeyRef":          kube.SecretKind,
	"persistentVolumeClaim": {Name: "PersistentVolumeClaim"},
	"service":               kube.ServiceKind,
}

func referringFields(v manifest.Value, visit func(manifest.Value, kube.Kind)) {
	for _, item := range v.All {
		referringFields(item, visit)
	}
	for key, field := range v.Fields() {
		if kind, ok := referenceFields[key]; ok && key != "service" || ok && field.Has("namespace") {
			visit(field, kind)
		} else {
			referringFields(field, visit)
		}
	}
}

func resolve(p *rule.Pass, at manifest.Value, kind kube.Kind) (reference, bool) {
	name := cmp.Or(at.Str(), at.Get("name").Str(), at.Get("secretName").Str(), at.Get("claimName").Str())
	namespace := cmp.Or(at.Get("namespace").Str(), at.Object().Namespace)
	to := p.Find(kind, namespace, name)
	return reference{at, namespace, to}, to != nil && !at.Get("namespace").Unknown()
}

// podReferences returns those of a workload's pod.
func podReferences(p *rule.Pass, w kube.Workload) (all []reference) {
	referringFields(w.PodSpec(), func(at manifest.Value, kind kube.Kind) {
		if r, ok := resolve(p, at, kind); ok {
			all = append(all, r)
		}
	})
	return all
}

// references yields the references that charts make between their own objects. Where no object
// names a namespace, it passes over the kinds that cannot refer to another one.
func references(p *rule.Pass) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		more := true
		byName := func(at manifest.Value, kind kube.Kind) {
			if r, ok := resolve(p, at, kind); more && ok {
				more = yield(r)
			}
		}
		named := slices.ContainsFunc(p.All(), func(o *manifest.Object) bool { return o.Namespace != "" })
		for _, o := range p.All() {
			switch w, isWorkload := kube.AsWorkload(o); {
			case named && isWorkload:
				referringFields(w.PodSpec(), byName)
			case o.Group() == "admissionregistration.k8s.io", o.Group() == "apiregistration.k8s.io":
				referringFields(o.Root(), byName)
			case o.Group() == roleKind.Group:
				if role := o.Get("roleRef"); role.Get("kind").Str() == roleKind.Name {
					byName(role, roleKind)
				}
				for _, subject := range o.Get("subjects").Items() {
					if subject.Get("kind").Str() == serviceAccountKind.Name && (subject.Has("namespace") || o.Kind == "RoleBinding") {
						byName(subject, serviceAccountKind)
					}
				}
			case named && kube.KindOf(o) == kube.ServiceKind:
				if backends := p.Backends(kube.Service{Object: o}); len(backends) > 0 {
					more = yield(reference{o.Get("spec", "selector"), o.Namespace, backends[0].Object})
				}
			}
			if !more {
				return
			}
		}
		for _, backend := range p.RouteBackends() {
			if s, ok := p.ServiceOf(backend); ok && !yield(reference{backend.Value, backend.Namespace, s.Object}) {
				return
			}
		}
	}
}
