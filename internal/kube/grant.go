package kube

import "github.com/chartmend/chartmend/internal/manifest"

// A Crossing is a reference into another namespace, which needs a ReferenceGrant there.
type Crossing struct {
	From          Kind
	FromNamespace string
	To            Kind
	ToNamespace   string
	ToName        string
}

// Grants is what some ReferenceGrants permit.
type Grants struct {
	permitted map[Crossing]bool // a ToName of "" stands for all
	unsettled map[string]bool   // the namespaces that have a grant with a variable
}

// NewGrants reads ReferenceGrants.
func NewGrants(grants []*manifest.Object) Grants {
	g := Grants{map[Crossing]bool{}, map[string]bool{}}
	for _, o := range grants {
		namespace := o.Namespace
		if IsUnsettled(o.Get("metadata", "namespace")) {
			namespace = ""
		}
		for _, from := range o.Get("spec", "from").All {
			for _, to := range o.Get("spec", "to").All {
				g.permitted[Crossing{KindIn(from, Kind{}), from.Get("namespace").Str(), KindIn(to, Kind{}), namespace, to.Get("name").Str()}] = true
				if from.Unknown() || to.Unknown() || IsUnsettled(from.Get("namespace")) || IsUnsettled(to.Get("name")) {
					g.unsettled[namespace] = true
				}
			}
		}
	}
	return g
}

// Permit reports whether a grant certainly permits the reference.
func (g Grants) Permit(c Crossing) bool {
	toAll := c
	toAll.ToName = ""
	return g.permitted[c] || g.permitted[toAll]
}

// MayPermit is Permit, but also counts a grant that has a variable or names no namespace.
func (g Grants) MayPermit(c Crossing) bool {
	unplaced := c
	unplaced.ToNamespace = ""
	return g.Permit(c) || g.Permit(unplaced) || g.unsettled[c.ToNamespace] || g.unsettled[""]
}
