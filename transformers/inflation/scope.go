package inflation

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
)

// wellKnownGroups hold the custom kinds that charts use without bringing their CRDs.
// By those CRDs, a kind of these is namespaced unless its name says otherwise.
var wellKnownGroups = []string{
	"monitoring.coreos.com", "cert-manager.io", "gateway.networking.k8s.io", "autoscaling.k8s.io", "keda.sh",
	"networking.istio.io", "security.istio.io", "traefik.io", "traefik.containo.us", "external-secrets.io", "route.openshift.io",
}

// scopes says of each kind that a CRD in the input defines whether it is namespaced.
type scopes map[kube.Kind]bool

func scopesOf(p *rule.Pass) scopes {
	s := scopes{}
	for _, o := range inAnyView(p) {
		if !o.IsCRD() {
			continue
		}
		if scope := o.Outline().Get("spec", "scope"); !scope.Unknown() {
			s[kube.DefinedKind(o)] = scope.Str() != "Cluster"
		}
	}
	return s
}

// namespaced reports whether the object's kind is. If that is not known, it is what the kind's name suggests.
func (s scopes) namespaced(o *manifest.Object) (namespaced, known bool) {
	if namespaced, known = schema.Namespaced(o.Group(), o.Kind); known {
		return namespaced, true
	}
	if namespaced, known = s[kube.KindOf(o)]; known {
		return namespaced, true
	}
	return !soundsClusterWide(o.Kind), slices.Contains(wellKnownGroups, o.Group())
}

// soundsClusterWide is true of ClusterIssuer and GatewayClass. A plain Cluster is a database's or the like.
func soundsClusterWide(kind string) bool {
	return strings.HasPrefix(kind, "Cluster") && kind != "Cluster" || strings.HasSuffix(kind, "Class")
}

// lacksNamespace reports whether the object is known to need a namespace, and names none.
func (s scopes) lacksNamespace(o *manifest.Object) bool {
	if o.Namespace != "" {
		return false
	}
	namespaced, known := s.namespaced(o)
	return namespaced && known
}
