package kustomize_test

import (
	"bytes"
	"errors"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
)

type tree = map[string]string

func plant(t *testing.T, files tree) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

const site = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site\n"

func TestAnOverlayStandsInForFilesAndFolders(t *testing.T) {
	dir := plant(t, tree{"kustomization.yaml": "resources: [new]\n"})
	overlay := kustomize.NewOverlay(kustomize.Options{}.Disk())
	overlay.Set(filepath.Join(dir, "new/kustomization.yaml"), []byte("resources: [site.yaml]\n"))
	overlay.Set(filepath.Join(dir, "new/site.yaml"), []byte(site))
	built, err := kustomize.Build(dir, kustomize.Options{FS: overlay})
	require.NoError(t, err)
	assert.Equal(t, site, string(built.Original()))
	assert.True(t, overlay.Used)
	assert.NoDirExists(t, filepath.Join(dir, "new"))
}

func TestAFunctionIsNotRunAndTheErrorSaysWhatToDo(t *testing.T) {
	dir := plant(t, tree{
		"kustomization.yaml": "transformers: [function.yaml]\n",
		"function.yaml":      "apiVersion: example.com/v1\nkind: Function\nmetadata: {name: f}\n",
	})
	_, err := kustomize.Build(dir, kustomize.Options{})
	assert.ErrorContains(t, err, "pipe kustomize build into chartmend")
}

func TestAPanicInKustomizeIsAnError(t *testing.T) {
	_, err := kustomize.BuildFiles(map[string][]byte{
		"kustomization.yaml": []byte("resources: [site.yaml]\npatches: [{target: {kind: ConfigMap}, patch: '[]'}, {target: {kind: ConfigMap}, patch: '- {op: add, path: /a, value: b}'}]\nnamePrefix: p-\n"),
		"site.yaml":          []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: 'a,b'}\n"),
	})
	assert.ErrorContains(t, err, "number of previous names")
}

func TestPatchWorksAsAPostRenderer(t *testing.T) {
	label := types.Patch{Target: &types.Selector{}, Patch: "- {op: add, path: /data, value: {a: b}}"}
	patched, err := kustomize.Patch([]byte(site), []types.Patch{label}, nil)
	require.NoError(t, err)
	assert.Contains(t, string(patched), "data:\n  a: b\n")
}

func TestAFileOutsideTheFolderLoadsOnlyOnRequest(t *testing.T) {
	dir := plant(t, tree{"prod/kustomization.yaml": "resources: [../site.yaml]\n", "site.yaml": site})
	_, err := kustomize.Build(filepath.Join(dir, "prod"), kustomize.Options{})
	require.ErrorContains(t, err, "is not in or below")
	_, err = kustomize.Build(filepath.Join(dir, "prod"), kustomize.Options{Unrestricted: true})
	assert.NoError(t, err)
}

func TestOriginsNameEachObjectsFileAndLeaveNoTrace(t *testing.T) {
	dir := files.RealPath(plant(t, tree{
		"prod/kustomization.yaml": "resources: [../base]\nnamePrefix: p-\n",
		"base/kustomization.yaml": "resources: [site.yaml]\nconfigMapGenerator: [{name: made, options: {disableNameSuffixHash: true}}]\n",
		"base/site.yaml":          site,
	}))
	origins := map[manifest.Ref]string{}
	built, err := kustomize.Build(filepath.Join(dir, "prod"), kustomize.Options{Origins: origins})
	require.NoError(t, err)
	assert.Equal(t, map[manifest.Ref]string{
		{APIVersion: "v1", Kind: "ConfigMap", Name: "p-site"}: filepath.Join(dir, "base", "site.yaml"),
		{APIVersion: "v1", Kind: "ConfigMap", Name: "p-made"}: filepath.Join(dir, "base", "kustomization.yaml"),
	}, origins)
	assert.NotContains(t, string(built.Original()), "annotations")
}

func TestNoRemoteStopsBeforeAnyRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("fetched", r.URL) }))
	defer server.Close()
	for _, text := range []string{
		"resources: [URL/a.yaml]", "components: ['git::URL/org/repo?ref=v1']", "patches: [{path: URL/a.yaml}]",
		"configMapGenerator: [{name: a, files: [key=URL/a]}]", "openapi: {path: URL/a.json}", "transformers: [plugin.yaml]",
		"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: URL/a}']",
	} {
		dir := plant(t, tree{
			"kustomization.yaml":      "resources: [base]\n",
			"base/kustomization.yaml": strings.ReplaceAll(text, "URL", strings.Replace(server.URL, "//", "//user:CANARY@", 1)),
			"base/plugin.yaml":        "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: " + server.URL + "/a}",
		})
		_, err := kustomize.Build(dir, kustomize.Options{NoRemote: true})
		remote, ok := errors.AsType[*kustomize.RemoteError](err)
		require.True(t, ok, "%s: %v", text, err)
		assert.True(t, strings.HasPrefix(remote.URL, server.URL+"/"), remote.URL)
	}
	dir := plant(t, tree{"kustomization.yaml": "configMapGenerator: [{name: a, literals: [path=" + server.URL + "]}]\ncommonAnnotations: {path: '" + server.URL + "'}\n"})
	_, err := kustomize.Build(dir, kustomize.Options{NoRemote: true})
	assert.NoError(t, err, "a URL that is data is no reason to stop")
}

func TestOfDuplicateKeysTheLastIsTransformedAndAllStay(t *testing.T) {
	dir := plant(t, tree{
		"kustomization.yaml": "resources: [pod.yaml]\nimages: [{name: app, newTag: '2'}]\npatches: [{target: {kind: Pod}, patch: '[{\"op\": \"add\", \"path\": \"/spec/hostname\", \"value\": \"h\"}]'}]\n",
		"pod.yaml":           "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - {name: a, image: 'app:0', image: 'app:1'}\n",
	})
	built, err := kustomize.Build(dir, kustomize.Options{})
	require.NoError(t, err)
	assert.Contains(t, string(built.Original()), "  - image: app:0\n    image: app:2\n    name: a\n  hostname: h\n")
}

func TestAFileThatKustomizeWouldCutShortIsNamed(t *testing.T) {
	const one = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n"
	two := one + "---\n" + strings.Replace(one, "name: a", "name: b", 1)
	for name, save := range map[string]func(string) string{
		"CR":     func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"UTF-16": func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" },
	} {
		build := func(text string) error {
			_, err := kustomize.BuildFiles(map[string][]byte{"kustomization.yaml": []byte("resources: [all.yaml]"), "all.yaml": []byte(save(text))})
			return err
		}
		require.NoError(t, build(one), name)
		require.ErrorContains(t, build(two), "only the first document of /all.yaml", name)
	}
}

func TestNoErrorOrLogQuotesASecret(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
	const listed = "resources: [db.yaml]\n"
	for name, c := range map[string]struct {
		files tree
		says  string
	}{
		"a key that is a number": {tree{"kustomization.yaml": listed, "db.yaml": secret + "stringData: {password: CANARY, 1: a}\n"}, "Secret db: json"},
		"a value read as alias":  {tree{"kustomization.yaml": listed, "db.yaml": secret + "stringData:\n  a: *CANARY\n"}, "db.yaml"},
		"a value of a wrong tag": {tree{"kustomization.yaml": listed, "db.yaml": secret + "stringData: {a: !!int CANARY}\n"}, "cannot decode"},
		"a literal with no key":  {tree{"kustomization.yaml": "secretGenerator: [{name: db, literals: [a=CANARY1, CANARY2]}]\n"}, "invalid literal"},
		"a literal twice":        {tree{"kustomization.yaml": "secretGenerator: [{name: db, literals: [a=CANARY1, a=CANARY2]}]\n"}, "repeats the key"},
		"an env file of bytes":   {tree{"kustomization.yaml": "secretGenerator: [{name: db, envs: [db.env]}]\n", "db.env": "a=CANARY\xff\n"}, "invalid utf8"},
		"a generator as a plugin": {tree{
			"kustomization.yaml": "generators: [db.yaml]\n",
			"db.yaml":            "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: db}, literals: [a=CANARY1, CANARY2]}",
		}, "invalid literal"},
		"a patch that is not YAML": {tree{"kustomization.yaml": "patches:\n- patch: |\n    kind: Secret\n    stringData:\n      a: \"CANARY\n"}, "unable to parse"},
		"a patch with no target":   {tree{"kustomization.yaml": "patches:\n- patch: |\n    - {op: add, path: /data/a, value: CANARY}\n"}, "must specify a target"},
		"a patch with no name":     {tree{"kustomization.yaml": "patches:\n- patch: |\n    kind: Secret\n    stringData: {a: CANARY}\n"}, "unable to parse"},
		"an old patch with no target": {tree{
			"kustomization.yaml": "patchesStrategicMerge:\n- |\n  kind: Secret\n  stringData: {a: CANARY}\n",
		}, "patch"},
		"values with Helm off": {tree{"kustomization.yaml": "helmCharts: [{name: db, valuesInline: {auth: {root: CANARY}}}]\n"}, "--enable-helm"},
		"a Secret in a component": {tree{
			"kustomization.yaml":   "components: [c]\n",
			"c/kustomization.yaml": "kind: Component\nsecretGenerator: [{name: db, literals: ['a=x\"y\\CANARY', b]}]\n",
		}, "invalid literal"},
		"a var that is a map": {tree{
			"kustomization.yaml": "resources: [db.yaml, pod.yaml]\nvars: [{name: V, objref: {apiVersion: v1, kind: Secret, name: db}, fieldref: {fieldPath: stringData}}]\n",
			"db.yaml":            secret + "stringData: {a: CANARY}\n",
			"pod.yaml":           "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, args: [$(V)]}]}\n",
		}, "bad replacement"},
	} {
		t.Run(name, func(t *testing.T) {
			var said bytes.Buffer
			defer log.SetOutput(log.Writer())
			log.SetOutput(&said)
			if _, err := kustomize.Build(plant(t, c.files), kustomize.Options{}); err != nil {
				said.WriteString(err.Error())
			}
			t.Log(said.String())
			assert.Contains(t, said.String(), c.says)
			assert.NotContains(t, said.String(), "CANARY")
			assert.NotContains(t, said.String(), "67 65 78", "nor its bytes")
		})
	}
}
