package upgrade

import (
	"github.com/chartmend/chartmend/internal/kube"
)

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
