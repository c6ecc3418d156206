package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	rbac "k8s.io/api/rbac/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

var (
	claimKind        = kube.Kind{Name: "PersistentVolumeClaim"}
	volumeKind       = kube.Kind{Name: "PersistentVolume"}
	podKind          = kube.Kind{Name: "Pod"}
	jobKind          = kube.Kind{Group: "batch", Name: "Job"}
	replicaSetKind   = kube.Kind{Group: "apps", Name: "ReplicaSet"}
	storageClassKind = kube.Kind{Group: "storage.k8s.io", Name: "StorageClass"}
	crdKind          = kube.Kind{Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition"}
)

// A refusal is a change to one field that the server does not take.
type refusal struct {
	before, after manifest.Value
	why           string
	doubt         string // what the cluster may have that lets it pass
}

// An update collects the refusals of one change.
type update struct {
	change
	pass     *rule.Pass
	refusals []refusal
}

func refusalsOf(p *rule.Pass, c change) []refusal {
	u := &update{change: c, pass: p}
	switch kube.KindOf(c.after.Object) {
	case kube.DeploymentKind:
		u.selector()
		u.strategy("strategy", "Recreate")
	case kube.DaemonSetKind, replicaSetKind:
		u.selector()
	case kube.StatefulSetKind:
		u.selector()
		u.fixed("spec.serviceName", plainly)
		u.fixed("spec.podManagementPolicy", orDefault("OrderedReady"))
		u.fixed("spec.volumeClaimTemplates", typed(both(defaultClaims)))
		if !c.before.Get("spec", "updateStrategy").Has("type") && c.before.APIVersion != "apps/v1beta1" { // or else rollingUpdate has no default
			u.strategy("updateStrategy", "OnDelete")
		}
	case jobKind:
		u.job()
	case podKind:
		u.fixed("spec", typed(preparePods))
	case kube.ServiceKind:
		u.service()
	case claimKind:
		u.claim()
	case volumeKind:
		u.volume()
	case kube.SecretKind:
		u.fixed("type", orDefault("Opaque"))
		u.sealedData()
	case kube.ConfigMapKind:
		u.sealedData()
	case kube.Kind{Group: rbac.GroupName, Name: "RoleBinding"}, kube.Kind{Group: rbac.GroupName, Name: "ClusterRoleBinding"}:
		u.fixed("roleRef", typed(both(func(ref *rbac.RoleRef) { fill(&ref.APIGroup, rbac.GroupName) })))
	case storageClassKind:
		u.fixed("provisioner", plainly)
		u.fixedMap("parameters", plainly)
		u.fixed("reclaimPolicy", orDefault("Delete"))
		u.fixed("volumeBindingMode", orDefault("Immediate"))
	case kube.Kind{Group: "storage.k8s.io", Name: "VolumeAttributesClass"}:
		u.fixed("driverName", plainly)
		u.fixed("parameters", plainly)
	case kube.Kind{Group: "storage.k8s.io", Name: "CSIDriver"}:
		u.fixed("spec.attachRequired", orDefault(true))
		u.fixed("spec.volumeLifecycleModes", orDefault([]string{"Persistent"}))
	case kube.Kind{Group: "networking.k8s.io", Name: "IngressClass"}:
		u.fixed("spec.controller", plainly)
	case kube.Kind{Group: "scheduling.k8s.io", Name: "PriorityClass"}:
		u.fixed("value", orDefault(0))
		u.fixed("preemptionPolicy", orDefault("PreemptLowerPriority"))
	case kube.Kind{Group: "node.k8s.io", Name: "RuntimeClass"}:
		u.fixed("handler", plainly)
	case kube.Kind{Group: "discovery.k8s.io", Name: "EndpointSlice"}:
		u.fixed("addressType", plainly)
	case kube.Kind{Name: "ResourceQuota"}:
		u.fixed("spec.scopes", typed(both(func(scopes *[]string) { *scopes = append([]string{}, slices.Sorted(slices.Values(*scopes))...) })))
	case crdKind:
		u.definition()
	default:
		u.customResource()
	}
	return u.refusals
}

// field returns both values at a dotted path.
func (c change) field(path string) (before, after manifest.Value) {
	keys := strings.Split(path, ".")
	if c.after.IsCRD() {
		return c.before.Outline().Get(keys...), c.after.Outline().Get(keys...)
	}
	return c.before.Get(keys...), c.after.Get(keys...)
}

// fixed refuses any change to a field.
func (u *update) fixed(path string, differences comparison) {
	before, after := u.field(path)
	u.compare(before, after, differences)
}

// fixedMap is fixed for a map that the server stores as nothing when it is empty, and then compares with {} strictly.
func (u *update) fixedMap(path string, differences comparison) {
	before, after := u.field(path)
	if before.Len() > 0 || after.Type() != manifest.Map || after.Len() > 0 {
		u.compare(before, after, differences)
	} else if !u.after.unit.Delivery.ClientSide && !u.before.Root().Equal(u.after.Root()) {
		u.refuse(manifest.Value{}, after, "", "the field is immutable, and server-side apply takes {} for a change from the live object's none")
	}
}

func (u *update) compare(before, after manifest.Value, differences comparison) {
	if found := differences(before, after); len(found) > 0 {
		u.refuse(before, after, "", "the field is immutable, and the upgrade changes %s", describe(after, found))
	}
}

func (u *update) refuse(before, after manifest.Value, doubt, format string, args ...any) {
	u.refusals = append(u.refusals, refusal{before, after, fmt.Sprintf(format, args...), doubt})
}

// describe shows the values of a short field. Of a larger one it names the places, since a chart may write a password there.
func describe(field manifest.Value, differences []compare.Difference) string {
	var places []string
	for _, d := range differences {
		path := d.After.Path()
		if d.After.Object() != nil {
			path = path[len(field.Path()):]
		}
		switch {
		case len(path) == 1 && path[0].IsIndex():
		case len(path) > 0:
			places = append(places, path.String())
		case d.Before.Len()+d.After.Len() == 0 && !kube.IsCustom(field.Object()):
			return fmt.Sprintf("it from %s to %s", quote(d.Before), quote(d.After))
		}
	}
	return cmp.Or(phrase.ListUpTo(3, places), "it")
}

func quote(v manifest.Value) string {
	if v.Str() == "" {
		return "none"
	}
	return fmt.Sprintf("%q", v.Str())
}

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

func (u *update) service() {
	was, now := kube.Service{Object: u.before.Object}, kube.Service{Object: u.after.Object}
	if was.Type() == "ExternalName" || now.Type() == "ExternalName" {
		return
	}
	u.allocated("spec.clusterIP")
	if before, after := u.field("spec.type"); was.Headless() && now.External() && isZero(now.Get("spec", "clusterIP")) && now.Type() != "ClusterIP" {
		u.refuse(before, after, "", "the live Service stays headless, which the type %s forbids", now.Type())
	}
	if before, after := u.field("spec.ipFamilies"); before.Len() > 0 && after.Len() > 0 && !was.Headless() && len(certain(before.Index(0), after.Index(0))) > 0 {
		u.refuse(before, after, "", "the first IP family is immutable, and the upgrade changes it")
	}
	if before, after := u.field("spec"); was.Headless() && before.Get("selector").Len() == 0 && after.Get("selector").Len() > 0 && !before.Has("ipFamilyPolicy") && !after.Has("ipFamilyPolicy") {
		u.refuse(before.Get("selector"), after.Get("selector"), "it passes in a dual-stack cluster", "the live Service has no selector and so requires two IP families, which it cannot keep with one")
	}
	if was.Type() == "LoadBalancer" && now.Type() == "LoadBalancer" {
		u.fixed("spec.loadBalancerClass", plainly)
		if before, after := u.field("spec.externalTrafficPolicy"); before.Equal("Local") && after.Equal("Local") {
			u.allocated("spec.healthCheckNodePort")
		}
	}
}

// allocated refuses a change to a field that the server fills in, and keeps when a manifest drops it.
func (u *update) allocated(path string) {
	switch before, after := u.field(path); {
	case isZero(after) || after.Equal(0) || after.Unknown():
	case (isZero(before) || before.Equal(0)) && !after.Equal("None"):
		u.refuse(before, after, "it passes if that is the one allocated", "the field is immutable, and the upgrade sets it to %s", quote(after))
	default:
		u.compare(before, after, plainly)
	}
}

func (u *update) claim() {
	u.fixed("spec.accessModes", plainly)
	u.fixed("spec.volumeMode", orDefault("Filesystem"))
	u.fixed("spec.selector", plainly)
	u.fixed("spec.resources.limits", plainly)
	if before, after := u.field("spec"); !sameDataSource(before, after) {
		u.fixed("spec.dataSource", plainly)
		u.fixed("spec.dataSourceRef", plainly)
	}
	if before, _ := u.field("spec.volumeName"); !isZero(before) { // or else it may name the volume that it is bound to
		u.fixed("spec.volumeName", plainly)
	}

	class, next := u.field("spec.storageClassName")
	name, known := class.Str(), class.Exists()
	if !known {
		name, known = rule.Shared(u.pass, func() defaultClass { return defaultClassOf(u.pass) }).get()
	}
	switch {
	case class.Exists():
		u.compare(class, next, certain)
	case !next.Exists() || next.Unknown() || known && next.Str() == name:
	case known:
		u.refuse(class, next, "", "the field is immutable, and the upgrade changes it from the default %q to %s", name, quote(next))
	default:
		u.refuse(class, next, "it passes if that is the cluster's default class, or if there is none", "the field is immutable, and the upgrade sets it to %s", quote(next))
	}

	before, after := u.field("spec.resources.requests.storage")
	was, isQuantity := kube.ParseQuantity(before.Str())
	now, isAnother := kube.ParseQuantity(after.Str())
	switch storage := u.pass.Find(storageClassKind, "", name); {
	case !isQuantity || !isAnother || was == now:
	case now < was:
		u.refuse(before, after, "", "a claim cannot shrink, and the upgrade takes it from %s to %s", before.Str(), after.Str())
	case !known:
		u.refuse(before, after, "it passes if the cluster's default class allows expansion", "the upgrade takes a claim with no StorageClass from %s to %s", before.Str(), after.Str())
	case name == "" || storage != nil && isZero(storage.Get("allowVolumeExpansion")):
		u.refuse(before, after, "", "the upgrade takes the claim from %s to %s, and it has no StorageClass that allows expansion", before.Str(), after.Str())
	}
}

// sameDataSource knows that the server copies each of the two fields to the other.
func sameDataSource(before, after manifest.Value) bool {
	either := func(spec manifest.Value) manifest.Value {
		if spec.Has("dataSourceRef") {
			return spec.Get("dataSourceRef")
		}
		return spec.Get("dataSource")
	}
	return len(plainly(either(before), either(after))) == 0
}

// A defaultClass is the name of the input's default StorageClass, if it has just one.
type defaultClass string

func (c defaultClass) get() (name string, known bool) { return string(c), c != "" }

func defaultClassOf(p *rule.Pass) defaultClass {
	classes := slices.DeleteFunc(slices.Clone(p.OfKind(storageClassKind)), func(o *manifest.Object) bool {
		return o.Annotation("storageclass.kubernetes.io/is-default-class") != "true"
	})
	if len(classes) != 1 {
		return ""
	}
	return defaultClass(classes[0].Name)
}

func (u *update) volume() {
	for field := range reflect.TypeFor[core.PersistentVolumeSource]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		u.fixed("spec."+key, func(before, after manifest.Value) []compare.Difference {
			return slices.DeleteFunc(plainly(before, after), func(d compare.Difference) bool {
				return d.After.Key() == "controllerExpandSecretRef" && !d.Before.Exists()
			})
		})
	}
	u.fixed("spec.volumeMode", orDefault("Filesystem"))
	if before, _ := u.field("spec.nodeAffinity"); before.Exists() {
		u.fixed("spec.nodeAffinity", plainly)
	}
}

// sealedData checks a ConfigMap or Secret that has set immutable.
func (u *update) sealedData() {
	before, after := u.field("immutable")
	if !before.IsTrue() {
		return
	}
	u.compare(before, after, plainly)
	if !secret.Is(u.after.Object) {
		u.fixed("data", certainKeys)
		u.fixedMap("binaryData", certainKeys)
		return
	}
	if u.before.Encrypted() || u.after.Encrypted() || maps.Equal(secret.Data(u.before.Object), secret.Data(u.after.Object)) {
		return
	}
	u.fixed("data", certainKeys)
	u.fixed("stringData", certainKeys)
}

// certainKeys compares maps of text, in which an empty text counts. Its differences all have a key.
func certainKeys(before, after manifest.Value) []compare.Difference {
	return certain(valueOf(texts(before)), valueOf(texts(after)))
}

func texts(v manifest.Value) map[string]string {
	all := map[string]string{}
	maps.Copy(all, v.StringMap())
	return all
}
