package repo_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestRenderHoldsWhatFluxAndHelmGiveAndNeedsNoHelm(t *testing.T) {
	t.Parallel()
	r := example(t)
	alone := func(args ...string) rig.Result {
		return rig.Command(t, "env", append([]string{"PATH=" + t.TempDir(), rig.Binary(t)}, append(args, "--repo", ".")...)...).In(r.dir).Run()
	}
	assert.Equal(t, 1, alone("check").Code)
	assert.NotEmpty(t, alone("diff").Stdout)
	require.Zero(t, alone("fix", "-w").Code)
	var rendered struct {
		Units []struct {
			Kind, Name string
			Objects    []json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal([]byte(alone("render", "-o", "json", "--cluster", "clusters/production").Stdout), &rendered))

	compared := 0
	for _, u := range rendered.Units {
		var want string
		switch {
		case u.Kind == "HelmRelease":
			want = r.install("clusters/production/apps.yaml", u.Name)
		case u.Name != "flux-system":
			want = r.fluxBuild("clusters/production/" + u.Name + ".yaml").Stdout
		default:
			continue
		}
		objects := rig.Parse(t, want)
		require.Len(t, u.Objects, len(objects), u.Name)
		for _, text := range u.Objects {
			got := rig.Parse(t, string(text))[0]
			theirs := objects.Find(t, got.GetKind(), got.GetName())
			labels := theirs.GetLabels() // Flux adds two of its own, and Helm leaves the namespace to the install
			delete(labels, "kustomize.toolkit.fluxcd.io/name")
			delete(labels, "kustomize.toolkit.fluxcd.io/namespace")
			require.NoError(t, theirs.SetLabels(labels))
			require.NoError(t, theirs.SetNamespace(got.GetNamespace()))
			wanted, err := theirs.MarshalJSON()
			require.NoError(t, err)
			assert.JSONEq(t, string(wanted), string(text))
			compared++
		}
	}
	assert.Greater(t, compared, 7)
}

func TestAChartThatAllocatesWithoutEndIsStoppedAndTheRestGoesOn(t *testing.T) {
	t.Parallel()
	r := plant(t, web, rig.Files{
		"charts/web/templates/grow.yaml": `{{ if .Values.grow }}{{ $s := "x" }}{{ range until 64 }}{{ $s = print $s $s }}{{ end }}{{ end }}`,
		"cluster/apps.yaml":              flux("apps"),
		"apps/all.yaml":                  release("grows", "values: {grow: true}") + release("web"),
	})
	got := r.check()
	assert.Contains(t, got.reason("grows"), "chart web needs more than 1024 MiB of memory")
	assert.Len(t, got.Findings, 2)
}

func TestAnInterruptLeavesNoWorkerAndNoTemporaryFolder(t *testing.T) {
	t.Parallel()
	r := plant(t, web, rig.Files{"cluster/apps.yaml": flux("apps"), "apps/web.yaml": release("web"),
		"charts/web/templates/loop.yaml": `{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}`})
	r.command("sh", "-ec", "git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm first").Output()
	temp := t.TempDir()
	cmd := exec.CommandContext(t.Context(), rig.Binary(t), "check", "--repo", r.dir, "--against", "HEAD")
	cmd.Env = append(os.Environ(), "TMPDIR="+temp)
	require.NoError(t, cmd.Start())

	var worker string
	require.Eventually(t, func() bool {
		lists, _ := filepath.Glob("/proc/" + strconv.Itoa(cmd.Process.Pid) + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for pid := range strings.FieldsSeq(string(children)) {
				if name, _ := os.ReadFile("/proc/" + pid + "/comm"); len(name) > 0 && !strings.HasPrefix(string(name), "git") {
					worker = pid
				}
			}
		}
		exported, _ := filepath.Glob(filepath.Join(temp, "*", "*", "apps"))
		return worker != "" && len(exported) > 0
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	assert.EqualError(t, cmd.Wait(), "exit status 130")

	assert.NoDirExists(t, "/proc/"+worker)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
