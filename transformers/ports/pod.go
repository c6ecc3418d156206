package ports

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A portList is the ports of a container, a pod or several pods.
type portList struct {
	table[kube.ContainerPort]

	// opaque says that the input does not show them all: the pod template is
	// elsewhere, or a variable or SOPS hides part of it.
	opaque bool

	// These say that one of them may get any name, or any number.
	variableName, variableNumber bool
}

func portsOf(containers ...kube.Container) *portList {
	l := &portList{opaque: len(containers) == 0}
	for _, c := range containers {
		l.opaque = l.opaque || c.Image() == "auto" || c.Get("ports").Type() == manifest.String
		for _, p := range c.Ports() {
			l.all = append(l.all, p)
			l.opaque = l.opaque || p.Get("protocol").Unknown()
			l.variableName = l.variableName || p.Get("name").Unknown()
			l.variableNumber = l.variableNumber || p.Number() == 0
		}
	}
	return l
}

// lacks reports whether no port has the name, or may get it from a variable or with a mesh's sidecar.
func (l *portList) lacks(name, protocol string) bool {
	_, has := l.named(name, protocol)
	return name != "" && !has && !l.opaque && !l.variableName &&
		!slices.Contains([]string{"http-envoy-prom", "linkerd-admin", "linkerd-proxy"}, name)
}

// lacksNumber reports whether no port has the number, or may get it from a variable.
func (l *portList) lacksNumber(number int, protocol string) bool {
	_, has := l.numbered(number, protocol)
	return number != 0 && !has && !l.opaque && !l.variableNumber
}

// A pod is a workload with the ports of its running containers.
type pod struct {
	kube.Workload
	ports *portList

	view *view

	// These are read on first use.
	incoming *traffic
	probed   []int
}

func (v *view) pod(w kube.Workload) *pod {
	return v.pods.get(w, func() (*pod, int) {
		containers := w.Running()
		p := &pod{Workload: w, ports: portsOf(containers...), view: v}
		return p, len(containers) + len(p.ports.all)
	})
}

// serves is false for a Job or a hook that shares an app's labels and has no ports.
func (p *pod) serves() bool {
	return len(p.ports.all) > 0 || p.Group() != "batch" && !kube.IsHook(p.Object)
}

// reach returns the number at which a Service port's traffic arrives, or 0.
func (p *pod) reach(port kube.ServicePort) int {
	return p.ports.resolve(port.Target(), port.Protocol())
}

func (p *pod) onHostNetwork() bool { return p.PodSpec().Get("hostNetwork").IsTrue() }

// probedNumbers returns the ports that the pod's probes dial, each once.
func (p *pod) probedNumbers() []int {
	if p.probed == nil {
		p.probed = []int{}
		for _, c := range p.Running() {
			for _, probe := range c.Probes() {
				if number := probe.Number(); number != 0 && probe.Direct() {
					p.probed = append(p.probed, number)
				}
			}
		}
		p.probed = kube.Distinct(p.probed)
	}
	return p.probed
}

// probedNames returns the port names that a container's probes use, or did before
// any repair: repairing a probe must not take evidence away from its Service.
func probedNames(c kube.Container) []string {
	before := c.Workload.Original().At(c.Path())
	if before.Get("name").Str() != c.Name() { // a repair has put a container before it
		before, _ = kube.Named(before.Parent(), c.Name())
	}
	var names []string
	for _, probe := range append(c.Probes(), kube.Container{Value: before}.Probes()...) {
		if probe.Direct() {
			names = append(names, probe.Port().Name())
		}
	}
	return names
}

// signature is the same for pods of which these rules say the same: their ports,
// the names that their probes use and their Services are alike.
func (p *pod) signature() string {
	text := fmt.Append(nil, p.ports.opaque)
	for _, c := range p.Running() {
		ports, _ := c.Get("ports").MarshalJSON() // it cannot fail
		text = fmt.Appendf(text, "%q%t%s%q", c.Name(), isOurs(c), ports, probedNames(c))
	}
	for _, s := range p.view.ServiceSelectionsOf(p.Workload) {
		text = fmt.Appendf(text, "%p", s)
	}
	return string(text)
}

// isOurs reports whether chartmend added the container, so that the chart cannot have meant its ports.
func isOurs(c kube.Container) bool {
	_, ours := kube.Named(c.Get("env"), kube.AppVariable)
	return ours
}

// A podSet is the serving pods of a selection.
type podSet struct {
	pods      []*pod // one of each signature
	workloads int
	ports     *portList
	matches   map[kube.PortID]staleName
}

func (v *view) podSet(s *kube.Selection) *podSet {
	return v.podSets.get(s, func() (*podSet, int) {
		set := &podSet{ports: &portList{}}
		for _, w := range s.Workloads {
			if p := v.pod(w); p.serves() {
				set.pods = append(set.pods, p)
			}
		}
		set.workloads, set.pods = len(set.pods), distinctBy(set.pods, (*pod).signature)
		for _, p := range set.pods {
			set.ports.all = append(set.ports.all, p.ports.all...)
			set.ports.opaque = set.ports.opaque || p.ports.opaque
			set.ports.variableName = set.ports.variableName || p.ports.variableName
			set.ports.variableNumber = set.ports.variableNumber || p.ports.variableNumber
		}
		set.ports.opaque = set.ports.opaque || len(set.pods) == 0
		return set, len(s.Workloads) + len(set.ports.all)
	})
}

// evidence returns a few of the workloads, for a finding that rests on them.
func (s *podSet) evidence() []*manifest.Object {
	var objects []*manifest.Object
	for _, p := range s.pods[:min(len(s.pods), few)] {
		objects = append(objects, p.Object)
	}
	return objects
}

// requires states that the workloads of evidence declare the port, by the name or number that refers to it.
func (s *podSet) requires(id kube.PortID, protocol string) []manifest.Edit {
	var edits []manifest.Edit
	for _, p := range s.pods[:min(len(s.pods), few)] {
		if port, ok := p.ports.named(id.Name, protocol); ok {
			edits = append(edits, port.Get("name").Require())
		} else if port, ok := p.ports.numbered(id.Number, protocol); ok {
			edits = append(edits, port.Get("containerPort").Require())
		}
	}
	return edits
}

// agreed returns how to refer to a port in all the pods at once, given how to in each.
func (s *podSet) agreed(in func(*pod) kube.PortID) (id kube.PortID) {
	for i, p := range s.pods {
		next := in(p)
		if i == 0 {
			id = next
		}
		if next.Name != id.Name {
			id.Name = ""
		}
		if next.Number != id.Number {
			id.Number = 0
		}
	}
	return id
}

// distinctBy returns the first item of each key.
func distinctBy[T any](items []T, key func(T) string) []T {
	if len(items) < 2 {
		return items
	}
	var kept []T
	seen := map[string]bool{}
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k], kept = true, append(kept, item)
		}
	}
	return kept
}
