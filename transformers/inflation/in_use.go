package inflation

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// stillNeeded says why each of these objects must not be removed, for those that must not:
// it is marked keep, or an object of the cluster that stays refers to it.
func stillNeeded(p *rule.Pass, leaving []*manifest.Object) map[*manifest.Object]string {
	why, leaves, byName := map[*manifest.Object]string{}, map[*manifest.Object]bool{}, map[string][]*manifest.Object{}
	for _, o := range leaving {
		if isKept(o) {
			why[o] = "it has " + kube.ResourcePolicyKey + ": keep"
		} else if leaves[o] = !p.Excluded(o); leaves[o] && o.Name != "" && !runsToCompletion(o) {
			byName[o.Name] = append(byName[o.Name], o)
		}
	}
	if len(byName) == 0 {
		return why
	}
	var staying []*manifest.Object
	for _, u := range p.Units {
		staying = append(staying, slices.DeleteFunc(u.Objects(), func(o *manifest.Object) bool { return leaves[o] || o.Removed() || o.IsCRD() })...)
	}
	for i := 0; i < len(staying); i++ {
		user := staying[i]
		for v := range user.Root().Walk {
			for _, o := range byName[v.Str()] {
				if leaves[o] && refersTo(v, o) {
					why[o], leaves[o], staying = user.String()+" uses it", false, append(staying, o)
				}
			}
		}
	}
	return why
}

// refersTo reports whether a value that holds an object's name is a reference to it. References
// name the kind beside the name or in their keys, as roleRef and secretKeyRef do, in custom kinds too.
func refersTo(name manifest.Value, o *manifest.Object) bool {
	ref, path := name.Parent(), name.Path()
	if kube.KindOf(o) == (kube.Kind{Name: "Namespace"}) {
		return name.Key() == "namespace"
	}
	namespace := name.Object().Namespace
	if ref.Has("namespace") {
		namespace = ref.Get("namespace").Str()
	}
	if !kube.MayBeOneNamespace(namespace, o.Namespace) || path[0].Key == "metadata" {
		return false
	}
	if name.Key() == "name" && ref.Has("kind") {
		return ref.Get("kind").Str() == o.Kind
	}
	keys := strings.ToLower(path[max(len(path)-3, 0):].String())
	if kube.KindOf(o) == kube.ServiceKind {
		keys = strings.NewReplacer("serviceaccount", "", "backendref", "service").Replace(keys)
	}
	return strings.Contains(keys, strings.ToLower(o.Kind))
}
