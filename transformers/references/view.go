package references

import (
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
)

// A view holds the references that miss, and what tells which object each was meant for.
type view struct {
	*kube.Index
	dangling []reference
	keyed    []keyedReference
	used     map[use]bool

	// These are built on first use, which most inputs never make.
	mentions  map[string]bool
	spare     map[scope]suggest.Index
	unsettled map[scope]bool
}

// A keyedReference names keys of a ConfigMap that is in the input.
type keyedReference struct {
	reference
	to *manifest.Object
}

// A use is an object that some reference reaches. A ServiceAccount needs both a pod and a binding.
type use struct {
	*manifest.Object
	bySubject bool
}

// A scope is where spare objects are looked for: those that no reference of that sort reaches.
type scope struct {
	kind      kube.Kind
	namespace string
	bySubject bool
}

func viewOf(p *rule.Pass) *view {
	return rule.Shared(p, func() *view {
		v := &view{Index: p.Index, used: map[use]bool{}}
		for _, o := range p.All() {
			for _, ref := range referencesOf(o) {
				v.add(ref)
			}
		}
		return v
	})
}

func (v *view) add(ref reference) {
	found := v.Candidates(ref.kind, ref.namespace.Str(), ref.name.Str())
	for _, o := range found[:min(len(found), few)] {
		v.used[use{o, ref.isSubject()}] = true
	}
	switch {
	case !ref.certain():
	case len(found) == 0 && !slices.Contains(builtIn[ref.kind], ref.name.Str()):
		v.dangling = append(v.dangling, ref)
	case len(found) == 1 && len(ref.keys) > 0:
		v.keyed = append(v.keyed, keyedReference{ref, found[0]})
	}
}

// few bounds the work for a name that the input has many times over.
const few = 16

// builtIn lists what Kubernetes, OpenShift or Istio puts into every namespace.
var builtIn = map[kube.Kind][]string{
	kube.ConfigMapKind:      {"kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"},
	kube.ServiceAccountKind: {"default", "builder", "deployer"},
}

// isSpare reports whether nothing in the input uses the object in the way that ref would.
func (v *view) isSpare(o *manifest.Object, bySubject bool) bool {
	if v.used[use{o, bySubject}] {
		return false
	}
	if kube.KindOf(o) == kube.ServiceAccountKind && bySubject {
		return v.used[use{o, false}] // one that no pod runs as needs no binding
	}
	return !v.isMentioned(o.Name) && !isFoundByLabel(o)
}

// nearName returns the one spare object in the reference's namespace that has a near name, or nil.
func (v *view) nearName(ref reference) *manifest.Object {
	if v.spare == nil {
		v.indexSpare()
	}
	for _, namespace := range []string{ref.namespace.Str(), ""} {
		if name, ok := v.spare[scope{ref.kind, namespace, ref.isSubject()}].Near(ref.name.Str()); ok {
			return v.Find(ref.kind, namespace, name)
		}
	}
	return nil
}

func (v *view) indexSpare() {
	names := map[scope][]string{}
	for _, o := range slices.Concat(v.OfKind(kube.ConfigMapKind), v.OfKind(kube.ServiceAccountKind)) {
		for _, bySubject := range []bool{false, true} {
			if s := (scope{kube.KindOf(o), o.Namespace, bySubject}); (!bySubject || s.kind == kube.ServiceAccountKind) && v.isSpare(o, bySubject) {
				names[s] = append(names[s], o.Name)
			}
		}
	}
	v.spare = map[scope]suggest.Index{}
	for s := range names {
		v.spare[s] = suggest.NewIndex(names[s])
	}
}

// mayAppear reports whether something in the input may create what the reference names,
// or may turn out to be it once its variables are filled in.
func (v *view) mayAppear(ref reference) bool {
	if v.unsettled == nil {
		v.unsettled = map[scope]bool{}
		for _, o := range slices.Concat(v.OfKind(kube.ConfigMapKind), v.OfKind(kube.ServiceAccountKind)) {
			if kube.IsUnsettled(o.Get("metadata", "namespace")) {
				v.unsettled[scope{kind: kube.KindOf(o)}] = true
			} else if kube.HasUnsettledName(o) {
				v.unsettled[scope{kind: kube.KindOf(o), namespace: o.Namespace}] = true
			}
		}
	}
	return v.unsettled[scope{kind: ref.kind}] || v.unsettled[scope{kind: ref.kind, namespace: ref.namespace.Str()}] || v.isMentioned(ref.name.Str())
}
