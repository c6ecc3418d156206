package rule

import (
	"slices"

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
		f.Message += " (not certain: " + unseen + " was not inspected, and may create it)"
	}
	p.Report(f)
}
