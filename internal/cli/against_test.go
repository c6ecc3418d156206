package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

func claimNamed(name string) string {
	return "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: " + name + "}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n"
}

// versionedChart has its version in both immutable fields. Later versions also have more labels there.
func versionedChart(version int) string {
	labels := fmt.Sprintf("app: db, chart: db-%d.0.0", version)
	if version > 2 {
		labels += ", part: main"
	}
	return strings.ReplaceAll(`apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {LABELS}}
  template:
    metadata: {labels: {LABELS}}
    spec: {containers: [{name: db, image: db}]}
  volumeClaimTemplates:
  - metadata: {name: data, labels: {LABELS}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`, "LABELS", labels)
}

func gitOutput(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...).CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

// inCommittedFolder is inFolder, with the files in a commit and then the changes in the work tree. An empty one deletes.
func inCommittedFolder(t *testing.T, files, changes map[string]string) {
	t.Helper()
	inFolder(t, files)
	gitOutput(t, "init", "-q")
	gitOutput(t, "add", ".")
	gitOutput(t, "commit", "-qm", "first")
	for name, text := range changes {
		if text == "" {
			require.NoError(t, os.Remove(name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		}
	}
}

func TestARevisionIsReadWithoutTouchingTheWorkTree(t *testing.T) {
	inCommittedFolder(t,
		map[string]string{"out/db.yaml": versionedChart(1), "out/files.yaml": claimNamed("files") + claimNamed("moved")},
		map[string]string{"out/db.yaml": versionedChart(2), "out/files.yaml": "", "out/new.yaml": claimNamed("moved")})
	status := gitOutput(t, "status", "--porcelain")

	got := run("", "check", "out", "--against", "HEAD")

	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stdout, "immutable-field  out/db.yaml:5")
	assert.Contains(t, got.stdout, "lost-data  HEAD:out/files.yaml:4")
	assert.NotContains(t, got.stdout, "moved")
	assert.Equal(t, status, gitOutput(t, "status", "--porcelain"))
	assert.Equal(t, 0, run("", "check", "out/new.yaml", "--against", "HEAD").code, "a new file has nothing to lose")
}

func TestAKustomizationIsBuiltAtTheRevisionWithItsBases(t *testing.T) {
	inCommittedFolder(t,
		map[string]string{"base/kustomization.yaml": "resources: [db.yaml]\n", "base/db.yaml": versionedChart(1), "prod/kustomization.yaml": "namePrefix: prod-\nresources: [../base]\n"},
		map[string]string{"base/db.yaml": versionedChart(2)})

	got := run("", "diff", "-k", "prod", "--against", "HEAD", "--accept", "immutable-field")

	assert.Contains(t, got.stderr, "StatefulSet prod-db")
	assert.Contains(t, got.stdout, "+      chart: db-1.0.0")
}

func TestEachEnvironmentIsComparedWithItselfAndALossIsToldOnce(t *testing.T) {
	inCommittedFolder(t,
		map[string]string{"dev/db.yaml": versionedChart(1), "prod/db.yaml": versionedChart(2) + claimNamed("files"), "test/db.yaml": versionedChart(3)},
		map[string]string{"dev/db.yaml": "", "prod/db.yaml": versionedChart(2)})

	got := run("", "check", ".", "--against", "HEAD")

	assert.NotContains(t, got.stdout, "  immutable-field")
	assert.Equal(t, 1, strings.Count(got.stdout, "  lost-data"), got.stdout)
}

func TestAPreviousStateThatCannotBeReadIsNotTakenForEmpty(t *testing.T) {
	inCommittedFolder(t,
		map[string]string{"app/kustomization.yaml": "resources: [db.yaml]\n", "empty.yaml": "# nothing\n", "bad.yaml": broken, ".gitignore": "ignored.yaml\n", "ignored.yaml": healthy},
		map[string]string{"app/db.yaml": healthy})
	for command, want := range map[string]outcome{
		"-k app --against HEAD":             {code: 0, stdout: "the previous state is broken"},
		"app/db.yaml --against empty.yaml":  {code: 0, stdout: "empty.yaml holds no objects"},
		"app/db.yaml --against bad.yaml":    {code: 2, stderr: "--against: bad.yaml:"},
		"app/db.yaml --against nowhere":     {code: 2, stderr: "neither a file nor a revision"},
		"app/db.yaml --against app/db.yaml": {code: 2, stderr: "is the input itself"},
		"ignored.yaml --against HEAD":       {code: 2, stderr: "git ignores ignored.yaml"},
		"--against HEAD":                    {code: 2, stderr: "stdin has no revisions"},
	} {
		got := run(healthy, append([]string{"check"}, strings.Fields(command)...)...)
		assert.Equal(t, want.code, got.code, command)
		assert.Contains(t, got.stdout, want.stdout, command)
		assert.Contains(t, got.stderr, want.stderr, command)
		assert.NotContains(t, got.stdout, os.TempDir(), command)
	}
}

func TestAKeptValueHoldsInAPipeAndInAPatchAtTheNextVersion(t *testing.T) {
	inFolder(t, map[string]string{"1.yaml": versionedChart(1), "app/db.yaml": versionedChart(2), "app/kustomization.yaml": "resources: [db.yaml]\n"})
	second := run(versionedChart(2), "fix", "--against", "1.yaml", "--accept", "immutable-field")
	require.NoError(t, os.WriteFile("2.yaml", []byte(second.stdout), 0o644))
	third := run(versionedChart(3), "fix", "--against", "2.yaml")
	require.Equal(t, 0, run("", "export", "-k", "app", "--against", "1.yaml", "--accept", "immutable-field", "--as", "component", "--out", "app/kept").code)
	require.NoError(t, os.WriteFile("app/db.yaml", []byte(versionedChart(3)), 0o644))
	require.NoError(t, os.WriteFile("app/kustomization.yaml", []byte("resources: [db.yaml]\ncomponents: [kept]\n"), 0o644))
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "app")
	require.NoError(t, err)
	patched, err := objects.AsYaml()
	require.NoError(t, err)

	for _, text := range []string{third.stdout, string(patched)} {
		assert.Contains(t, text, "part: main")
		assert.Equal(t, outcome{stdout: "Checked 1 object: nothing to repair.\n"}, run(text, "check", "--against", "1.yaml"))
	}
}

func TestNoCommandPrintsOrExportsAChangedPassword(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nimmutable: true\nstringData: {password: %s}\n"
	inFolder(t, map[string]string{"old.yaml": fmt.Sprintf(secret, "CANARY4old7x")})
	for _, command := range []string{"check", "check -o json", "check -o sarif", "check -o markdown", "diff", "export --as kustomization"} {
		got := run(fmt.Sprintf(secret, "CANARY9new2z"), append(strings.Fields(command), "--against", "old.yaml", "--accept", "changed-secret,immutable-field")...)
		assert.Contains(t, got.stdout+got.stderr, "changed-secret", command)
		assert.NotContains(t, got.stdout+got.stderr, "CANARY", command)
	}
}
