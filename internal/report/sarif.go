package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/run"
)

// The part of SARIF 2.1.0 that code scanning services read.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		Help             sarifText `json:"help"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical sarifPhysical  `json:"physicalLocation"`
		Logical  []sarifLogical `json:"logicalLocations"`
	}
	sarifPhysical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region,omitzero"`
	}
	sarifLogical struct {
		Name string `json:"fullyQualifiedName"`
		Kind string `json:"kind"`
	}
)

var sarifLevels = map[rule.Severity]string{rule.Error: "error", rule.Warning: "warning", rule.Info: "note"}

// SARIF returns the findings as a SARIF 2.1.0 log, with the page of each rule that reported.
func SARIF(r *run.Result, rules []rule.Rule, version string) []byte {
	log := sarifRun{Results: []sarifResult{}}
	log.Tool.Driver = sarifDriver{Name: "chartmend", Version: version, Rules: []sarifRule{}}
	for _, each := range rules {
		if slices.ContainsFunc(r.Findings, func(f engine.Finding) bool { return f.Rule == each.ID }) {
			log.Tool.Driver.Rules = append(log.Tool.Driver.Rules, sarifRule{
				ID:               each.ID,
				ShortDescription: sarifText{Text: each.Summary()},
				Help:             sarifText{Text: each.Page(), Markdown: each.Page()},
			})
		}
	}
	entries := map[*manifest.File]string{}
	for _, unit := range r.Units {
		for _, file := range unit.Files {
			entries[file] = cmp.Or(unit.Entry.File, file.Name)
			entries[nil] = cmp.Or(entries[nil], entries[file])
		}
	}
	for _, f := range r.Findings {
		at := sarifLocation{Logical: []sarifLogical{{Name: subject(f), Kind: "resource"}}}
		// GitHub refuses a result with no file.
		var from *manifest.File
		if f.Object != nil {
			from = f.Object.File()
		}
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = fileURI(cmp.Or(f.File, entries[from], ".")), f.Line
		log.Results = append(log.Results, sarifResult{
			RuleID:    f.Rule,
			Level:     sarifLevels[f.Severity],
			Message:   sarifText{Text: subject(f) + ": " + f.Text()},
			Locations: []sarifLocation{at},
		})
	}
	return indented(sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{log}})
}

func subject(f engine.Finding) string { return strings.TrimSpace(f.Resource.String() + " " + f.Field) }

func fileURI(name string) string {
	uri := url.URL{Path: filepath.ToSlash(name)}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
