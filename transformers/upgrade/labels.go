package upgrade

import (
	"maps"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

type label struct{ key, value string }

// A podSelector is a selector of pods, other than a workload's own.
type podSelector struct {
	kube.Selector
	owner     *manifest.Object
	namespace string
	terms     map[label][]manifest.Value // where it wants a label to have a value
}

// podSelectors holds each selector under the rarest label that it requires, since a release's name is in all of them.
type podSelectors map[label][]*podSelector

func podSelectorsOf(p *rule.Pass) podSelectors {
	var all []*podSelector
	uses := map[label]int{}
	add := func(s podSelector, labels, expressions manifest.Value) {
		s.terms = map[label][]manifest.Value{}
		for key, value := range labels.Fields() {
			s.terms[label{key, value.Str()}] = []manifest.Value{value}
			uses[label{key, value.Str()}]++
		}
		for _, e := range expressions.All {
			for _, value := range e.Get("values").All {
				if l := (label{e.Get("key").Str(), value.Str()}); e.Get("operator").Equal("In") {
					s.terms[l] = append(s.terms[l], value)
				}
			}
		}
		all = append(all, &s)
	}
	for _, o := range p.All() {
		kind := kube.KindOf(o)
		if kind == kube.ServiceKind {
			add(podSelector{Selector: serviceSelector(o.Root()), owner: o, namespace: o.Namespace}, o.Get("spec", "selector"), manifest.Value{})
		}
		hasSelector := kind == kube.PodMonitorKind || o.Kind == "PodDisruptionBudget"
		if _, isWorkload := kube.AsWorkload(o); !isWorkload && !hasSelector && kind != kube.NetworkPolicyKind {
			continue
		}
		for v := range o.Get("spec").Walk {
			if key := v.Key(); key == "podSelector" || key == "labelSelector" || key == "selector" && hasSelector {
				s := podSelector{Selector: kube.Selector{Value: v}, owner: o, namespace: o.Namespace}
				if v.Parent().Has("namespaceSelector") {
					s.namespace = kube.AnyNamespace
				}
				add(s, v.Get("matchLabels"), v.Get("matchExpressions"))
			}
		}
	}
	index := podSelectors{}
	for _, s := range all {
		var required []label
		for key, value := range s.Get("matchLabels").Fields() {
			required = append(required, label{key, value.Str()})
		}
		under := slices.Collect(maps.Keys(s.terms))
		if len(required) > 0 {
			under = []label{slices.MinFunc(required, func(a, b label) int { return uses[a] - uses[b] })}
		}
		for _, l := range under {
			index[l] = append(index[l], s)
		}
	}
	return index
}

// selecting returns the selectors that match a pod of the workload with these labels.
func selecting(p *rule.Pass, w kube.Workload, labels map[string]string) (found []*podSelector) {
	index := rule.Shared(p, func() podSelectors { return podSelectorsOf(p) })
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		for _, s := range index[label{key, labels[key]}] {
			if (s.namespace == kube.AnyNamespace || kube.MayBeOneNamespace(s.namespace, w.Namespace)) && s.Matches(labels) {
				found = append(found, s)
			}
		}
	}
	return kube.Distinct(found)
}

func serviceSelector(service manifest.Value) kube.Selector {
	return kube.Selector{Value: valueOf(map[string]manifest.Value{"matchLabels": service.Get("spec", "selector")})}
}

// keepLabels returns the edits that make a workload's pods match its previous selector, and
// keep them selected by what selects them now. It fails if other pods would be affected.
func (h *history) keepLabels(p *rule.Pass, c change, selector kube.Selector) ([]manifest.Edit, bool) {
	w := kube.Workload{Object: c.after.own}
	before, now := kube.Workload{Object: c.before.Object}.PodLabels(), kube.Workload{Object: c.after.Object}.PodLabels()
	keys := slices.Sorted(maps.Keys(selector.Labels()))
	for _, e := range selector.Get("matchExpressions").All {
		keys = append(keys, e.Get("key").Str())
	}
	kept := map[string]string{}
	maps.Copy(kept, now)
	for _, key := range keys {
		if value, had := before[key]; had {
			kept[key] = value
		}
	}
	if w.Pod().Get("metadata", "labels").Len() == 0 || !selector.Matches(kept) || h.drawsTraffic(p, w, before, now, kept) {
		return nil, false
	}

	edits, restored := h.keepServices(p, w, before, kept)
	keys = slices.DeleteFunc(kube.Distinct(keys), func(key string) bool { return kept[key] == now[key] })
	for _, key := range keys {
		edits = append(edits, w.Pod().Get("metadata", "labels", key).Set(kept[key]).Pinned())
	}
	for _, s := range selecting(p, w, now) {
		if restored[s.owner] || s.Matches(kept) {
			continue
		}
		for _, key := range keys {
			for _, term := range s.terms[label{key, now[key]}] {
				if slices.ContainsFunc(p.SelectPods(s.namespace, s.Selector).Workloads, func(other kube.Workload) bool {
					was, found := h.before[other.Object]
					return other != w && (!found || kube.Selector{Value: selectorOf(was.Object)}.Labels()[key] != kept[key])
				}) {
					return nil, false
				}
				edits = append(edits, term.Set(kept[key]).Pinned())
			}
		}
	}
	return edits, true
}

// drawsTraffic reports whether the kept labels would put the pods behind a Service that neither state has them behind.
func (h *history) drawsTraffic(p *rule.Pass, w kube.Workload, before, now, kept map[string]string) bool {
	return slices.ContainsFunc(selecting(p, w, kept), func(s *podSelector) bool {
		was, found := h.before[s.owner]
		return kube.KindOf(s.owner) == kube.ServiceKind && !s.Matches(now) &&
			(s.owner.IsNew() || !serviceSelector(s.owner.Original()).Matches(now)) && // another workload's repair may have changed it
			(!found || !serviceSelector(was.Root()).Matches(before))
	})
}

// keepServices gives the workload's own Services their previous selectors where the new ones miss
// the running pods, which would leave them with no endpoints until the rollout is under way.
func (h *history) keepServices(p *rule.Pass, w kube.Workload, before, kept map[string]string) ([]manifest.Edit, map[*manifest.Object]bool) {
	var edits []manifest.Edit
	restored := map[*manifest.Object]bool{}
	for _, selection := range p.ServiceSelectionsOf(w) {
		if len(selection.Workloads) > 1 {
			continue
		}
		for _, s := range p.ServicesWith(selection) {
			c, ok := h.changeOf(p, s.Object)
			if !ok || serviceSelector(c.after.Root()).Matches(before) {
				continue
			}
			old := serviceSelector(c.before.Root())
			others := slices.ContainsFunc(p.SelectPods(s.Namespace, old).Workloads, func(other kube.Workload) bool { return other != w })
			if edit := c.restore(c.field("spec.selector")); len(edit) > 0 && !old.Empty() && old.Matches(kept) && !others {
				edits, restored[s.Object] = append(edits, edit...), true
			}
		}
	}
	return edits, restored
}
