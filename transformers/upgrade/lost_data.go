package upgrade

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// An applier reads its annotations from the live object, so only those of the previous state protect it.
func lostData(h *history) rule.Rule {
	return rule.Rule{
		ID: "lost-data", Lasting: true,
		Run: func(p *rule.Pass) {
			if !h.update(p) {
				return
			}
			for _, o := range p.All() {
				if kube.KindOf(o) == kube.ServiceKind {
					h.reportReleasedAddress(p, o)
				} else if stakeIn(o) != "" {
					h.reportUntracked(p, o)
				}
			}
			gone := slices.DeleteFunc(slices.Clone(h.gone), func(s state) bool { return stakeIn(s.Object) == "" || p.Excluded(s.own) })
			if len(gone) == 0 {
				return
			}
			units, successors := h.unitsOf(p), h.successors(p, gone)
			for _, s := range gone {
				if next, renamed := successors[s.own]; !renamed {
					units.reportGone(p, s)
				} else if slices.Contains(p.Candidates(kube.KindOf(next.own), next.own.Namespace, next.own.Name), next.own) { // or it is in another view
					units.reportRenamed(p, change{s, next})
				}
			}
		},
	}
}

// stakeIn says what is lost with an object, or returns "".
func stakeIn(o *manifest.Object) string {
	switch kind := kube.KindOf(o); {
	case kind == claimKind:
		return "the claim and its data"
	case kind == kube.CRDKind:
		return "the CRD and every object of its kind"
	case kind == kube.NamespaceKind:
		return "the Namespace and everything in it"
	case kind == kube.StatefulSetKind && deletesClaims(o):
		return "the StatefulSet and, by its retention policy, its claims"
	case kind == kube.StatefulSetKind && len(claimTemplateNames(o)) > 0:
		return "the StatefulSet and orphan its claims"
	case kind == kube.ServiceKind && (kube.Service{Object: o}).Type() == "LoadBalancer":
		return "the LoadBalancer and release its address"
	}
	return ""
}

func (h *history) reportReleasedAddress(p *rule.Pass, service *manifest.Object) {
	c, ok := h.changeOf(p, service)
	if !ok || !c.updated() || stakeIn(c.before.Object) == "" || stakeIn(c.after.Object) != "" || c.after.Get("spec", "type").Unknown() {
		return
	}
	p.Report(rule.Finding{
		Severity: rule.Warning, At: service.Get("spec", "type"),
		Message: "the upgrade turns the LoadBalancer into a " + kube.Service{Object: c.after.Object}.Type() + " Service, which releases its address",
		Remedy:  "if clients use that address, set the type in the chart's values",
	})
}

// reportUntracked reports an object that a chart still has, but where Helm does not count it as part of the release.
func (h *history) reportUntracked(p *rule.Pass, o *manifest.Object) {
	c, ok := h.changeOf(p, o)
	if !ok || c.after.applier != source.Helm || c.before.unit.ID != c.after.unit.ID || c.before.inCRDsFolder() || c.before.isHook() {
		return
	}
	f := loss(c.before, o.Outline().Get("metadata", "name"))
	switch replaced := c.after.unit.Delivery.ReplacesCRDs; {
	case c.after.inCRDsFolder() && replaced: // which first strips the annotation from the live CRD
		f.Message = "the chart moves this to crds/, so Helm will delete " + stakeIn(o)
		f.Remedy = "first commit " + c.before.protection(false) + " on it, then upgrade with upgrade.crds set to Skip"
	case c.before.protected(false):
		return
	case c.after.inCRDsFolder():
		f.Message, f.Remedy = "the chart moves this to crds/, so Helm will delete "+stakeIn(o), twoCommits(c.before, false)
	case c.after.isHook():
		f.Message, f.Remedy = "the chart makes this a hook, so Helm will delete "+stakeIn(o), "keep it out of the hooks in the chart's values, or copy its data first"
	default:
		return
	}
	p.Report(f)
}

func loss(s state, at manifest.Value) rule.Finding {
	if kube.KindOf(s.Object) == kube.ServiceKind {
		return rule.Finding{Severity: rule.Warning, At: at}
	}
	return rule.Finding{Severity: rule.Error, At: at}
}

func twoCommits(s state, whole bool) string {
	const meant = kube.IgnoreAnnotation + ": lost-data"
	if kube.KindOf(s.Object) == kube.StatefulSetKind && !deletesClaims(s.Object) {
		return "move the data, and first commit " + meant + " on the old object"
	}
	return "first commit " + s.protection(whole) + " on the old object, or " + meant + " to let it go"
}

// units knows what becomes of a previous object that no unit has any more.
type units struct {
	*history
	current     map[source.ID]*source.Unit
	definitions map[compare.Identity]state    // the objects that are gone, among which are those that ask for units
	unseen      func(namespace string) string // a new unit to which an object may have moved
}

func (h *history) unitsOf(p *rule.Pass) units {
	u := units{history: h, current: map[source.ID]*source.Unit{}, definitions: map[compare.Identity]state{}}
	known := map[source.ID]bool{}
	for _, unit := range p.Previous {
		known[unit.ID] = true
	}
	for _, unit := range p.Units {
		u.current[unit.ID] = unit
	}
	u.unseen = source.Unseen(slices.DeleteFunc(slices.Clone(p.Units), func(unit *source.Unit) bool { return known[unit.ID] }))
	for _, s := range h.gone {
		u.definitions[compare.IdentityOf(s.Object)] = s
	}
	return u
}

// deletes reports whether the applier deletes a previous object that is gone. seen holds the units on the way up.
func (u units) deletes(s state, seen ...*source.Unit) bool {
	always := s.applier == source.Helm || !s.unit.Delivery.Repository
	whole := s.unit.ID
	whole.Source = 0 // an Application prunes what a source that it has lost gave
	if now := cmp.Or(u.current[s.unit.ID], u.current[whole]); now != nil {
		return now.Fault == nil && (always || now.Delivery.Prune) && !s.protected(false)
	}
	if !always && !s.unit.Delivery.Cascade || s.protected(true) {
		return false
	}
	ref := s.unit.ID.Ref
	id := compare.Identity{Kind: kube.Kind{Group: ref.Group(), Name: ref.Kind}, Namespace: ref.Namespace, Name: ref.Name}
	definition, found := u.definitions[id]
	return found && !slices.Contains(seen, s.unit) && u.deletes(definition, append(seen, s.unit)...)
}

func (u units) reportGone(p *rule.Pass, s state) {
	if !u.deletes(s) {
		return
	}
	now := u.current[s.unit.ID]
	f := loss(s, s.own.Outline().Get("metadata", "name"))
	f.Message, f.Remedy = "the upgrade removes this object, so ", twoCommits(s, now == nil)
	if now == nil {
		f.Message = s.unit.ID.Ref.String() + " is gone, so "
	}
	f.Message += s.applierName() + " will delete " + stakeIn(s.Object)
	doubt := s.unit.Uncertain
	if other := u.unseen(s.Namespace); other != "" {
		doubt = other + " was not inspected, and may have it now"
	} else if now != nil && now.Uncertain != "" {
		doubt = "" // the engine says so
	}
	if doubt != "" {
		f.Severity, f.Message = rule.Warning, f.Message+" (not certain: "+doubt+")"
	}
	p.Report(f)
}

func (u units) reportRenamed(p *rule.Pass, c change) {
	f := loss(c.before, c.after.own.Get("metadata", "name"))
	f.Message, f.Remedy = "the upgrade renames this object from "+c.before.Name+", so ", twoCommits(c.before, u.current[c.before.unit.ID] == nil)
	switch now := u.current[c.before.unit.ID]; {
	case now != nil && now.Fault != nil:
		return
	case u.deletes(c.before):
		f.Message += c.before.applierName() + " will delete " + stakeIn(c.before.Object)
	case kube.KindOf(c.after.Object) == kube.ServiceKind:
		return
	default:
		f.Severity, f.Remedy = rule.Warning, "copy the data over"
		f.Message += "the pods start with an empty volume, and the old one is orphaned"
	}
	if keeping(&f, c, keepName(p, c)) {
		f.Remedy = "keep the name " + c.before.Name + " everywhere (otherwise " + f.Remedy + ")"
	}
	p.Report(f)
}
