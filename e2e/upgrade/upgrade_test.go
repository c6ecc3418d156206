// Package upgrade_test compares chartmend's verdict on an upgrade with a real API server's.
package upgrade_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type finding struct {
	Rule, Severity, Message string
	Resource                struct{ Kind, Name string }
	Suggested, Fixed        bool
}

func (f finding) object() string { return f.Resource.Kind + " " + f.Resource.Name }

// upgrade runs fix against a previous render, and returns the output and the findings of immutable-field by object.
func upgrade(t *testing.T, previous, next string, flags ...string) (string, map[string][]finding) {
	t.Helper()
	dir := rig.Files{"previous.yaml": previous}.TempDir(t)
	args := slices.Concat([]string{"fix", "--against", filepath.Join(dir, "previous.yaml"), "--report", filepath.Join(dir, "report.json")}, flags)
	output := rig.Chartmend(t, args...).Stdin(next).Output()
	var report struct{ Findings []finding }
	require.NoError(t, json.Unmarshal([]byte(rig.Read(t, dir, "report.json")), &report))
	refused := map[string][]finding{}
	for _, f := range report.Findings {
		if f.Rule == "immutable-field" {
			refused[f.object()] = append(refused[f.object()], f)
		}
	}
	return output, refused
}

func allFixed(findings []finding) bool {
	return !slices.ContainsFunc(findings, func(f finding) bool { return !f.Fixed })
}
