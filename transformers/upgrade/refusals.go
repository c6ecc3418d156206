package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	rbac "k8s.io/api/rbac/v1"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

var (
	claimKind        = kube.Kind{Name: "PersistentVolumeClaim"}
	volumeKind       = kube.Kind{Name: "PersistentVolume"}
	podKind          = kube.Kind{Name: "Pod"}
	jobKind          = kube.Kind{Group: "batch", Name: "Job"}
	replicaSetKind   = kube.Kind{Group: "apps", Name: "ReplicaSet"}
	storageClassKind = kube.Kind{Group: "storage.k8s.io", Name: "StorageClass"}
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
	case kube.CRDKind:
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
