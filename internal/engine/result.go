package engine

import (
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// A Result is a unit with its repairs, and what the rules found in it.
type Result struct {
	*source.Unit
	Findings []Finding // grouped by object, in the order of the input
	Foreign  []Finding // about objects of other units, with a repair that changes this one too
	Objects  int       // how many were looked at
	Partial  []string  // why some of them were seen only in part
}

// An Outcome is what became of a finding.
type Outcome int

// The outcomes.
const (
	Reported  Outcome = iota // it has no fix, or none that could be applied
	Suggested                // its fix waits for the user to accept it
	Repaired                 // its fix is in the unit's objects
	Unmet                    // it is a request that could not be honoured
)

// A Finding is what a rule reported, with its place and its outcome.
type Finding struct {
	Rule     string
	Severity rule.Severity
	Message  string
	Remedy   string
	Outcome  Outcome
	Changes  []manifest.Change // what the repair did
	Accepted bool              // its fix was a suggestion, which the user accepted
	Lasting  bool              // as in its rule

	Object   *manifest.Object // nil for a finding about the config
	Resource manifest.Ref
	Path     manifest.Path
	Field    string // Path as text, or the place in the config
	File     string // empty when the input has no file that a user can open
	Line     int
	Template string // Helm's source template, if known

	unmatched bool
	unit      *source.Unit // that it is about, if that is no object
}

// General reports whether the finding is about the config or the whole input.
func (f Finding) General() bool { return f.Object == nil && f.Resource.Kind == kube.ConfigKind }

// Repaired reports whether that is the finding's outcome.
func (f Finding) Repaired() bool { return f.Outcome == Repaired }

// Text returns the message and the remedy as one sentence.
func (f Finding) Text() string {
	switch {
	case f.Remedy == "":
		return f.Message
	case f.Repaired():
		return f.Message + "; repair: " + f.Remedy
	case f.Outcome == Suggested:
		return f.Message + "; suggestion: " + f.Remedy + " (--accept " + f.Rule + ")"
	case strings.HasSuffix(f.Message, "?"):
		return f.Message + " Otherwise " + f.Remedy
	}
	return f.Message + "; " + f.Remedy
}

// locate turns a rule's cursor into the place that a user can look up.
func locate(ruleID string, reported rule.Finding) Finding {
	f := Finding{Rule: ruleID, Severity: reported.Severity, Message: reported.Message, Remedy: reported.Remedy}
	o := reported.At.Object()
	if reported.Unit != nil {
		f.Resource, f.File, f.Line, f.unit = reported.Unit.ID.Ref, reported.Location.File, reported.Location.Line, reported.Unit
		return f
	} else if o == nil {
		f.Resource, f.unmatched = manifest.Ref{APIVersion: kube.ConfigAPIVersion, Kind: kube.ConfigKind}, reported.Unmatched
		if reported.Setting != "" {
			f.Field = "spec." + reported.Setting
		}
		return f
	}
	f.Object, f.Resource, f.Path, f.Template = o, o.Ref, reported.At.Path(), o.Template()
	f.Field = f.Path.String()
	if file := o.File(); file.Generated || file.ResourceList() != nil {
		f.File = kube.PackagePath(o)
	} else {
		f.File, f.Line = file.Name, reported.At.Line()
	}
	return f
}
