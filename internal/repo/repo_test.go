package repo_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/repo"
	"github.com/chartmend/chartmend/transformers"
)

// These tests run no Helm. Those that do are in e2e/repo.

// A tree is a repository's files, by path.
type tree map[string]string

// plant writes the files into a new folder, and makes that the working directory.
func plant(t *testing.T, files tree) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, files)
}

func write(t *testing.T, files tree) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func onDisk(t *testing.T) tree {
	t.Helper()
	files := tree{}
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			files[filepath.ToSlash(path)] = string(data)
		}
		return err
	}))
	return files
}

func check(t *testing.T) *repo.Result {
	t.Helper()
	result, err := repo.Repair(".", transformers.Config{}, repo.Options{Helm: helm.Options{Offline: true, Cache: t.TempDir()}})
	require.NoError(t, err)
	return result
}

// fix repairs the repository, and requires that a second run has nothing left to do.
func fix(t *testing.T) *repo.Result {
	t.Helper()
	result := check(t)
	require.Equal(t, result.Repairable(), len(result.Changes) > 0)
	require.NoError(t, result.Write())
	again := check(t)
	require.Empty(t, again.Changes)
	require.False(t, again.Repairable())
	return result
}

// findings spells each as "FILE:LINE RULE", with a star if it is repaired.
func findings(result *repo.Result) []string {
	var lines []string
	for _, f := range result.Findings {
		line := fmt.Sprintf("%s:%d %s", filepath.ToSlash(f.File), f.Line, f.Rule)
		if f.Repaired() {
			line += "*"
		}
		lines = append(lines, line)
	}
	return lines
}

func units(result *repo.Result) []string {
	var names []string
	for _, u := range result.Units {
		names = append(names, u.ID.Name)
	}
	return names
}

func skipped(result *repo.Result) map[string]string {
	reasons := map[string]string{}
	for _, u := range result.Units {
		for _, skip := range u.Skipped {
			reasons[filepath.ToSlash(skip.Name)] = skip.Reason
		}
	}
	return reasons
}

func built(t *testing.T, dir string) string {
	t.Helper()
	f, err := kustomize.Build(dir, kustomize.Options{Unrestricted: true})
	require.NoError(t, err)
	return string(f.Original())
}

func object(apiVersion, kind, name string, lines ...string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: flux-system}\n%s\n", apiVersion, kind, name, strings.Join(lines, "\n"))
}

// flux returns a Flux Kustomization, with more fields of its spec.
func flux(name, path string, fields ...string) string {
	spec := append([]string{"spec:", "path: " + path, "sourceRef: {kind: GitRepository, name: flux-system}"}, fields...)
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, strings.Join(spec, "\n  "))
}

// faulty has one fault, on line 15.
const faulty = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: registry.example.com/web:1
          env:
            - {name: MODE, value: fast}
            - name: WORKERS
              value: 4
`

var healthy = strings.Replace(faulty, "value: 4", `value: "4"`, 1)
