package upgrade

import (
	"cmp"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/source"
)

// by reports whether the applier applies the object. If that is not known, any may.
func (s state) by(applier source.Applier) bool { return s.applier == applier || s.applier == "" }

func (s state) applierName() string {
	return cmp.Or(map[source.Applier]string{source.Flux: "Flux", source.ArgoCD: "Argo CD", source.Helm: "Helm"}[s.applier], "a pruning applier")
}

// has reports whether the object gets an annotation, from its manifest or from its applier.
func (s state) has(key, value string) bool {
	return strings.EqualFold(strings.TrimSpace(cmp.Or(s.unit.Delivery.Common.Annotations[key], s.Annotation(key))), value)
}

// hasPolicy is has for one of Flux's policies, which a label can set too.
func (s state) hasPolicy(key, value string) bool {
	return s.by(source.Flux) && (s.has(key, value) || strings.EqualFold(cmp.Or(s.unit.Delivery.Common.Labels[key], s.Label(key)), value))
}

func (s state) hasSyncOption(option string) bool {
	return s.by(source.ArgoCD) && kube.HasSyncOption(s.Object, option)
}

func (s state) inCRDsFolder() bool {
	return s.applier == source.Helm && kube.FromCRDs(s.own.Template())
}

// isHook reports whether the applier makes the object anew for each release, and does not track it.
func (s state) isHook() bool {
	return kube.IsHook(s.Object) && s.by(source.ArgoCD) || s.applier == source.Helm && s.Annotation("helm.sh/hook") != ""
}

// updated reports whether the applier sends the new manifest to the live object.
func (c change) updated() bool {
	s := c.after
	return !s.isHook() && (!s.inCRDsFolder() || s.unit.Delivery.ReplacesCRDs) &&
		!s.hasPolicy(kube.FluxApplyKey, "IfNotPresent") && !s.hasPolicy(kube.FluxApplyKey, "Ignore") && !s.hasPolicy(kube.FluxReconcileKey, "disabled")
}

// forced reports whether the applier recreates the object if its update is refused.
func (c change) forced() bool {
	s := c.after
	return s.unit.Delivery.Force || s.hasPolicy(kube.FluxForceKey, "enabled") || s.hasSyncOption("Force=true") && s.hasSyncOption("Replace=true")
}

// protected reports whether the applier leaves the object when its unit drops it or, with whole, when the unit goes.
func (s state) protected(whole bool) bool {
	kept := s.has(kube.ResourcePolicyKey, "keep")
	if s.applier == source.Kubectl || s.inCRDsFolder() || s.by(source.Helm) && (kept || s.isHook()) {
		return true
	}
	if whole && s.applier == source.ArgoCD {
		return kept || s.hasSyncOption("Delete=false")
	}
	return s.hasSyncOption("Prune=false") || s.hasPolicy(kube.FluxPruneKey, "disabled") || s.hasPolicy(kube.FluxReconcileKey, "disabled")
}

// protection returns the annotation that makes protected true.
func (s state) protection(whole bool) string {
	switch {
	case s.applier == source.Flux:
		return kube.FluxPruneKey + ": disabled"
	case s.applier == source.Helm:
		return kube.ResourcePolicyKey + ": keep"
	case s.applier == source.ArgoCD && whole:
		return kube.ArgoOptionsKey + ": Delete=false"
	case s.applier == source.ArgoCD:
		return kube.ArgoOptionsKey + ": Prune=false"
	}
	return "a no-prune annotation"
}
