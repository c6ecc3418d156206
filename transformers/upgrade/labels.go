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
	namespace string
}

// A term is the value that a podSelector wants a label to have.
type term struct {
	manifest.Value
	of podSelector
}

// terms finds the selectors that name a label.
type terms map[label][]term

func termsOf(p *rule.Pass) terms {
	all := terms{}
	add := func(s podSelector, labels, expressions manifest.Value) {
		for key, value := range labels.Fields() {
			all[label{key, value.Str()}] = append(all[label{key, value.Str()}], term{value, s})
		}
		for _, e := range expressions.All {
			for _, value := range e.Get("values").All {
				if l := (label{e.Get("key").Str(), value.Str()}); e.Get("operator").Equal("In") {
					all[l] = append(all[l], term{value, s})
				}
			}
		}
	}
	for _, o := range p.All() {
		kind := kube.KindOf(o)
		if kind == kube.ServiceKind {
			add(podSelector{serviceSelector(o), o.Namespace}, o.Get("spec", "selector"), manifest.Value{})
		}
		if _, isWorkload := kube.AsWorkload(o); !isWorkload && kind != kube.NetworkPolicyKind && kind != kube.PodMonitorKind && o.Kind != "PodDisruptionBudget" {
			continue
		}
		for v := range o.Get("spec").Walk {
			if key := v.Key(); key == "podSelector" || key == "labelSelector" || key == "selector" && (kind == kube.PodMonitorKind || o.Kind == "PodDisruptionBudget") {
				s := podSelector{kube.Selector{Value: v}, o.Namespace}
				if v.Parent().Has("namespaceSelector") {
					s.namespace = kube.AnyNamespace
				}
				add(s, v.Get("matchLabels"), v.Get("matchExpressions"))
			}
		}
	}
	return all
}

func serviceSelector(service *manifest.Object) kube.Selector {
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
	for _, key := range kube.Distinct(keys) {
		value, had := now[key]
		if kept[key] == value {
			continue
		}
		edits = append(edits, w.Pod().Get("metadata", "labels", key).Set(kept[key]).Pinned())
		if !had {
			continue
		}
		for _, t := range rule.Shared(p, func() terms { return termsOf(p) })[label{key, value}] {
			if restored[t.Object()] || !t.of.Matches(now) || t.of.Matches(kept) || t.of.namespace != kube.AnyNamespace && !kube.MayBeOneNamespace(t.of.namespace, w.Namespace) {
				continue
			}
			for _, other := range p.SelectPods(t.of.namespace, t.of.Selector).Workloads {
				if was, found := h.before[other.Object]; other != w && (!found || (kube.Selector{Value: selectorOf(was.Object)}).Labels()[key] != kept[key]) {
					return nil, false
				}
			}
			edits = append(edits, t.Set(kept[key]).Pinned())
		}
	}
	return edits, true
}

// drawsTraffic reports whether the kept labels would put the pods behind a Service that neither state has them behind.
func (h *history) drawsTraffic(p *rule.Pass, w kube.Workload, before, now, kept map[string]string) bool {
	for key, value := range kept {
		if now[key] != value && slices.ContainsFunc(rule.Shared(p, func() terms { return termsOf(p) })[label{key, value}], func(t term) bool {
			was, found := h.before[t.Object()]
			return kube.KindOf(t.Object()) == kube.ServiceKind && kube.MayBeOneNamespace(t.of.namespace, w.Namespace) &&
				t.of.Matches(kept) && !t.of.Matches(now) && (!found || !serviceSelector(was.Object).Matches(before))
		}) {
			return true
		}
	}
	return false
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
			if !ok || serviceSelector(c.after.Object).Matches(before) {
				continue
			}
			old := serviceSelector(c.before.Object)
			others := slices.ContainsFunc(p.SelectPods(s.Namespace, old).Workloads, func(other kube.Workload) bool { return other != w })
			if edit := c.restore(c.field("spec.selector")); len(edit) > 0 && !old.Empty() && old.Matches(kept) && !others {
				edits, restored[s.Object] = append(edits, edit...), true
			}
		}
	}
	return edits, restored
}
