// Package schema_test compares the rules on what the API server refuses with a real server.
package schema_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// validationRules are those of transformers/validation.
var validationRules = []string{
	"unknown-kind", "wrong-type", "duplicate-entry", "unknown-field", "missing-field", "invalid-value", "invalid-name",
	"invalid-label", "conflicting-fields", "missing-volume", "invalid-selector", "invalid-custom-resource", "invalid-crd-schema",
}

// refusalRules are all that speak of what the server refuses.
var refusalRules = slices.Concat(validationRules, []string{
	"removed-api", "port-spelling", "invalid-port-name", "duplicate-port", "ambiguous-port-name", "probe-success-threshold", "invalid-pattern",
})

type finding struct {
	Rule, Severity, Message, Field string
	Line                           int
	Fixed                          bool
}

func (f finding) String() string {
	return fmt.Sprintf("%s %s %s: %s", f.Severity, f.Rule, f.Field, f.Message)
}

// A trial is one object, and what chartmend and the server make of it.
type trial struct {
	label string // where it comes from, or what was done to it
	kind  string // of damage
	input string

	unasked bool // the server is not asked about it

	output   string
	findings []finding // of refusalRules
	refusal  error     // of the input
	after    error     // of the output
}

func (tr *trial) has(matches func(finding) bool) bool {
	return slices.ContainsFunc(tr.findings, matches)
}

// repaired reports whether chartmend changed the object and has nothing left to say of it.
func (tr *trial) repaired() bool {
	return len(tr.findings) > 0 && !tr.has(func(f finding) bool { return !f.Fixed })
}

// condemned reports whether a validation rule gives an error or makes a repair.
func (tr *trial) condemned() bool {
	return tr.has(func(f finding) bool {
		return slices.Contains(validationRules, f.Rule) && (f.Severity == "error" || f.Fixed)
	})
}

var separator = regexp.MustCompile(`(?m)^---.*\n`)

// fix runs chartmend once, over the trials and the context that follows them.
func fix(t *testing.T, trials []*trial, context string, args ...string) {
	t.Helper()
	var stream strings.Builder
	var ends []int // the line after each object
	line := 1
	for _, tr := range trials {
		stream.WriteString(tr.input + "---\n")
		line += strings.Count(tr.input, "\n") + 1
		ends = append(ends, line)
	}
	path := filepath.Join(t.TempDir(), "report.json")
	args = append([]string{"fix", "--report", path, "--disable", "duplicate-object"}, args...)
	outputs := separator.Split(rig.Command(t, rig.Binary(t), args...).Stdin(stream.String()+context).Output(), -1)
	require.Greater(t, len(outputs), len(trials))
	for i, tr := range trials {
		tr.output = outputs[i]
	}

	var report struct{ Findings []finding }
	require.NoError(t, json.Unmarshal([]byte(rig.Read(t, path)), &report))
	for _, f := range report.Findings {
		if i := sort.SearchInts(ends, f.Line+1); i < len(trials) && f.Line > 0 && slices.Contains(refusalRules, f.Rule) {
			trials[i].findings = append(trials[i].findings, f)
		}
	}
}

// ask puts each input to the server, and each output that these rules changed.
func ask(t *testing.T, trials []*trial) {
	t.Helper()
	server := rig.APIServer(t)
	const workers = 4
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for i := w; i < len(trials); i += workers {
				tr := trials[i]
				if tr.refusal = server.Verdict(tr.input); tr.output == tr.input {
					tr.after = tr.refusal
				} else if len(tr.findings) > 0 {
					tr.after = server.Verdict(tr.output)
				}
			}
		})
	}
	wg.Wait()
}

// forbidden reports whether an admission plugin refused the object. That depends
// on what else is in the cluster, such as a PriorityClass, and not on the object.
func forbidden(err error) bool {
	status, ok := errors.AsType[*rig.StatusError](err)
	return ok && status.Code == http.StatusForbidden
}

// A tally counts the verdicts on some trials.
type tally struct{ trials, refused, reported, errors, repaired int }

func (n tally) String() string {
	return fmt.Sprintf("%d objects, %d refused, %d of them reported (%d as errors), %d repaired", n.trials, n.refused, n.reported, n.errors, n.repaired)
}

// compare asserts that no error is false and that every repair works, and logs what was missed.
func compare(t *testing.T, trials []*trial) tally {
	t.Helper()
	n := tally{trials: len(trials)}
	for _, tr := range trials {
		if tr.refusal == nil {
			assert.False(t, tr.condemned(), "the server accepts %s, but: %v", tr.label, tr.findings)
			continue
		}
		if forbidden(tr.refusal) {
			continue
		}
		if tr.has(func(f finding) bool {
			return slices.Contains(validationRules, f.Rule) && f.Severity == "error" && !f.Fixed
		}) {
			assert.Error(t, tr.after, "the server accepts what became of %s, but: %v", tr.label, tr.findings)
		}
		if n.refused++; len(tr.findings) == 0 {
			t.Logf("missed %s: %.300v", tr.label, tr.refusal)
			continue
		}
		if n.reported++; tr.has(func(f finding) bool { return f.Severity == "error" }) {
			n.errors++
		}
		if tr.repaired() {
			n.repaired++
			assert.True(t, tr.after == nil || forbidden(tr.after), "%s is called repaired (%v), but: %v", tr.label, tr.findings, tr.after)
		}
	}
	return n
}
