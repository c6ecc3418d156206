// Package scenarios_test runs the command on whole repositories. Each scenario is a txtar tree in testdata,
// with a testscript at its top. It is laid over testdata/common/files.txtar: a cluster that applies apps/, and a chart.
//
// Beside testscript's own commands there are:
//
//	exits CODE ARGS...   run chartmend ARGS --repo . --offline, and expect that exit code
//	fixes [FLAGS...]     run fix -w, and require that diff then finds nothing; stderr is that of fix
//	edit FILE OLD NEW    replace a text that is there; \n in NEW is a line break
//	commit               commit all files, in a git repository that is made if need be
//	save, unchanged      note all files, and require that they are the same
package scenarios_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/chartmend/chartmend/internal/cli"
	"github.com/chartmend/chartmend/internal/helm"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	testscript.Main(m, map[string]func(){"chartmend": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }})
}

type files map[string]string

func TestScenarioFixtures(t *testing.T) {
	common, err := txtar.ParseFile("testdata/common/files.txtar")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: os.Getenv("CHARTMEND_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Values["saved"] = files{}
			env.Setenv("CHARTMEND_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			for _, f := range common.Files {
				path := filepath.Join(env.WorkDir, f.Name)
				if _, err := os.Stat(path); err == nil {
					continue
				}
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, f.Data, 0o600)); err != nil {
					return err
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code, _ := strconv.Atoi(args[0])
				exits(ts, code, args[1:]...)
			},
			"fixes": fixes, "edit": edit, "commit": commit,
			"save": func(ts *testscript.TestScript, _ bool, _ []string) {
				clear(ts.Value("saved").(files))
				maps.Copy(ts.Value("saved").(files), read(ts))
			},
			"unchanged": unchanged,
		},
	})
}

func exits(ts *testscript.TestScript, want int, args ...string) {
	got := 0
	err := ts.Exec("chartmend", append([]string{args[0], "--repo", ".", "--offline"}, args[1:]...)...)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = failed.ExitCode(), nil
	}
	if ts.Check(err); got != want {
		ts.Fatalf("%s exits %d, not %d", args[0], got, want)
	}
}

func fixes(ts *testscript.TestScript, _ bool, flags []string) {
	exits(ts, 0, append([]string{"fix", "-w"}, flags...)...)
	told := ts.ReadFile("stderr")
	if exits(ts, 0, append([]string{"diff"}, flags...)...); ts.ReadFile("stdout") != "" {
		ts.Fatalf("a second run would write more")
	}
	_, _ = ts.Stderr().Write([]byte(told))
}

func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"))), 0o600))
}

func commit(ts *testscript.TestScript, _ bool, _ []string) {
	for _, command := range []string{"init -q -b main", "add -A", "-c user.name=t -c user.email=t@example.com commit -q --allow-empty -m change"} {
		ts.Check(ts.Exec("git", strings.Fields(command)...))
	}
}

func read(ts *testscript.TestScript) files {
	all := files{}
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".tmp") {
			return fs.SkipDir
		} else if err == nil && entry.Type().IsRegular() {
			all[path] = ts.ReadFile(path)
		}
		return err
	}))
	return all
}

func unchanged(ts *testscript.TestScript, negated bool, _ []string) {
	if maps.Equal(read(ts), ts.Value("saved").(files)) == negated {
		ts.Fatalf("the files are not as expected")
	}
}
