package upgrade

import (
	"slices"
	"strings"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// selectorOf returns a workload's selector, which the oldest API versions made of the pod's labels.
func selectorOf(o *manifest.Object) manifest.Value {
	if selector := o.Get("spec", "selector"); selector.Exists() || !strings.HasSuffix(o.APIVersion, "/v1beta1") {
		return selector
	}
	return valueOf(meta.LabelSelector{MatchLabels: kube.Workload{Object: o}.PodLabels()})
}

func (u *update) selector() {
	before, at := selectorOf(u.before.Object), u.after.Get("spec", "selector")
	if found := typed[meta.LabelSelector](nil)(before, selectorOf(u.after.Object)); len(found) > 0 {
		u.refuse(before, at, "", "the field is immutable, and the upgrade changes %s", describe(at, found))
	}
}

// The server wrote the default rollingUpdate, so server-side apply does not remove it.
func (u *update) strategy(key, withoutRolling string) {
	before, after := u.field("spec." + key)
	if was := before.Get("type"); u.after.unit.Delivery.ClientSide || after.Get("type").Str() != withoutRolling ||
		was.Str() == withoutRolling || was.Unknown() || before.Has("rollingUpdate") {
		return
	}
	var doubt string
	if !u.after.unit.Delivery.Repository && (u.after.applier == source.Kubectl || u.after.applier == source.ArgoCD && !u.after.hasSyncOption("ServerSideApply=true")) {
		doubt = "client-side apply passes"
	}
	u.refuse(before, after, doubt, "server-side apply leaves the live object's default rollingUpdate, which the type %s forbids", withoutRolling)
}

func (u *update) job() {
	before, after := u.field("spec")
	u.fixed("spec.template", typed(both(func(pod *core.PodTemplateSpec) {
		defaultPodSpec(&pod.Spec)
		if before.Get("suspend").IsTrue() { // it may still be told where to run
			pod.Labels, pod.Annotations, pod.Spec.NodeSelector, pod.Spec.Tolerations, pod.Spec.SchedulingGates = nil, nil, nil, nil, nil
			fillPointer(&pod.Spec.Affinity, core.Affinity{})
			pod.Spec.Affinity.NodeAffinity = nil
		}
	})))
	u.fixed("spec.selector", typed[meta.LabelSelector](nil))
	u.fixed("spec.completionMode", orDefault("NonIndexed"))
	u.fixed("spec.backoffLimitPerIndex", certain)
	u.fixed("spec.successPolicy", plainly)
	u.fixed("spec.managedBy", plainly)
	u.fixed("spec.podFailurePolicy", typed(both(func(policy *batch.PodFailurePolicy) {
		for _, r := range policy.Rules {
			for i := range r.OnPodConditions {
				fill(&r.OnPodConditions[i].Status, core.ConditionTrue)
			}
		}
	})))

	// completions defaults to 1 only while parallelism is unset, and a default outlives the manifest that caused it.
	live, next := before.Get("completions"), after.Get("completions")
	if !live.Exists() && !before.Has("parallelism") {
		if live = valueOf(1); !next.Exists() {
			return
		}
	}
	if !next.Exists() && !after.Has("parallelism") && before.Has("parallelism") {
		next = valueOf(1)
	}
	parallelism := after.Get("parallelism")
	elastic := after.Get("completionMode").Str() == "Indexed" && next.Exists() && (next.Equal(parallelism) || !parallelism.Exists() && next.Equal(1))
	switch {
	case elastic || len(certain(live, next)) == 0:
	case !live.Exists() && !after.Has("completions"):
		u.refuse(before.Get("parallelism"), parallelism, "", "without the field, completions becomes 1, and that is immutable")
	default:
		u.refuse(live, after.Get("completions"), "", "the field is immutable, and the upgrade changes it from %s to %s", quote(live), quote(next))
	}
}

// preparePods clears what may change in a Pod: images, added tolerations, and a deadline that comes nearer.
func preparePods(before, after *core.PodSpec) {
	was, now := containersOf(before), containersOf(after)
	for i := range min(len(was), len(now)) {
		if was[i].ImagePullPolicy != "" { // or else the live default stays
			defaultContainer(now[i])
		}
		now[i].Image = was[i].Image
	}
	defaultPod(before)
	defaultPod(after)
	if !slices.ContainsFunc(before.Tolerations, func(t core.Toleration) bool {
		return !slices.ContainsFunc(after.Tolerations, func(other core.Toleration) bool { return t.MatchToleration(&other) })
	}) {
		after.Tolerations = before.Tolerations
	}
	if a, b := before.ActiveDeadlineSeconds, after.ActiveDeadlineSeconds; a == nil || b != nil && *b <= *a {
		after.ActiveDeadlineSeconds = a
	}
	if len(after.SchedulingGates) < len(before.SchedulingGates) {
		after.SchedulingGates = before.SchedulingGates
	}
}
