package ports

import (
	"fmt"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// The Service may come from elsewhere, so this is never more than a warning.
var missingBackendService = rule.Rule{
	ID: "missing-backend-service",
	Run: func(p *rule.Pass) {
		for _, route := range p.Routes() {
			checkBackendKinds(p, route)
		}
		type route struct {
			from            *manifest.Object
			namespace, name string
		}
		reported := map[route]bool{}
		for _, b := range p.RouteBackends() {
			r := route{b.Object(), b.Namespace, b.Service.Str()}
			if reported[r] || !routesToService(b) || !expectsService(p, b) || len(p.Candidates(kube.ServiceKind, r.namespace, r.name)) > 0 {
				continue
			}
			reported[r] = true
			message := fmt.Sprintf("the input has no Service %q", r.name)
			if r.namespace != r.from.Namespace {
				message += " in " + r.namespace
			}
			f := rule.Finding{Severity: rule.Warning, At: b.Service, Message: message, Remedy: "correct the name, or make sure that something else creates the Service"}
			if owner := rule.Shared(p, func() serviceOwners { return serviceOwnersIn(p.Index) }).of(r.namespace, r.name); owner != nil {
				f.Severity, f.Message = rule.Info, fmt.Sprintf("%s (not certain: the operator of %s may create it)", message, owner)
				p.Report(f)
			} else {
				p.ReportMissing(r.namespace, f)
			}
		}
	},
}

// checkBackendKinds finds a misspelt Service, and another project's kind without its group.
func checkBackendKinds(p *rule.Pass, route *manifest.Object) {
	for _, routeRule := range route.Get("spec", "rules").All {
		for _, ref := range routeRule.Get("backendRefs").All {
			if kind := kube.KindIn(ref, kube.ServiceKind); kind.Group == "" && kind != kube.ServiceKind && !kube.IsUnsettled(ref.Get("kind")) {
				p.Report(rule.Finding{
					Severity: rule.Warning, At: ref.Get("kind"), RestsOn: rule.Absence,
					Message: fmt.Sprintf("a backendRef without a group must be a Service, and this is a %q", kind.Name),
					Remedy:  "write Service, or set group to that kind's API group",
				})
			}
		}
	}
}

// expectsService reports whether the input is where the backend's Service should be.
func expectsService(p *rule.Pass, b kube.RouteBackend) bool {
	if b.Namespace == "flux-system" && b.Service.Str() == "webhook-receiver" { // Flux's own, which its operator may install
		return false
	}
	return b.Namespace == b.Object().Namespace || p.HasNamespace(b.Namespace)
}

// routesToService reports whether the backend names a Service that we can look up,
// and not an action of AWS's load balancer or one of Traefik's own services.
func routesToService(b kube.RouteBackend) bool {
	return b.Service.Str() != "" && !b.Service.Unknown() && !b.Get("namespace").Unknown() &&
		b.Port.Name() != "use-annotation" && !strings.Contains(b.Service.Str(), "@")
}
