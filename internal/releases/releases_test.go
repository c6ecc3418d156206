package releases_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/fn"
	"github.com/chartmend/chartmend/internal/cli"
	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/subst"
)

func inEachRelease(t *testing.T, test func(*testing.T)) {
	t.Helper()
	inEach(t, "*/config.yaml", test)
}

// inEach runs a test in a copy of each folder under testdata/releases that holds a match of the pattern.
func inEach(t *testing.T, pattern string, test func(*testing.T)) {
	t.Helper()
	configs, err := filepath.Glob("testdata/releases/" + pattern)
	require.NoError(t, err)
	require.NotEmpty(t, configs)
	for _, path := range configs {
		t.Run(strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), "testdata/releases/"), func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(path))))
			t.Chdir(dir)
			test(t)
		})
	}
}

// chartmend runs a command that must give the exit code, and returns its stdout.
func chartmend(t *testing.T, code int, stdin, args string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Equal(t, code, cli.Main(strings.Fields(args), strings.NewReader(stdin), &stdout, &stderr), stderr.String())
	return stdout.String()
}

func stored(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return data
}

// outline lists the objects of a stream, and the containers, volumes and ports in them.
func outline(t *testing.T, stream []byte) []string {
	t.Helper()
	f, err := manifest.Parse("stream", stream)
	require.NoError(t, err)
	var parts []string
	for _, o := range f.Objects() {
		lists := []manifest.Value{o.Get("spec", "ports")}
		if w, ok := kube.AsWorkload(o); ok {
			lists = []manifest.Value{w.PodSpec().Get("containers"), w.PodSpec().Get("initContainers"), w.PodSpec().Get("volumes")}
		}
		parts = append(parts, o.String())
		for _, list := range lists {
			for _, item := range list.Items() {
				parts = append(parts, o.String()+" "+list.Path().String()+" "+item.Get("name").Str())
			}
		}
	}
	slices.Sort(parts)
	return parts
}

func TestAReleasesConfigIsReadWhole(t *testing.T) {
	inEachRelease(t, func(t *testing.T) {
		var object struct{ Spec json.RawMessage }
		require.NoError(t, yaml.Unmarshal(stored(t, "config.yaml"), &object))
		cfg, err := fn.ParseConfig(stored(t, "config.yaml"))
		require.NoError(t, err)
		read, err := json.Marshal(cfg)
		require.NoError(t, err)
		assert.JSONEq(t, string(object.Spec), string(read))
	})
}

type configSchema struct {
	Type       any // one, or a list
	Properties map[string]configSchema
	Items      *configSchema
	Enum       []string
	Required   []string
}

func (old configSchema) assertKeptBy(t *testing.T, now configSchema, path string) {
	if types, several := now.Type.([]any); !several || !slices.Contains(types, old.Type) {
		assert.Equal(t, old.Type, now.Type, path)
	}
	assert.Subset(t, old.Required, now.Required, path)
	if now.Enum != nil {
		assert.NotEmpty(t, old.Enum, path)
		assert.Subset(t, now.Enum, old.Enum, path)
	}
	for key, inner := range old.Properties {
		if assert.Contains(t, now.Properties, key, path) {
			inner.assertKeptBy(t, now.Properties[key], path+"."+key)
		}
	}
	if old.Items != nil && assert.NotNil(t, now.Items, path) {
		old.Items.assertKeptBy(t, *now.Items, path+"[]")
	}
}

func TestAReleasesKeysValuesAndRuleIDsStay(t *testing.T) {
	inEachRelease(t, func(t *testing.T) {
		var old, now configSchema
		require.NoError(t, json.Unmarshal(stored(t, "schema.json"), &old))
		require.NoError(t, json.Unmarshal([]byte(config.Schema), &now))
		old.assertKeptBy(t, now, "")
	})
}

func TestAReleasesCommandsAndFlagsStay(t *testing.T) {
	inEachRelease(t, func(t *testing.T) {
		for line := range strings.Lines(string(stored(t, "commands.txt"))) {
			command, _, _ := strings.Cut(strings.TrimPrefix(line, "chartmend"), "-")
			help := strings.Fields(strings.ReplaceAll(chartmend(t, 0, "", command+" --help"), ",", ""))
			assert.Subset(t, help, strings.Fields(line))
		}
	})
}

func TestAReleasesOutputIsUpdatedWithNothingAddedTwiceOrLost(t *testing.T) {
	inEachRelease(t, func(t *testing.T) {
		updated := chartmend(t, 0, "", "fix -c config.yaml repaired.yaml")
		assert.Equal(t, outline(t, stored(t, "repaired.yaml")), outline(t, []byte(updated)))
		chartmend(t, 0, updated, "check -c config.yaml")
	})
}

func TestAReleasesShieldsAreKeptAndCanBeUndone(t *testing.T) {
	inEach(t, "9c3324a/config.yaml", func(t *testing.T) {
		assert.Contains(t, chartmend(t, 0, "", "fix -c config.yaml repaired.yaml"), `echo "$${USER} in ${REGION}"`)

		// Once all of its variables are the user's, an object needs no shield.
		replace(t, "config.yaml", "[REGION]", "[REGION, USER, flags]")
		replace(t, "repaired.yaml", "${flags[@]}", "${flags}")
		undone := chartmend(t, 0, "", "fix -c config.yaml repaired.yaml")
		assert.Contains(t, undone, `echo "${USER} in ${REGION}"`)
		assert.NotContains(t, undone, subst.MarkKey)
		assert.NotContains(t, undone, subst.OptOutKey)
	})
}

func TestAReleasesComponentIsUpdatedInPlace(t *testing.T) {
	inEachRelease(t, func(t *testing.T) {
		before, err := kustomize.Build("app", kustomize.Options{})
		require.NoError(t, err)
		chartmend(t, 0, "", "export -k app -c config.yaml --as component --out app/chartmend")
		after, err := kustomize.Build("app", kustomize.Options{})
		require.NoError(t, err)
		assert.Equal(t, outline(t, before.Original()), outline(t, after.Original()))
		chartmend(t, 0, "", "check -k app -c config.yaml")
	})
}

func TestAProgramThatReadsAReleasesReportReadsTheSameFindings(t *testing.T) {
	// What a program may rely on. The message is for people, and may be reworded.
	type report struct {
		Version  int
		Findings []struct {
			Rule, Severity, Field, File string
			Resource                    struct{ APIVersion, Kind, Namespace, Name string }
			Line                        int
			Fixable, Fixed              *bool
		}
	}
	inEachRelease(t, func(t *testing.T) {
		var old, now report
		require.NoError(t, json.Unmarshal(stored(t, "report.json"), &old))
		// The Component expects the faults. With it listed, to call them fixable in the file was wrong: see the next test.
		require.NoError(t, os.WriteFile("app/kustomization.yaml", []byte("resources: [chart.yaml]\n"), 0o600))
		require.NoError(t, json.Unmarshal([]byte(chartmend(t, 1, "", "check -c config.yaml -o json app/chart.yaml")), &now))
		assert.Equal(t, old.Version, now.Version)
		require.NotEmpty(t, old.Findings)
		for _, f := range old.Findings {
			assert.Contains(t, now.Findings, f)
		}
	})
}

func TestFixPrintsWhatAReleasesComponentPatchesButDoesNotWriteIt(t *testing.T) {
	inEachRelease(t, func(t *testing.T) {
		printed := chartmend(t, 0, "", "fix -c config.yaml app/chart.yaml")
		assert.Equal(t, outline(t, stored(t, "repaired.yaml")), outline(t, []byte(printed)))

		before, err := kustomize.Build("app", kustomize.Options{})
		require.NoError(t, err)
		chartmend(t, 1, "", "fix -w -c config.yaml app/chart.yaml")
		chartmend(t, 0, "", "fix -w --disable stale-config app/chart.yaml")
		after, err := kustomize.Build("app", kustomize.Options{})
		require.NoError(t, err)
		assert.Equal(t, outline(t, before.Original()), outline(t, after.Original()))
	})
}

func TestAProgramWrittenForAReleaseStillRuns(t *testing.T) {
	programs, err := filepath.Glob("testdata/releases/*/program")
	require.NoError(t, err)
	require.NotEmpty(t, programs)
	for _, dir := range programs {
		output, err := exec.CommandContext(t.Context(), "go", "run", "./"+dir).CombinedOutput()
		require.NoError(t, err, string(output))
		assert.Equal(t, "ok\n", string(output))
	}
}
