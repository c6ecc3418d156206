package ports

import (
	"fmt"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A confidence says how much speaks for a candidate.
type confidence int

const (
	guessed confidence = iota // it is only similar, or the only one
	likely                    // one piece of evidence picks it
	proven                    // no other port can be meant
)

// A match is the port that a broken reference means, as far as the input tells.
type match struct {
	// id is what to write instead. It is zero if there is no candidate.
	id         kube.PortID
	confidence confidence

	// because is the evidence, or why there is too little. It may be empty.
	because string

	// evidence holds the objects that it was read from.
	evidence []*manifest.Object

	// requires holds the fields that declare the candidate, for an exported patch to test.
	requires []manifest.Edit
}

// doubt makes the match no more than likely, and says why.
func (m match) doubt(reason string) match {
	m.confidence, m.because = min(m.confidence, likely), m.because+", but "+reason
	return m
}

// conclude completes the finding on a broken reference: a repair if the match is
// proven, a suggestion for any other candidate, and a plain warning without one.
func (m match) conclude(f rule.Finding) rule.Finding {
	if m.because != "" {
		f.Message += "; " + m.because
	}
	f.Severity, f.Evidence = rule.Warning, append(f.Evidence, m.evidence...)
	if m.id.IsZero() {
		return f
	}
	f.Remedy, f.Fix = fmt.Sprintf("set %s to %s", f.At.Key(), m.id), append([]manifest.Edit{f.At.Set(m.id.Ref())}, m.requires...)
	if f.Suggestion = m.confidence < proven; !f.Suggestion {
		f.Severity = rule.Error
	}
	return f
}
