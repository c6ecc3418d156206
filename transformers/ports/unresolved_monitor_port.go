package ports

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// Prometheus drops every target that lacks the port, and reports nothing.
var unresolvedMonitorPort = rule.Rule{
	ID: "unresolved-monitor-port",
	Run: func(p *rule.Pass) {
		v := viewOf(p)
		for _, monitor := range p.Monitors() {
			if monitor.Get("spec", "selector").Unknown() {
				continue
			}
			selected := p.Monitored(monitor)
			// Some monitors list two names for one port, to suit two versions of a chart.
			scraped := map[[2]string]bool{}
			for _, e := range monitor.Endpoints() {
				scraped[[2]string{scrapedPort(e).Str(), e.Get("path").Str()}] = true
			}
			for _, e := range monitor.Endpoints() {
				ref := scrapedPort(e)
				if ref.Str() == "" || ref.Unknown() {
					continue
				}
				check, ofServices := v.checkPodEndpoint, ref.Key() == "port" && !monitor.OfPods()
				if ofServices {
					check = v.checkServiceEndpoint
				}
				if f, meant, broken := check(selected, ref); broken && (meant == "" || !scraped[[2]string{meant, e.Get("path").Str()}]) {
					if f.RestsOn = rule.AllPods; ofServices {
						p.ReportSelected(selected.Services[0].Object, f)
					} else {
						p.ReportSelected(selected.Pods.Workloads[0].Object, f)
					}
				}
			}
		}
	},
}

// scrapedPort returns the one field of an endpoint that prometheus-operator reads.
func scrapedPort(endpoint manifest.Value) kube.PortRef {
	for _, field := range []string{"port", "portNumber"} {
		if v := endpoint.Get(field); v.Str() != "" {
			return kube.PortRef{Value: v}
		}
	}
	return kube.PortRef{Value: endpoint.Get("targetPort")}
}

// isPattern reports whether a monitor's port name, which is an anchored regex, can match another name than itself.
func isPattern(name string) bool { return regexp.QuoteMeta(name) != name }

// compilePattern returns nil for a pattern that Prometheus refuses.
func compilePattern(pattern string) *regexp.Regexp {
	re, _ := regexp.Compile("^(?:" + pattern + ")$")
	return re
}

func matchesAny[P anyPort](pattern string, ports []P) bool {
	re := compilePattern(pattern)
	return re != nil && slices.ContainsFunc(ports, func(p P) bool { return re.MatchString(p.Name()) })
}

// monitoredServices are the Services that a ServiceMonitor selects.
type monitoredServices struct {
	services []*service // one for each selector and list of ports
	ports    table[kube.ServicePort]
	unknown  bool
	matches  map[string]serviceMatch
}

// A serviceMatch is the Service port that a monitor means.
type serviceMatch struct {
	match
	port kube.ServicePort
}

func (v *view) monitoredServices(selected *kube.Monitored) *monitoredServices {
	return v.monitored.get(selected, func() (*monitoredServices, int) {
		m := &monitoredServices{matches: map[string]serviceMatch{}}
		for _, s := range distinctBy(selected.Services, func(s kube.Service) string { return fmt.Sprintf("%p%s", v.SelectionOf(s), portsText(s)) }) {
			s := v.service(s)
			m.services, m.ports.all, m.unknown = append(m.services, s), append(m.ports.all, s.ports.all...), m.unknown || s.unknown
		}
		return m, len(selected.Services) + len(m.ports.all)
	})
}

// checkServiceEndpoint also returns the name that the finding would have the endpoint use.
func (v *view) checkServiceEndpoint(selected *kube.Monitored, ref kube.PortRef) (f rule.Finding, meant string, broken bool) {
	all := v.monitoredServices(selected)
	if _, has := all.ports.named(ref.Str(), anyProtocol); has || all.unknown || len(all.ports.all) == 0 || isPattern(ref.Str()) && matchesAny(ref.Str(), all.ports.all) {
		return f, "", false
	}
	m, ok := all.matches[ref.Str()]
	if !ok {
		m = all.match(ref)
		all.matches[ref.Str()] = m
	}
	f = m.conclude(rule.Finding{
		At:      ref.Value,
		Message: fmt.Sprintf("no selected Service has a port named %q, so nothing is scraped", ref.Str()),
		Remedy:  "name one of their ports: " + kube.DescribeAll(all.ports.all),
	})
	if port := m.port; port.Exists() && port.Name() == "" {
		name := kube.DNSLabel.Free(func(string) bool { return false }, ref.Name(), "metrics")
		f.Remedy = fmt.Sprintf("name port %d of Service %s %q, and use that here", port.Number(), port.Service.Name, name)
		f.Fix, f.Suggestion = []manifest.Edit{port.Get("name").Set(name), ref.Set(name)}, true
	}
	return f, m.id.Name, true
}

// match finds the ports whose number or target the reference holds instead of their name.
func (all *monitoredServices) match(ref kube.PortRef) serviceMatch {
	var meant []kube.ServicePort
	var others []*service
	for _, s := range all.services {
		if port, ok := s.port(ref); ok {
			meant = append(meant, port)
		} else {
			others = append(others, s)
		}
	}
	meant = append(meant, portsTargeting(ref.Str(), others...)...)
	confidence, because := proven, "port %s of Service %s leads there"
	if len(meant) == 0 {
		meant, confidence, because = all.ports.all, guessed, "port %s of Service %s is the only one"
	}
	port := meant[0]
	if slices.ContainsFunc(meant, func(p kube.ServicePort) bool { return p.Name() != port.Name() }) {
		return serviceMatch{}
	}
	m := match{
		id: kube.PortID{Name: port.Name()}, confidence: confidence, evidence: []*manifest.Object{port.Service.Object},
		because: fmt.Sprintf(because, kube.Describe(port), port.Service.Name), requires: []manifest.Edit{port.Get("name").Require()},
	}
	if namesakes := slices.Collect(all.ports.find(m.id)); len(namesakes) > len(meant) {
		m = m.doubt("another selected Service has that name for a different port")
	}
	return serviceMatch{m, port}
}

// checkPodEndpoint is checkServiceEndpoint for a field that refers to a container's port.
func (v *view) checkPodEndpoint(selected *kube.Monitored, ref kube.PortRef) (f rule.Finding, meant string, broken bool) {
	pods, name, number, nameOnly := v.podSet(selected.Pods), ref.Name(), ref.Number(), ref.Key() == "port"
	f = rule.Finding{
		At:      ref.Value,
		Message: fmt.Sprintf("no selected pod has a port named %q, so nothing is scraped", ref.Str()),
		Remedy:  "declare the port in the pod, or use one that it has",
	}
	var m match
	switch {
	case number != 0 && nameOnly && len(pods.pods) > 0:
		m = match{confidence: proven, because: "the field takes a name, not a number", evidence: pods.evidence()}
		m.id = pods.agreed(func(p *pod) kube.PortID {
			port, _ := p.ports.numbered(number, kube.TCP)
			return p.ports.id(port, kube.TCP)
		})
	case pods.ports.lacksNumber(number, anyProtocol):
		f.Message = fmt.Sprintf("no selected pod declares port %d, so nothing is scraped", number)
		m = v.matchServiceNumber(selected, pods, number)
	case !pods.ports.lacks(name, kube.TCP), isPattern(name) && matchesAny(name, pods.ports.all):
		return f, "", false
	default:
		m = pods.resolve(name, kube.TCP).weighed()
	}
	if nameOnly {
		m.id.Number = 0
	} else if ref.Key() == "portNumber" {
		m.id.Name = ""
	}
	m.requires = pods.requires(m.id, kube.TCP)
	return m.conclude(f), m.id.Name, true
}

// matchServiceNumber finds the pods' port for a monitor that has the number of their Service instead.
func (v *view) matchServiceNumber(selected *kube.Monitored, pods *podSet, number int) match {
	from, ok := v.monitoredServices(selected).ports.numbered(number, kube.TCP)
	if !ok {
		from = pods.pods[0].traffic().forwards[number].from
	}
	id := pods.agreed(func(p *pod) kube.PortID {
		port, _ := p.ports.numbered(p.reach(from), kube.TCP)
		return p.ports.id(port, kube.TCP)
	})
	if id.IsZero() {
		return match{evidence: pods.evidence()}
	}
	return match{id: id, because: fmt.Sprintf("that is the port of Service %s, which leads to %s", from.Service.Name, id), evidence: pods.evidence()}
}
