package argocd_test

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/manifest"
)

type files struct{ texts map[string]string }

func (f *files) Names() []string { return slices.Sorted(maps.Keys(f.texts)) }

func (f *files) Read(name string) ([]byte, error) {
	if text, ok := f.texts[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func objects(t *testing.T, text string) []*manifest.Object {
	t.Helper()
	f, err := manifest.Parse("input.yaml", []byte(text))
	require.NoError(t, err)
	return f.Objects()
}

const prodSecret = `apiVersion: v1
kind: Secret
metadata: {name: prod, labels: {argocd.argoproj.io/secret-type: cluster, tier: gold}}
stringData: {name: Prod_EU, server: "https://hidden.example.com:6443"}`

// expand returns the Applications of a set, whose one template is their name.
func expand(t *testing.T, spec, name string) ([]*manifest.Object, error) {
	t.Helper()
	set, err := argocd.ReadSet(objects(t, "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: s, namespace: argocd}, spec: {"+
		spec+", template: {metadata: {name: '"+name+"'}, spec: {project: default}}}}")[0])
	require.NoError(t, err)
	prod, _ := argocd.ClusterOf(objects(t, prodSecret)[0])
	stream, err := set.Expand(argocd.Inputs{Clusters: []argocd.Cluster{prod}, Open: func(string, string, argocd.Selection) (argocd.Files, error) {
		return &files{map[string]string{
			"apps/My_Shop/base/a.yaml": "", "apps/old/a.yaml": "", "apps/.hidden/a.yaml": "", "apps/README.md": "",
			"envs/eu/prod/config.json": `{"cluster": {"size": 3}}`, "envs/us/config.json": `[{"cluster": {"size": 1}}, {"cluster": {"size": 2}}]`,
		}}, nil
	}})
	return objects(t, string(stream)), err
}

func TestGenerators(t *testing.T) {
	const (
		folders = `{git: {directories: [{path: apps/old, exclude: true}, {path: "apps/*"}]}}`
		configs = `{git: {files: [{path: "envs/*/config.json"}]}}`
		goSet   = "goTemplate: true, "
	)
	for behaviour, c := range map[string]struct{ spec, name, want string }{
		"a list has elements, then elementsYaml": {`generators: [{list: {elements: [{a: x}], elementsYaml: "[{a: z}]"}}]`, "{{ a }}", "x z"},
		"an unknown tag stays":                   {`generators: [{list: {elements: [{values: {a: x}}]}}]`, "{{values.a}}{{b}}", "x{{b}}"},
		"an exclusion wins, and dots hide":       {"generators: [" + folders + "]", "{{path[0]}}-{{path.basenameNormalized}}:{{path}}", "apps-my-shop:apps/My_Shop"},
		"Go templates nest the path":             {goSet + "generators: [" + folders + "]", "{{index .path.segments 0}}-{{.path.basename | slugify 4}}", "apps-my"},
		"a star crosses folders, for files":      {"generators: [" + configs + "]", "{{path.basename}}{{cluster.size}}", "prod3 us1 us2"},
		"a prefix moves the path":                {`generators: [{git: {pathParamPrefix: p, directories: [{path: apps/old}]}}]`, "{{p.path}}-{{p.path[1]}}", "apps/old-old"},
		"a selector reads flat parameters":       {goSet + `generators: [{git: {files: [{path: envs}]}, selector: {matchLabels: {cluster.size: "2"}}}]`, "{{.path.filename}}", "config.json"},
		"in-cluster comes without a selector":    {`generators: [{clusters: {}}]`, "{{nameNormalized}}", "prod-eu in-cluster"},
		"and not with one":                       {`generators: [{clusters: {selector: {matchLabels: {tier: gold}}, values: {v: "{{metadata.labels.tier}}"}}}]`, "{{values.v}}", "gold"},
		"a server stays in its Secret":           {`generators: [{clusters: {selector: {matchLabels: {tier: gold}}}}]`, "{{server}}", "https://prod-eu.invalid"},
		"a matrix fills in its second generator": {goSet + `generators: [{matrix: {generators: [{list: {elements: [{dir: old, path: {basename: first}}]}},
			{git: {directories: [{path: "apps/{{.dir}}"}], values: {v: "{{.dir}}-{{.path.path}}"}}}]}}]`, "{{.path.basename}}-{{.values.v}}", "first-old-apps/old"},
		"a merge overrides by key": {`generators: [{merge: {mergeKeys: [server], generators: [{clusters: {values: {size: s}}},
			{list: {elements: [{server: "https://hidden.example.com:6443", values.size: l}, {server: other}]}}]}}]`, "{{nameNormalized}}-{{values.size}}", "prod-eu-l in-cluster-s"},
		"a generator's template wins": {`generators: [{list: {elements: [{a: x}], template: {metadata: {name: "own-{{a}}"}, spec: {project: ""}}}}]`, "{{a}}", "own-x"},
		"a patch comes last":          {goSet + `templatePatch: "{metadata: {name: {{.a}}2}, spec: {project: other}}", generators: [{list: {elements: [{a: x}]}}]`, "{{.a}}", "x2"},
	} {
		t.Run(behaviour, func(t *testing.T) {
			generated, err := expand(t, c.spec, c.name)

			require.NoError(t, err)
			var names []string
			for _, o := range generated {
				names = append(names, o.Name)
				assert.Equal(t, "argocd default", o.Namespace+" "+o.Get("spec", "project").Str())
			}
			assert.Equal(t, c.want, strings.Join(names, " "))
		})
	}
}

func TestASetThatFails(t *testing.T) {
	const one = `{list: {elements: [{a: x}]}}`
	for _, c := range []struct {
		spec, name, want string
		unknown          bool
	}{
		{"generators: [{pullRequest: {}}, " + one + "]", "{{a}}", "pullRequest generator asks a service", true},
		{"generators: [" + one + ", " + one + "]", "{{a}}", "two Applications with the name x", false},
		{"generators: [{list: {elements: [{a: 1}]}}]", "{{a}}", "a is not a string", false},
		{"generators: [{list: {elements: 1}}]", "{{a}}", "wrong type", false},
		{"generators: [{matrix: {generators: [" + one + ", {list: {elements: [{a: z}]}}]}}]", "{{a}}", "both generators of its matrix give the parameter a", false},
		{"generators: [{matrix: {generators: [" + one + "]}}]", "{{a}}", "must have two", false},
		{"goTemplate: true, goTemplateOptions: [missingkey=error], generators: [" + one + "]", "{{.b}}", `no entry for key "b"`, false},
		{"goTemplate: true, goTemplateOptions: [strict], generators: [" + one + "]", "{{.a}}", "unknown option strict", false},
		{"goTemplate: true, generators: [" + one + "]", `{{env "HOME"}}`, `"env" not defined`, false},
	} {
		_, err := expand(t, c.spec, c.name)

		refusal, ok := errors.AsType[*argocd.Error](err)
		require.True(t, ok, c.want)
		assert.Contains(t, refusal.Cause, c.want)
		assert.Equal(t, c.unknown, refusal.Unknown, c.want)
	}
}
