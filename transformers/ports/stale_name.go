package ports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/suggest"
)

// A staleName is the match for a name that pods lack, before its second piece of
// evidence is weighed. The name may belong to a container that we cannot see, so a
// likely candidate is proven only if something ties the name itself to it.
type staleName struct {
	match
	name string

	// port is the candidate in the first pod.
	port kube.ContainerPort

	// from is the Service port that points to the candidate, if one does.
	from kube.ServicePort

	// tie says what links the name to the candidate, if anything does.
	tie string
}

// weighed returns the match with the tie, or its lack, taken into account.
func (s staleName) weighed() match {
	switch {
	case s.confidence < likely:
		return s.match
	case s.tie == "":
		return s.doubt(fmt.Sprintf("nothing shows that %q meant that port", s.name))
	}
	s.confidence, s.because = proven, s.because+", and "+s.tie
	return s.match
}

// resolve finds the port that a stale name means in all of the pods.
func (s *podSet) resolve(name, protocol string) staleName {
	key := kube.PortID{Name: name, Protocol: protocol}
	if found, ok := s.matches[key]; ok {
		return found
	}
	all := s.pods[0].resolve(name, protocol)
	id := s.agreed(func(p *pod) kube.PortID { return p.resolve(name, protocol).id })
	disagree := !all.id.IsZero() && id.IsZero()
	for _, p := range s.pods[1:] {
		one := p.resolve(name, protocol)
		if disagree = disagree || one.confidence < all.confidence; all.tie == "" {
			all.tie = one.tie
		}
	}
	if all.id = id; disagree {
		all = staleName{match: match{because: fmt.Sprintf("%s and the other selected workloads do not agree on a candidate", s.pods[0])}}
	}
	all.evidence, all.requires = slices.Concat(all.evidence, s.evidence()), s.requires(all.id, protocol)
	if s.matches == nil {
		s.matches = map[kube.PortID]staleName{}
	}
	s.matches[key] = all
	return all
}

// resolve reads every Service port that targets a name which the pod lacks. All uses
// of one name in one pod meant one port, so the result holds for each of them.
func (p *pod) resolve(name, protocol string) staleName {
	t, key := p.traffic(), kube.PortID{Name: name, Protocol: protocol}
	found, ok := t.matches[key]
	if !ok {
		if found = t.search(key); found.port.Exists() {
			found.id = p.ports.id(found.port, protocol)
			found.requires = (&podSet{pods: []*pod{p}}).requires(found.id, protocol)
		}
		found.name = name
		t.matches[key] = found
	}
	return found
}

func (t *traffic) search(stale kube.PortID) staleName {
	var found staleName
	for _, from := range t.stale[stale] {
		switch next := t.pick(from); {
		case next.because == "":
			continue
		case next.confidence < likely:
			return next
		case found.confidence < likely:
			found = next
		case next.port.Number() != found.port.Number():
			return staleName{match: match{because: fmt.Sprintf("Services use that name for both port %s and port %s", kube.Describe(found.port), kube.Describe(next.port))}}
		}
		if len(found.evidence) < few {
			found.evidence = append(found.evidence, from.Service.Object)
		}
		if from.Name() == stale.Name {
			found.tie = fmt.Sprintf("the Service calls it %q", stale.Name)
		}
	}
	switch namesake, _ := t.ports.named(stale.Name, anyProtocol); {
	case found.confidence < likely:
		return guess(stale, t.ports.all, func(port kube.ContainerPort) bool {
			return slices.ContainsFunc(t.stale[stale], func(from kube.ServicePort) bool {
				_, claimed := t.rival(port, from, false)
				return claimed
			})
		})
	case found.tie != "":
	case strings.Contains("-"+found.port.Name()+"-", "-"+stale.Name+"-"):
		found.tie = fmt.Sprintf("that name contains %q", stale.Name)
	case namesake.Number() == found.port.Number():
		found.tie = fmt.Sprintf("%q is the same number on %s", stale.Name, namesake.Protocol())
	case slices.Contains(probedNames(found.port.Container), stale.Name):
		found.tie = fmt.Sprintf("a probe uses %q too", stale.Name)
	}
	return found
}

// pick returns the pod's port that has a Service port's number or its name.
func (t *traffic) pick(from kube.ServicePort) staleName {
	undecided := func(format string, args ...any) staleName {
		return staleName{match: match{because: fmt.Sprintf(format, args...)}}
	}
	like := t.lookalikes(from)
	if len(like) == 0 || like[0].Number() == 0 {
		return staleName{}
	}
	port := like[0]
	if i := slices.IndexFunc(like, func(p kube.ContainerPort) bool { return p.Number() != port.Number() }); i >= 0 {
		return undecided("it could mean port %s or port %s", kube.Describe(port), kube.Describe(like[i]))
	}
	// One likeness may be chance: a webhook's Service has port 443, and so may the pod, for its public side.
	both := port.Number() == from.Number() && port.Name() != "" && port.Name() == from.Name()
	if other, ok := t.rival(port, from, !both); ok {
		return undecided("the pod's port %s already serves another port of Service %s", kube.Describe(port), other.Service.Name)
	}
	because := fmt.Sprintf("Service %s uses that name for port %d, and %s", from.Service.Name, from.Number(), likeness(from, port))
	return staleName{match: match{confidence: likely, because: because}, port: port, from: from}
}

// likeness says what a pod's port has in common with a Service's.
func likeness(from kube.ServicePort, port kube.ContainerPort) string {
	switch {
	case port.Number() != from.Number():
		return fmt.Sprintf("the Service and the pod both have a port %q", port.Name())
	case port.Name() == "":
		return fmt.Sprintf("the pod declares port %d", port.Number())
	}
	return fmt.Sprintf("the pod calls port %d %q", port.Number(), port.Name())
}

// guess names a candidate for a suggestion, among the ports that are not taken. Neither
// kind of guess is safe: the port that was meant is often not declared at all.
func guess(stale kube.PortID, ports kube.ContainerPorts, taken func(kube.ContainerPort) bool) staleName {
	const many = 32 // among more, a similar name is chance
	if len(ports) > many {
		return staleName{}
	}
	ports = ports.Where(func(p kube.ContainerPort) bool { return p.Protocol() == stale.Protocol && (taken == nil || !taken(p)) })
	candidate := func(port kube.ContainerPort, format string) staleName {
		return staleName{match: match{because: fmt.Sprintf(format, kube.Describe(port))}, port: port}
	}
	switch alike := ports.Where(func(p kube.ContainerPort) bool { return similar(stale.Name, p.Name()) }); {
	case len(alike) == 1:
		return candidate(alike[0], "port %s has a similar name")
	case len(ports) == 1:
		return candidate(ports[0], "only port %s is left")
	}
	return staleName{}
}

func similar(a, b string) bool {
	_, near := suggest.Closest(a, []string{b})
	return b != "" && (near || strings.HasPrefix(a, b) || strings.HasPrefix(b, a) || strings.HasSuffix(a, b) || strings.HasSuffix(b, a))
}
