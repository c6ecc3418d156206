package rule

import (
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// ReportMissing reports a finding which says that a namespace lacks an object. If a unit
// that was not inspected could hold it, the finding is only a hint, and says so.
func (p *Pass) ReportMissing(namespace string, f Finding) {
	unseen, self := p.Unseen(namespace), f.At.Object().String()
	if unseen == self { // a release that waits for its values cannot supply them
		unseen = source.Unseen(slices.DeleteFunc(slices.Clone(p.Units), func(u *source.Unit) bool { return u.ID.Ref.String() == self }))(namespace)
	}
	if f.RestsOn |= Absence; unseen != "" {
		f.Severity, f.Fix, f.Suggestion = Info, nil, false
		f.Message += " (not certain: " + unseen + " was not inspected, and may hold what is missing)"
	}
	p.Report(f)
}

// ReportSelected reports a finding which says that nothing a selector picks has some port. One of
// the picked objects is given. Within one unit a selector means that unit's own objects. Across
// units it may as well mean those of one that was not inspected.
func (p *Pass) ReportSelected(selected *manifest.Object, f Finding) {
	if p.UnitOf(selected) == p.UnitOf(f.At.Object()) {
		p.Report(f)
	} else {
		p.ReportMissing(selected.Namespace, f)
	}
}
