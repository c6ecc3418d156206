package ports

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// serviceOwners holds the custom resources whose operators may create Services. An operator names
// them after the resource, as in "db-rw", or after its kind, as in "prometheus-operated".
type serviceOwners map[namespacedName]*manifest.Object

type namespacedName struct{ namespace, name string }

func serviceOwnersIn(x *kube.Index) serviceOwners {
	owners := serviceOwners{}
	for _, o := range slices.Backward(x.All()) {
		if kube.IsCustom(o) && !createsNoService(o) {
			for _, name := range []string{o.Name, strings.ToLower(o.Kind)} {
				owners[namespacedName{o.Namespace, name}], owners[namespacedName{kube.AnyNamespace, name}] = o, o
			}
		}
	}
	return owners
}

// createsNoService knows the kinds that commonly share an app's name. What Flux's and Argo CD's own create is a unit of the cluster.
func createsNoService(o *manifest.Object) bool {
	endsIn := func(text string, endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
	}
	return endsIn(o.Group(), ".toolkit.fluxcd.io", "cert-manager.io", "traefik.io", "istio.io", "volsync.backube", "keda.sh") ||
		o.Group() == "argoproj.io" && endsIn(o.Kind, "Application", "ApplicationSet", "AppProject") ||
		endsIn(o.Kind, "Secret", "Monitor", "Scrape", "Probe", "Rule", "Policy", "Route", "Dashboard", "Config")
}

// of returns a resource whose name or kind is a run of words in the Service's name, or nil.
func (owners serviceOwners) of(namespace, service string) *manifest.Object {
	const longest = 63
	if namespace == "" {
		namespace = kube.AnyNamespace
	}
	words := strings.Split(service[:min(len(service), longest)], "-")
	for length := len(words); length > 0; length-- {
		for start := 0; start+length <= len(words); start++ {
			for _, in := range []string{namespace, ""} {
				if o := owners[namespacedName{in, strings.Join(words[start:start+length], "-")}]; o != nil {
					return o
				}
			}
		}
	}
	return nil
}
