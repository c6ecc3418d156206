package report

import (
	"bytes"
	"encoding/json"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

// Programs read this format: fields may be added, but never changed or removed.
type jsonReport struct {
	Version  int           `json:"version"`
	Findings []jsonFinding `json:"findings"`
	Units    []jsonUnit    `json:"units,omitempty"`
	Skipped  []source.Skip `json:"skipped,omitempty"`
	Partial  []string      `json:"partial,omitempty"`
}

type jsonFinding struct {
	Rule     string        `json:"rule"`
	Severity rule.Severity `json:"severity"`
	Message  string        `json:"message"`
	Resource manifest.Ref  `json:"resource"`
	Field    string        `json:"field"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Fixable  bool          `json:"fixable"`
	Fixed    bool          `json:"fixed"`

	Suggested bool `json:"suggested,omitempty"`
}

type jsonUnit struct {
	Cluster   string        `json:"cluster"`
	Kind      string        `json:"kind"`
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	Source    int           `json:"source,omitempty"`
	Status    source.Status `json:"status"`
	Reason    string        `json:"reason"`
}

func unitOf(u *source.Unit) jsonUnit {
	shown := jsonUnit{Cluster: u.ID.Cluster, Kind: u.ID.Kind, Namespace: u.ID.Namespace, Name: u.ID.Name, Source: u.ID.Source, Status: u.Status(), Reason: u.Uncertain}
	if u.Fault != nil {
		shown.Reason = u.Fault.Reason
	}
	return shown
}

// units returns those of a repository. Other input has none to speak of.
func units(r *run.Result) (all []jsonUnit) {
	for _, u := range r.Units {
		if u.ID.Cluster != "" {
			all = append(all, unitOf(u.Unit))
		}
	}
	return all
}

// JSON returns the report for programs.
func JSON(r *run.Result) []byte {
	report := jsonReport{Version: 1, Findings: []jsonFinding{}, Units: units(r), Skipped: skipped(r), Partial: partial(r)}
	for _, u := range r.Units {
		if u.Fault != nil && len(u.Files) == 0 {
			report.Skipped = append(report.Skipped, source.Skip{Name: u.ID.String(), Reason: "not inspected: " + u.Fault.Reason})
		}
	}
	for _, f := range r.Findings {
		report.Findings = append(report.Findings, jsonFinding{
			Rule: f.Rule, Severity: f.Severity, Message: f.Text(), Resource: f.Resource,
			Field: f.Field, File: f.File, Line: f.Line, Fixable: f.Repaired(), Fixed: f.Repaired() && r.Applied,
			Suggested: f.Outcome == engine.Suggested,
		})
	}
	return indented(report)
}

// IsJSON reports whether data is such a report.
func IsJSON(data []byte) bool {
	var report jsonReport
	return json.Unmarshal(data, &report) == nil && report.Version > 0 && report.Findings != nil
}

func indented(report any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(report) // reports hold only strings, numbers and booleans
	return b.Bytes()
}
