package helm

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shop is a chart with one template, and any other files.
func shop(template string, more tree) tree {
	files := tree{"shop/Chart.yaml": named("shop", "1.0.0"), "shop/templates/a.yaml": template}
	maps.Copy(files, more)
	return files
}

func render(t *testing.T, c *Client, r Release) (*Rendered, error) {
	t.Helper()
	r.Name, r.Namespace, r.Chart = "web", "prod", local(t, c, "shop")
	return c.Render(t.Context(), r)
}

func text(t *testing.T, c *Client, r Release) string {
	t.Helper()
	out, err := render(t, c, r)
	require.NoError(t, err)
	var all []byte
	for _, f := range out.Templates {
		all = append(all, f.Text...)
	}
	return string(all)
}

const widgets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.a.io},
  spec: {group: a.io, names: {kind: Widget}, versions: [{name: v1, served: true}, {name: v0, served: false}]}}`

func TestTemplatesSeeTheRelease(t *testing.T) {
	c := offline(t, shop(`{{ tpl .Values.t . }}`, tree{"shop/values.yaml": "own: 1", "shop/crds/w.yaml": widgets}))
	const live = `
{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {a: eA==}, stringData: {b: "y"}}
---
# nothing
---
{apiVersion: v1, kind: Service, metadata: {name: db, namespace: other}, spec: {ports: [{port: 5432}]}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: prod}}
`
	for _, test := range []struct {
		name, template string
		release        Release
		want           string
	}{
		{"numbers keep their types", `{{ .Values.i }} {{ .Values.f }} {{ typeOf (first .Values.l) }}`,
			Release{Values: Values{"i": int64(10000000), "f": 1e7, "l": []any{int64(1)}}}, "10000000 1e+07 int64"},
		{"empty is not null", `{{ toJson (omit .Values "t") }}`,
			Release{Values: Values{"l": []any{}, "m": map[string]any{}, "n": []any{nil}, "own": nil}}, `{"l":[],"m":{},"n":[null]}`},
		{"empty defaults replace the chart's", `[{{ .Values.own }}]`, Release{Defaults: Values{}}, "[]"},
		{"a template changes values", `{{ $_ := set .Values "own" 2 }}{{ .Chart.Version }}`, Release{Version: "1.0.0+1"}, "1.0.0+1"},
		{"the next render has the chart as it was", `{{ .Values.own }} {{ .Chart.Version }}`, Release{}, "1 1.0.0"},
		{"install", `{{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.IsInstall }} {{ .Release.Revision }}`, Release{}, "web prod true 1"},
		{"upgrade", `{{ .Release.IsUpgrade }} {{ .Release.IsInstall }} {{ .Release.Revision }}`, Release{Upgrade: true}, "true false 2"},
		{"capabilities", `{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions }}`,
			Release{KubeVersion: "1.31.2", APIVersions: []string{"v1"}}, "31 [v1]"},
		{"own CRDs", `{{ .Capabilities.APIVersions }}`, Release{OwnCRDs: true}, "[a.io/v1 a.io/v1/Widget]"},
		{"no DNS", `[{{ getHostByName "localhost" }}]`, Release{}, "[]"},
		{"lookup with no cluster", `{{ lookup "v1" "Secret" "prod" "db" }}`, Release{}, "map[]"},
		{"lookup of a Secret", `{{ (lookup "v1" "Secret" "prod" "db").data }}`, Release{Live: []byte(live)}, "map[a:eA== b:eQ==]"},
		{"lookup in another namespace", `{{ lookup "v1" "Service" "prod" "db" }}`, Release{Live: []byte(live)}, "map[]"},
		{"lookup of a list", `{{ range (lookup "v1" "Service" "" "").items }}{{ typeOf (first .spec.ports).port }}{{ end }}`, Release{Live: []byte(live)}, "int64"},
		{"lookup with no namespace", `{{ (lookup "v1" "Namespace" "any" "prod").kind }}`, Release{Live: []byte(live)}, "Namespace"},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.release.Values = test.release.Values.Merge(Values{"t": test.template})
			assert.Equal(t, test.want, text(t, c, test.release))
		})
	}
}

func TestMissingDependenciesAreAddedInMemory(t *testing.T) {
	c := offline(t, shop(`{{ include "lib.name" . }}`, tree{
		"shop/Chart.yaml": named("shop", "1.0.0") + `dependencies:
  - {name: lib, version: "*", repository: "file://../lib"}
  - {name: db, version: 1.x, repository: "https://charts.invalid", alias: pg, condition: pg.enabled}
`,
		"shop/Chart.lock":           "dependencies: [{name: db, version: 1.1.0}]",
		"shop/templates/NOTES.txt":  "notes",
		"shop/templates/blank.yaml": "{{ if false }}x{{ end }}\n",
		"lib/Chart.yaml":            named("lib", "0.1.0") + "type: library",
		"lib/templates/_name.tpl":   `{{ define "lib.name" }}from lib{{ end }}`,
		"db-1/Chart.yaml":           named("db", "1.1.0"),
		"db-1/templates/b.yaml":     "{{ .Chart.Version }}",
		"db-1/crds/w.yaml":          widgets,
		"db-2/Chart.yaml":           named("db", "1.2.0"),
	}))
	own := File{"shop/templates/a.yaml", []byte("from lib")}
	for _, enabled := range []bool{true, false, true} {
		want := &Rendered{Templates: []File{own}}
		if enabled {
			want = &Rendered{[]File{{"shop/charts/pg/templates/b.yaml", []byte("1.1.0")}, own}, []File{{"shop/charts/pg/crds/w.yaml", []byte(widgets)}}}
		}
		got, err := render(t, c, Release{Values: Values{"pg": map[string]any{"enabled": enabled}}})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestWhatHelmFailsOnIsAChartError(t *testing.T) {
	const a, helpers = "shop/templates/a.yaml", "shop/templates/_h.tpl"
	metadata := func(more string) tree { return shop("", tree{"shop/Chart.yaml": named("shop", "1.0.0") + more}) }
	for name, test := range map[string]struct {
		files tree
		want  ChartError
	}{
		"required":      {shop("\n"+`{{ required "host is required" .Values.host }}`, nil), ChartError{Template: a, Line: 2, Message: "host is required"}},
		"syntax":        {shop("\n\n{{ nope }}", nil), ChartError{Template: a, Line: 3, Message: `function "nope" not defined`}},
		"no template":   {shop(`{{ include "x" . }}`, nil), ChartError{Template: a, Line: 1, Message: `template "x" is not defined`}},
		"wrong type":    {shop(`{{ upper 1 }}`, nil), ChartError{Template: a, Line: 1, Message: "1: expected string; found 1"}},
		"nil in helper": {shop(`{{ include "h" . }}`, tree{helpers: "{{ define \"h\" }}\n{{ .Values.tls.key.name }}{{ end }}"}), ChartError{Template: helpers, Line: 2, Message: ".Values.tls is not set, so .Values.tls.key.name cannot be read"}},
		"nil in tpl":    {shop(`{{ tpl "{{ .Values.a.b }}" . }}`, nil), ChartError{Template: a, Line: 1, Message: ".Values.a is not set, so .Values.a.b cannot be read"}},
		"schema":        {shop("", tree{"shop/values.schema.json": `{"required": ["host"]}`}), ChartError{Message: "the values do not match values.schema.json of shop: at '': missing property 'host'"}},
		"kubeVersion":   {metadata("kubeVersion: <1.20.0"), ChartError{Message: "chart shop requires Kubernetes <1.20.0, not v1.31.0", KubeVersion: true}},
		"library":       {metadata("type: library"), ChartError{Message: "chart shop is a library chart, which cannot be installed"}},
		"dependency":    {metadata("dependencies: [{name: db}]"), ChartError{Message: "chart shop depends on db, which is not in its charts/ folder and has no repository"}},
		"cycle":         {metadata("dependencies: [{name: me, repository: 'file://.'}]"), ChartError{Message: "depends on itself"}},
		"values.yaml":   {shop("", tree{"shop/values.yaml": "a: ["}), ChartError{Message: "cannot be loaded: cannot load values.yaml"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := render(t, offline(t, test.files), Release{KubeVersion: "1.31.0"})
			got, ok := errors.AsType[*ChartError](err)
			require.True(t, ok, err)
			assert.Regexp(t, `(^|^chart /\S+ )\Q`+test.want.Message+`\E($|: )`, got.Message)
			assert.Equal(t, name == "values.yaml", got.Unloadable != "")
			test.want.Message, test.want.Unloadable = got.Message, got.Unloadable
			assert.Equal(t, test.want, *got)
		})
	}
}

func TestOfflineASchemaIsCheckedAndNoURLIsFollowed(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		_, _ = w.Write([]byte(`{"definitions": {"port": {"type": "integer"}}}`))
	}))
	defer server.Close()
	port := `{"$ref": "` + server.URL + `/s.json#/definitions/port"}`
	dir := shop("ok", tree{"shop/values.schema.json": `{"additionalProperties": false, "properties": {
		"not": {"type": "string"}, "port": ` + port + `, "either": {"oneOf": [` + port + `, {"type": "string"}]}}}`}).write(t)
	fails := func(c *Client, r Release) bool {
		_, err := render(t, c, r)
		_, broken := errors.AsType[*ChartError](err)
		require.Equal(t, err != nil, broken, err)
		return broken
	}

	c := client(t, Options{Charts: dir, Offline: true})
	assert.False(t, fails(c, Release{Values: Values{"not": "x", "port": "x", "either": "x"}}))
	assert.True(t, fails(c, Release{Values: Values{"not": true}}))
	assert.False(t, fails(c, Release{Values: Values{"not": true}, NoSchema: true}))
	assert.Zero(t, asked.Load())

	c = client(t, Options{Charts: dir})
	assert.True(t, fails(c, Release{Values: Values{"port": "x"}}))
	server.Close()
	_, err := render(t, c, Release{})
	assert.ErrorContains(t, err, "cannot be fetched")
	assert.NotErrorAs(t, err, new(*ChartError))
}
