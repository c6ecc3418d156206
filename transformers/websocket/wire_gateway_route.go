package websocket

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

// reroute leads HTTPRoutes to the port, which no route reaches yet. It looks at those
// that lead to another port of its Service, and reports whether any can be used.
func (d declaredPort) reroute(p *rule.Pass, ports []kube.ServicePort) bool {
	var meant, others []route
	for _, port := range ports {
		for _, b := range routesOf(p).byService[port.Service] {
			current, _ := port.Service.Port(b.Port)
			target := current.Reaches(d.pod.Workload)
			switch {
			case !isHTTPRouteBackend(b), kube.ServesOnlyAMesh(b.Object()), p.Excluded(b.Object()), b.Port.Unknown(), port.Number() == 0:
			case d.all.has(d.container, target): // another entry's websockets
			case isOnlyForWebsockets(b.Rule) && !d.pod.usedByOther(d.container, target): // which may be a proxy that clients must pass
				meant = append(meant, route{b, port})
			case b.Rule.Get("backendRefs").Len() == 1:
				others = append(others, route{b, port})
			}
		}
	}
	if len(meant) == 0 {
		return d.addUpgradeRules(p, others)
	}
	var fix []manifest.Edit
	for _, r := range meant {
		fix = append(fix, r.Port.Set(r.port.Number()))
	}
	d.request(p, meant[0].Port.Value, d.statement()+", but this rule for websockets leads to another port",
		"use the Service's port "+kube.Describe(meant[0].port), fix...)
	return true
}

func isOnlyForWebsockets(routeRule manifest.Value) bool {
	matches := routeRule.Get("matches").Items()
	return len(matches) > 0 && !slices.ContainsFunc(matches, func(match manifest.Value) bool { return !matchesWebsockets(match) })
}

// addUpgradeRules gives each rule a twin that takes its websocket handshakes to the port.
// That exposes the port, so it is a suggestion unless the entry names the edge.
func (d declaredPort) addUpgradeRules(p *rule.Pass, routes []route) bool {
	const mostRules = 16
	var fix []manifest.Edit
	var names []string
	var at manifest.Value
	added, done := map[*manifest.Object]int{}, map[string]bool{}
	for _, r := range routes {
		rules, id := r.Rule.Parent(), r.Object().String()+r.Rule.Path().String()
		// A policy, such as one for authentication, may attach to a rule by its name, and would miss the twin.
		// A value that we do not know, such as a header from a Secret, cannot be copied.
		if r.Rule.Has("name") || r.Rule.Unknown() || rules.Len()+added[r.Object()] >= mostRules || done[id] {
			continue
		}
		if len(fix) == 0 {
			at = rules
		}
		added[r.Object()]++
		fix, names, done[id] = append(fix, rules.Append(upgradeRule(r))), append(names, r.Object().String()), true
	}
	if len(fix) == 0 {
		return false
	}
	message := d.statement() + ", which no HTTPRoute reaches"
	remedy := "add a rule that sends requests with Upgrade: websocket there, in " + phrase.ListUpTo(3, kube.Distinct(names))
	if d.entry.Edge == EdgeGatewayAPI {
		d.request(p, at, message, remedy, fix...)
	} else {
		p.Report(rule.Finding{
			Severity: rule.Warning, At: at, Fix: fix, Suggestion: true, RestsOn: rule.Absence,
			Message: message, Remedy: fmt.Sprintf("%s, as edge: %s does", remedy, EdgeGatewayAPI),
		})
	}
	return true
}

type ruleSpec struct {
	Matches     []matchSpec      `json:"matches"`
	Filters     manifest.Value   `json:"filters,omitzero"`
	BackendRefs []backendRefSpec `json:"backendRefs"`
	Timeouts    timeoutsSpec     `json:"timeouts"`
}

type matchSpec struct {
	Path        manifest.Value `json:"path,omitzero"`
	Method      manifest.Value `json:"method,omitzero"`
	QueryParams manifest.Value `json:"queryParams,omitzero"`
	Headers     []any          `json:"headers"` // the rule's own, and a headerSpec
}

type headerSpec struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type backendRefSpec struct {
	Name      manifest.Value `json:"name"`
	Namespace manifest.Value `json:"namespace,omitzero"`
	Port      int            `json:"port"`
	Weight    manifest.Value `json:"weight,omitzero"`
	Filters   manifest.Value `json:"filters,omitzero"`
}

type timeoutsSpec struct {
	Request string `json:"request"`
}

// upgradeRule keeps a rule's matches and filters. It wins over that rule by matching one more header.
func upgradeRule(r route) ruleSpec {
	spec := ruleSpec{
		Filters:     r.Rule.Get("filters"),
		BackendRefs: []backendRefSpec{{r.Service, r.Get("namespace"), r.port.Number(), r.Get("weight"), r.Get("filters")}},
		Timeouts:    timeoutsSpec{noTimeout},
	}
	matches := r.Rule.Get("matches").Items()
	if len(matches) == 0 {
		matches = []manifest.Value{{}}
	}
	for _, match := range matches {
		var headers []any
		for _, header := range match.Get("headers").All {
			headers = append(headers, header)
		}
		if _, named := kube.Named(match.Get("headers"), "Upgrade"); !named {
			headers = append(headers, headerSpec{"Upgrade", "websocket"})
		}
		spec.Matches = append(spec.Matches, matchSpec{match.Get("path"), match.Get("method"), match.Get("queryParams"), headers})
	}
	return spec
}
