package ports

import (
	"fmt"
	"slices"
	"sync"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// To server-side apply, number and protocol are the key of a container's ports, and a key may occur once.
var duplicatePort = rule.Rule{
	ID:    "duplicate-port",
	Phase: rule.Normalize,
	Run: func(p *rule.Pass) {
		m := merger{
			Pass: p, refs: sync.OnceValue(func() *references { return referencesIn(p.Index) }),
			interchangeable: map[scopedPair]bool{}, kept: map[scopedName]bool{}, dropped: map[scopedName]string{},
		}
		for _, w := range p.Workloads() {
			for _, c := range allContainers(w) {
				m.check(c)
			}
		}
	},
}

// A merger remembers the names that a turn's fixes keep and drop, so that none takes away what another relies on.
type merger struct {
	*rule.Pass
	refs            func() *references
	interchangeable map[scopedPair]bool
	kept            map[scopedName]bool
	dropped         map[scopedName]string // for the name that replaces it
}

// A scopedName is a name in a scope or, with none, in the workload itself.
type scopedName struct {
	scope    *scope
	workload *manifest.Object
	name     string
}

type scopedPair struct {
	scope      *scope
	drop, keep string
}

func (m merger) check(c kube.Container) {
	ports := &table[kube.ContainerPort]{all: c.Ports()}
	seen := map[kube.Socket]kube.ContainerPort{}
	for _, port := range ports.all {
		socket := kube.Socket{Number: port.Number(), Protocol: port.Protocol()}
		if first, repeated := seen[socket]; !repeated {
			seen[socket] = port
		} else if socket.Number != 0 && !port.Unknown() && !first.Unknown() {
			seen[socket] = m.merge(first, port, ports)
		}
	}
}

// merge reports two ports of one socket, and returns the one that stays.
func (m merger) merge(first, second kube.ContainerPort, ports *table[kube.ContainerPort]) kube.ContainerPort {
	f := rule.Finding{
		Severity: rule.Error,
		At:       second.Value,
		Message:  fmt.Sprintf("%s port %s is already declared as %s, which server-side apply refuses", second.Protocol(), kube.Describe(second), kube.Describe(first)),
		Remedy:   "each name has references that cannot take the other, so change those and remove one entry",
	}
	choices := m.choices(first, second, ports)
	if field := differsIn(first, second); field != "" {
		f.Remedy, choices = fmt.Sprintf("they differ in %s too, so remove one or change its number", field), nil
	}
	if len(choices) == 0 {
		m.Report(f)
		return first
	}
	c := choices[0]
	if user := m.otherUser(c); user != nil {
		f.Suggestion, f.Message = true, f.Message+cannotFollow(user, c.drop.Name())
		if last := choices[len(choices)-1]; m.otherUser(last) == nil {
			c = last
		}
	} else if unit := m.Unseen(c.drop.Object().Namespace); unit != "" && c.losesName() {
		f.Suggestion, f.Message = true, fmt.Sprintf("%s; %s was not inspected, and may use the name %q", f.Message, unit, c.drop.Name())
	}
	f.Remedy = "keep only " + kube.Describe(c.keep)
	if !m.reserve(c) {
		m.Report(f) // the next turn decides
		return first
	}
	edits, outside := m.redirect(c)
	if len(edits) > 0 {
		f.Remedy += fmt.Sprintf(", and point what names %q at it", c.drop.Name())
	}
	if f.RestsOn = rule.Absence; outside {
		f.RestsOn = rule.AllPods
	}
	f.Fix = slices.Concat(edits, []manifest.Edit{c.drop.Delete()})
	m.Report(f)
	return c.keep
}

// differsIn returns a field, other than the name, in which two ports of one number and protocol differ.
func differsIn(a, b kube.ContainerPort) string {
	for _, port := range []kube.ContainerPort{a, b} {
		for field := range port.Fields() {
			if field != "name" && field != "protocol" && (a.Has(field) || b.Has(field)) && !a.Get(field).Equal(b.Get(field)) {
				return field
			}
		}
	}
	return ""
}

// A choice is one of the two ways to merge.
type choice struct{ keep, drop kube.ContainerPort }

// losesName reports whether the workload has one name less afterwards.
func (c choice) losesName() bool { return c.drop.Name() != "" && c.drop.Name() != c.keep.Name() }

// choices returns those in which every reference can follow, the better one first.
func (m merger) choices(first, second kube.ContainerPort, ports *table[kube.ContainerPort]) []choice {
	if kube.PortName.Fault(first.Name()) != "" && kube.PortName.Fault(second.Name()) == "" {
		first, second = second, first
	}
	return slices.DeleteFunc([]choice{{first, second}, {second, first}}, func(c choice) bool {
		if !c.losesName() {
			return false
		}
		dropped, _ := ports.named(c.drop.Name(), anyProtocol)
		kept, named := ports.named(c.keep.Name(), anyProtocol)
		probed := len(followInContainer(c.drop.Container, c.drop.Name(), c.keep.Name())) > 0
		return !named || probed && dropped.Number() != kept.Number() || slices.ContainsFunc(m.refs().scopes[c.drop.Object()], func(s *scope) bool {
			return !m.canFollow(scopedPair{s, c.drop.Name(), c.keep.Name()})
		})
	})
}

// canFollow reports whether a scope's references can be edited, and reach the same under either name in all that they select.
func (m merger) canFollow(p scopedPair) bool {
	refs := p.scope.refs[p.drop]
	can, known := m.interchangeable[p]
	if known || len(refs) == 0 {
		return can || !known
	}
	can = !slices.ContainsFunc(refs, func(ref kube.PortRef) bool { return m.Excluded(ref.Object()) || ref.Object().Encrypted() }) &&
		!slices.ContainsFunc(p.scope.owners, func(o *manifest.Object) bool {
			ports := m.refs().ports(o)
			return !slices.Equal(socketsNamed(ports, p.drop), socketsNamed(ports, p.keep))
		})
	m.interchangeable[p] = can
	return can
}

func socketsNamed(ports *table[declared], name string) []kube.Socket {
	var sockets []kube.Socket
	for port := range ports.find(kube.PortID{Name: name}) {
		sockets = append(sockets, kube.Socket{Number: port.number, Protocol: port.Protocol()})
	}
	return kube.Distinct(sockets)
}

func (m merger) otherUser(c choice) *manifest.Object {
	if !c.losesName() {
		return nil
	}
	if slices.ContainsFunc(containerRefs(c.drop.Container), kube.PortRef.Unknown) {
		return c.drop.Object()
	}
	for _, s := range m.refs().scopes[c.drop.Object()] {
		if s.byVariable != nil {
			return s.byVariable
		}
	}
	return m.refs().others().of(c.drop.Name(), c.keep.Name())
}

// reserve records the choice, unless it collides with an earlier one of the turn.
func (m merger) reserve(c choice) bool {
	if !c.losesName() {
		return true
	}
	o, drop, keep := c.drop.Object(), c.drop.Name(), c.keep.Name()
	if m.kept[scopedName{nil, o, drop}] || m.dropped[scopedName{nil, o, keep}] != "" {
		return false
	}
	scopes := m.refs().scopes[o]
	if slices.ContainsFunc(scopes, func(s *scope) bool {
		refs, movedTo := len(s.refs[drop]), m.dropped[scopedName{s, nil, drop}]
		// A few references may be moved twice, so that each fix is whole by itself.
		moved := movedTo != "" && (movedTo != keep || refs > few)
		return m.kept[scopedName{s, nil, drop}] || refs > 0 && (moved || m.dropped[scopedName{s, nil, keep}] != "")
	}) {
		return false
	}
	m.kept[scopedName{nil, o, keep}], m.dropped[scopedName{nil, o, drop}] = true, keep
	for _, s := range scopes {
		if m.dropped[scopedName{s, nil, drop}] = keep; len(s.refs[drop]) > 0 {
			m.kept[scopedName{s, nil, keep}] = true
		}
	}
	return true
}

// redirect moves the references to the name that stays, and reports whether any is in another object.
func (m merger) redirect(c choice) (edits []manifest.Edit, outside bool) {
	if !c.losesName() {
		return nil, false
	}
	edits = followInContainer(c.drop.Container, c.drop.Name(), c.keep.Name())
	for _, s := range m.refs().scopes[c.drop.Object()] {
		for _, ref := range s.refs[c.drop.Name()] {
			edits, outside = append(edits, ref.Set(c.keep.Name())), true
		}
	}
	return edits, outside
}

func followInContainer(c kube.Container, from, to string) []manifest.Edit {
	var edits []manifest.Edit
	for _, ref := range containerRefs(c) {
		if from != "" && ref.Name() == from {
			edits = append(edits, ref.Set(to))
		}
	}
	return edits
}
