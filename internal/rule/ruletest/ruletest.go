// Package ruletest makes a rule's test out of its fixtures.
//
// A fixture is testdata/<rule-id>/<behaviour>.txtar, with these sections:
//
//	config.yaml  a Chartmend object; optional
//	input.yaml   the manifests
//	previous.yaml  what they were before an upgrade; optional
//	findings     what every rule reports
//	diff         what the repairs change
//
// With CHARTMEND_UPDATE=1, which "make update" sets, Run writes the last two.
package ruletest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/validation"
)

// updating reports whether tests should rewrite their expectations.
func updating() bool { return os.Getenv("CHARTMEND_UPDATE") != "" }

// Golden checks that a generated file is current, or rewrites it.
func Golden(t *testing.T, path, want string) {
	t.Helper()
	if updating() {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o600))
	}
	have, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(have), "make update rewrites %s", path)
}

// A Fixture is one input to the rules, and what should come of it.
type Fixture struct {
	Name   string // <rule-id>/<behaviour>
	Config transformers.Config
	Input  []byte

	path    string
	archive *txtar.Archive
}

// Fixtures reads every fixture under dir.
func Fixtures(t testing.TB, dir string) []Fixture {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.txtar"))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "no fixtures in %s", dir)
	fixtures := make([]Fixture, len(paths))
	for i, path := range paths {
		f := &fixtures[i]
		f.path = path
		f.Name = filepath.Base(filepath.Dir(path)) + "/" + strings.TrimSuffix(filepath.Base(path), ".txtar")
		f.archive, err = txtar.ParseFile(path)
		require.NoError(t, err)
		f.Input = f.Section("input.yaml")
		require.NotEmpty(t, f.Input, "%s has no input.yaml", path)
		if text := f.Section("config.yaml"); text != nil {
			f.Config, err = config.Parse("config.yaml", text)
			require.NoError(t, err, path)
		}
		// Most inputs hold only what their rule reads, and are no valid objects.
		if strict := rule.IDs(validation.Rules("")); !slices.Contains(strict, filepath.Base(filepath.Dir(path))) {
			f.Config.Disable = append(f.Config.Disable, slices.DeleteFunc(strict, func(id string) bool { return id == "wrong-type" })...)
		}
	}
	return fixtures
}

// Run tests every fixture under dir with all rules, as a user would run them.
// Only the fixtures of the family validation get all of that family's rules.
func Run(t *testing.T, dir string) {
	t.Helper()
	for _, f := range Fixtures(t, dir) {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			f.test(t)
		})
	}
}

func (f Fixture) test(t *testing.T) {
	result, output := fixSample(t, f.Section("previous.yaml"), withLargeText(string(f.Input)), f.Config)
	diff, err := report.Diff(result, report.Terminal{})
	require.NoError(t, err)
	f.expect(t, "findings", findings(result))
	f.expect(t, "diff", foldScripts(withoutFileNames(string(diff))))
	Exports(t, result)

	again, twice := fixSample(t, f.Section("previous.yaml"), string(output), f.Config)
	assert.Equal(t, string(output), string(twice), "a second run must change nothing")
	assert.False(t, again.Repairable(), "a second run finds more to repair:\n%s", findings(again))
	assert.Equal(t, left(result), left(again), "a second run must leave the same findings")
	assert.Equal(t, result.Failure(), again.Failure(), "a second run must give the same exit code")
}

// left lists the findings that have no repair. Added objects are reported last, so the order can differ.
func left(r *run.Result) []string {
	var all []string
	for _, f := range r.Findings {
		if !f.Repaired() {
			all = append(all, fmt.Sprint(f.Severity, " ", f.Rule, ": ", f.Resource, " ", f.Field, ": ", f.Text()))
		}
	}
	slices.Sort(all)
	return all
}

// Fix runs all rules over input, and returns the result and the repaired text.
func Fix(t testing.TB, input []byte, cfg transformers.Config) (*run.Result, []byte) {
	t.Helper()
	return Deliver(t, input, cfg, source.Delivery{})
}

// Deliver is Fix for an input whose way to the cluster is known.
func Deliver(t testing.TB, input []byte, cfg transformers.Config, delivery source.Delivery) (*run.Result, []byte) {
	t.Helper()
	return Upgrade(t, nil, input, cfg, delivery)
}

// Upgrade is Deliver against a previous state, if that is not nil.
func Upgrade(t testing.TB, previous, input []byte, cfg transformers.Config, delivery source.Delivery) (*run.Result, []byte) {
	t.Helper()
	var options run.Options
	if previous != nil {
		file, err := manifest.Open("previous.yaml", previous)
		require.NoError(t, err)
		unit := source.Of(file)
		unit.Delivery = delivery
		options.Previous = unit.Snapshot()
	}
	file, err := manifest.Open("input.yaml", input)
	require.NoError(t, err)
	unit := source.Of(file)
	unit.Delivery = delivery
	result, err := run.Run(t.Context(), unit.Snapshot(), cfg, options)
	require.NoError(t, err)
	output, err := file.Bytes()
	require.NoError(t, err)
	return result, output
}

// Section returns the text of one of the fixture's sections, or nil.
func (f Fixture) Section(name string) []byte {
	for _, file := range f.archive.Files {
		if file.Name == name {
			return file.Data
		}
	}
	return nil
}

func (f Fixture) expect(t *testing.T, name, got string) {
	if !updating() {
		assert.Equal(t, string(f.Section(name)), got, "section %s of %s; make update rewrites it", name, f.path)
		return
	}
	f.archive.Files = slices.DeleteFunc(f.archive.Files, func(file txtar.File) bool { return file.Name == name })
	f.archive.Files = append(f.archive.Files, txtar.File{Name: name, Data: []byte(got)})
	require.NoError(t, os.WriteFile(f.path, txtar.Format(f.archive), 0o600))
}

func findings(r *run.Result) string {
	var b strings.Builder
	for _, f := range r.Findings {
		status := string(f.Severity)
		if f.Repaired() && r.Applied {
			status = "fixed " + status
		}
		fmt.Fprintf(&b, "%s %s: %s %s\n\t%s\n", status, f.Rule, f.Resource, f.Field, f.Text())
	}
	if reason := r.Failure(); reason != nil {
		fmt.Fprintf(&b, "the run fails: %v\n", reason)
	}
	return b.String()
}

func withoutFileNames(diff string) string {
	return diff[max(strings.Index(diff, "@@"), 0):]
}

// foldScripts shortens each block of text that a repair adds to a list. Such a
// script has tests of its own, and would bury the rest of the diff.
func foldScripts(diff string) string {
	var b strings.Builder
	inside := "\x00"
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, inside) {
			continue
		}
		inside = "\x00"
		if margin, ok := strings.CutSuffix(line, "- |\n"); ok && line[0] == '+' {
			line, inside = margin+"- | ...\n", margin+" "
		}
		b.WriteString(line)
	}
	return b.String()
}
