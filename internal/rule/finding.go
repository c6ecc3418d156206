package rule

import (
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// A Severity is the gravity of a fault, whether or not it gets repaired.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // certainly broken
	Warning Severity = "warning" // probably broken
	Info    Severity = "info"    // a requested change, or a hint
)

// A Finding is what a rule reports. No text in it may come from a Secret's value.
type Finding struct {
	Severity Severity

	// At is the field at fault; it need not exist.
	At manifest.Value

	// Unit and Location take the place of At for a fault in how a unit is made.
	Unit     *source.Unit
	Location source.Location

	// Message states the fault and the evidence, in the present tense. It starts
	// in lower case and has no full stop. Reports add the object and the field.
	Message string

	// Remedy is an imperative: what Fix does or, without one, what the user can do.
	// It reads the same whether or not the fix is applied.
	Remedy string

	// Fix is applied wholly or not at all. If it turns out to change nothing, the
	// finding is dropped, so a rule can simply ask for the state that it wants.
	Fix []manifest.Edit

	// Suggestion applies Fix only if the user accepts this rule's suggestions. It is
	// for a fix that is likely, but not proven.
	Suggestion bool

	// RestsOn names what the finding takes for granted about the objects of At, Fix
	// and Evidence. If they are seen only in part, the engine makes the fix a
	// suggestion and the finding milder. It does so by itself for a fix that shifts
	// a list's items, which an overlay may patch by index.
	RestsOn  Premise
	Evidence []*manifest.Object

	// Requested says that the user asked for this by name. The run then fails if
	// the fix is held back, or if the finding is an Error that has no fix.
	Requested bool

	// Setting is the path in config, such as "websockets[0].target", of a finding
	// that concerns no object and so has no At. With neither, a finding is about the whole input.
	Setting string

	// Unmatched says that the setting found nothing to act on. The finding stands
	// only if that is so in every unit of the run.
	Unmatched bool
}

// A Premise is something that holds only in a complete view.
type Premise int

// The premises.
const (
	// Absence is that no overlay supplies what the input lacks, or uses what the fix changes.
	Absence Premise = 1 << iota
	// AllPods is Absence, and also that no injector or unknown controller adds containers or pods.
	AllPods
)
