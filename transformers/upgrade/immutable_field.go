package upgrade

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

// The server refuses the whole object, and Helm then leaves the release half applied.
func immutableField(h *history) rule.Rule {
	return rule.Rule{
		ID: "immutable-field", Lasting: true, Serial: true,
		Run: func(p *rule.Pass) {
			if !h.update(p) {
				return
			}
			for _, o := range p.All() {
				c, ok := h.changeOf(p, o)
				if !ok || !c.updated() || c.forced() && c.lossOnRecreation() == "" {
					continue
				}
				for _, r := range refusalsOf(p, c) {
					p.Report(h.refused(p, c, r))
				}
			}
		},
	}
}

func (h *history) refused(p *rule.Pass, c change, r refusal) rule.Finding {
	f := rule.Finding{Severity: rule.Error, At: c.after.editable(r.after), Message: r.why, Remedy: c.recreation(r)}
	if c.forced() {
		f.Message += "; " + c.after.applierName() + " is told to recreate the object, which " + c.lossOnRecreation()
		f.Remedy = "copy the data first"
	}
	if c.before.Get("spec").Has("ttlSecondsAfterFinished") && kube.KindOf(c.after.Object) == jobKind {
		r.doubt = "it passes once the finished Job has expired"
	}
	if doubt := cmp.Or(r.doubt, c.before.unit.Uncertain); doubt != "" {
		f.Severity, f.Message = rule.Warning, f.Message+" (not certain: "+doubt+")"
	}
	if edits, with := h.keep(p, c, r); keeping(&f, c, edits) {
		f.Remedy = "keep the previous value" + with + " (otherwise " + f.Remedy + ")"
	}
	return f
}

// keep returns the edits that undo a refused change, if there are any, and what else they do.
func (h *history) keep(p *rule.Pass, c change, r refusal) (edits []manifest.Edit, with string) {
	kind, field := kube.KindOf(c.after.Object), r.after.Path().String()
	if kind == kube.CRDKind && field == "spec.versions" {
		return c.keepStoredVersions(), ", with served: false"
	}
	edits = c.restore(r.before, r.after)
	var more []manifest.Edit
	ok := len(edits) > 0 && (secret.Is(c.after.Object) || !h.quotesCredential(r.before))
	switch {
	case !ok:
	case secret.Is(c.after.Object) && field == "type":
		return nil, "" // each type has keys of its own
	case secret.Is(c.after.Object):
		ok = field == "immutable" || !c.after.writesPatches() && !c.before.own.File().Generated
	case kind == kube.CRDKind, kind == kube.ServiceKind && (field == "spec.type" || field == "spec.selector"):
		ok = false // the chart's other fields and objects are written for the new value
	case kind == kube.ServiceKind && field == "spec.clusterIP":
		ok = !r.before.Equal("None") || (kube.Service{Object: c.after.Object}).Type() == "ClusterIP"
	case field == "roleRef":
		ok, with = hasRole(p, c, r.before), ", and so the old role's rights"
	case kind == jobKind || kind == podKind:
		ok, with = field != "spec.selector" && field != "spec.completionMode", ", so that it does not run again"
	case kube.IsCustom(c.after.Object):
	case field == "spec.selector" && kind != claimKind:
		more, ok = h.keepLabels(p, c, kube.Selector{Value: r.before})
		with = ", with the pod labels and the selectors that must agree"
	case field == "spec.serviceName":
		more, ok = h.keepGoverningService(p, c)
		with = ", and check config for the new DNS names"
	case field == "spec.volumeClaimTemplates":
		more, ok = c.keepMounts()
	}
	if !ok {
		return nil, ""
	}
	return append(edits, more...), with
}

// hasRole reports whether the role that a binding had outlives the upgrade.
func hasRole(p *rule.Pass, c change, ref manifest.Value) bool {
	kind := kube.Kind{Group: c.after.Group(), Name: ref.Get("kind").Str()}
	return len(p.Candidates(kind, c.after.Namespace, ref.Get("name").Str())) > 0
}

// keepGoverningService adds the headless Service that gives the pods their DNS names, if the chart has dropped it.
func (h *history) keepGoverningService(p *rule.Pass, c change) ([]manifest.Edit, bool) {
	before, after := c.field("spec.serviceName")
	next := p.Find(kube.ServiceKind, c.after.own.Namespace, after.Str())
	if p.Find(kube.ServiceKind, c.after.own.Namespace, before.Str()) != nil || !h.isGone(kube.ServiceKind, c.before.Namespace, before.Str()) {
		return nil, true
	}
	if next == nil || !(kube.Service{Object: next}).Headless() || c.after.applier == source.Helm { // a post-renderer adds no object
		return nil, false
	}
	ref := next.Ref
	ref.Name = before.Str()
	return []manifest.Edit{next.AddBeside(kube.Generated("immutable-field", ref, next.Get("spec")))}, true
}

// keepMounts follows the one claim template that was renamed. One that was added or dropped has no old value to keep.
func (c change) keepMounts() ([]manifest.Edit, bool) {
	dropped, added := c.changedClaimTemplates()
	if len(dropped) != len(added) || len(added) > 1 {
		return nil, false
	}
	var edits []manifest.Edit
	for v := range (kube.Workload{Object: c.after.own}).PodSpec().Walk {
		for _, item := range v.All {
			name := item.Get("name")
			if len(added) == 1 && v.Key() == "volumes" && name.Equal(dropped[0]) {
				return nil, false
			} else if len(added) == 1 && (v.Key() == "volumeMounts" || v.Key() == "volumeDevices") && name.Equal(added[0]) {
				edits = append(edits, name.Set(dropped[0]))
			}
		}
	}
	return edits, true
}

func claimTemplateNames(o *manifest.Object) (names []string) {
	for _, template := range o.Get("spec", "volumeClaimTemplates").All {
		names = append(names, template.Get("metadata", "name").Str())
	}
	return names
}

func (c change) changedClaimTemplates() (dropped, added []string) {
	only := func(in, notIn *manifest.Object) []string {
		others := claimTemplateNames(notIn)
		return slices.DeleteFunc(claimTemplateNames(in), func(name string) bool { return slices.Contains(others, name) })
	}
	return only(c.before.Object, c.after.Object), only(c.after.Object, c.before.Object)
}

// lossOnRecreation says what data goes if the object is deleted and created again, or returns "".
func (c change) lossOnRecreation() string {
	switch kube.KindOf(c.after.Object) {
	case claimKind:
		return "deletes its data"
	case volumeKind:
		if c.before.Get("spec", "persistentVolumeReclaimPolicy").Equal("Delete") {
			return "deletes its data"
		}
	case kube.CRDKind:
		return "deletes every object of its kind"
	case kube.StatefulSetKind:
		if deletesClaims(c.before.Object) {
			return "deletes its claims"
		} else if dropped, _ := c.changedClaimTemplates(); len(dropped) > 0 {
			return "orphans the claims of the template " + dropped[0]
		}
	}
	return ""
}

func deletesClaims(statefulSet *manifest.Object) bool {
	return len(claimTemplateNames(statefulSet)) > 0 && statefulSet.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Equal("Delete")
}

// recreation words the way to the new value, and its cost.
func (c change) recreation(r refusal) string {
	kind, cost := kube.KindOf(c.after.Object), c.lossOnRecreation()
	_, isWorkload := kube.AsWorkload(c.after.Object)
	switch key := r.after.Key(); {
	case isWorkload && (key == "strategy" || key == "updateStrategy"):
		return "kubectl patch the live object to the new type and rollingUpdate: null; recreating it would stop all its pods"
	case kind == kube.CRDKind && key == "versions":
		return "migrate its objects and clear status.storedVersions; recreating the CRD " + cost
	case cost != "":
	case kind == jobKind && c.after.applier != source.Helm && c.after.applier != source.Kubectl:
		cost = "runs it again; see --accept immutable-job"
	case kind == jobKind || kind == podKind:
		cost = "runs it again"
	case kind == kube.StatefulSetKind && key != "selector":
		return "recreate the StatefulSet: after kubectl delete --cascade=orphan, its pods and claims stay as they are"
	case isWorkload:
		cost = "stops all its pods"
	case kind == kube.ServiceKind:
		cost = "gives it new addresses"
	case kube.IsCustom(c.after.Object):
		cost = "may delete what its controller made for it"
	default:
		cost = "leaves a moment without it"
	}
	return "delete and recreate the " + c.after.Kind + ", which " + cost
}
