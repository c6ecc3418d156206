package upgrade

import (
	"reflect"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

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
