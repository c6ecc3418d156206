package config_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/websocket"
)

func TestTheSchemaIsGeneratedFromTheConfigTypes(t *testing.T) {
	t.Chdir("../..") // the generator finds a type's comments by its path in the module
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, RequiredFromJSONSchemaTags: true, Mapper: describe}
	require.NoError(t, reflector.AddGoComments("github.com/chartmend/chartmend", "transformers"))
	require.NoError(t, reflector.AddGoComments("github.com/chartmend/chartmend", "internal/apps"))
	for name, comment := range reflector.CommentMap {
		reflector.CommentMap[name] = strings.Join(strings.Fields(comment), " ")
	}
	spec := reflector.Reflect(transformers.Config{})
	ids := rule.IDs(transformers.Rules(transformers.Config{}))
	allow(spec.Properties.Value("enable").Items, ids)
	allow(spec.Properties.Value("disable").Items, ids)
	allow(spec.Properties.Value("accept").Items.Properties.Value("rule"), ids)
	profile := spec.Properties.Value("reload").Properties.Value("targets").Items.Properties.Value("profile")
	for _, name := range apps.NewSet(nil).Reloading() { // no enum, since users add their own
		profile.Examples = append(profile.Examples, name)
	}
	reload := spec.Properties.Value("reload")
	reload.Type, reload.Extras = "", map[string]any{"type": []string{"object", "boolean"}}
	root := closedObject()
	root.Version, spec.Version = spec.Version, ""
	root.Title, root.Required = transformers.Kind, []string{"apiVersion", "kind"}
	root.Properties.Set("apiVersion", &jsonschema.Schema{Const: transformers.APIVersion})
	root.Properties.Set("kind", &jsonschema.Schema{Const: transformers.Kind})
	root.Properties.Set("metadata", &jsonschema.Schema{Type: "object"})
	root.Properties.Set("spec", spec)
	text, err := json.MarshalIndent(root, "", "  ")
	require.NoError(t, err)

	ruletest.Golden(t, "internal/config/schema.json", string(text)+"\n")
}

func allow(schema *jsonschema.Schema, values []string) {
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
}

func closedObject() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
}

// describe stands in for the types whose Go form is not their YAML form.
func describe(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[websocket.Port]():
		return &jsonschema.Schema{OneOf: []*jsonschema.Schema{{Type: "integer", Minimum: "1", Maximum: "65535"}, {Type: "string"}}}
	case reflect.TypeFor[types.Selector]():
		selector := closedObject()
		for _, key := range []string{"group", "version", "kind", "name", "namespace"} {
			selector.Properties.Set(key, &jsonschema.Schema{Type: "string", Description: "A regular expression for the whole " + key + "."})
		}
		for _, key := range []string{"labelSelector", "annotationSelector"} {
			selector.Properties.Set(key, &jsonschema.Schema{Type: "string", Description: "A selector as kubectl takes it, such as app=web,tier!=cache."})
		}
		return selector
	}
	return nil
}

func validate(t *testing.T, sample []byte) error {
	t.Helper()
	document, err := validator.UnmarshalJSON(strings.NewReader(config.Schema))
	require.NoError(t, err)
	compiler := validator.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	text, err := yaml.YAMLToJSON(sample)
	require.NoError(t, err)
	instance, err := validator.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	return compiler.MustCompile("schema.json").Validate(instance)
}

func TestTheSchemaAcceptsEveryFixturesConfig(t *testing.T) {
	families, err := filepath.Glob("../../transformers/*/testdata")
	require.NoError(t, err)
	require.NotEmpty(t, families)
	for _, dir := range families {
		for _, fixture := range ruletest.Fixtures(t, dir) {
			if sample := fixture.Section("config.yaml"); sample != nil {
				assert.NoError(t, validate(t, sample), fixture.Name)
			}
		}
	}
}

func TestTheSchemaRefusesWhatTheCommandRefuses(t *testing.T) {
	for _, spec := range []string{
		"{failon: error}", "{mode: repair}", "{disable: [no-such-rule]}", "{exclude: [{kinds: Job}]}",
		"{websockets: [{port: 9090}]}", "{websockets: [{target: {}, port: 70000}]}", "{reload: {auto: sure}}",
		"{reload: {profiles: [{name: shop, reload: {by: magic}}]}}",
	} {
		sample := []byte("{apiVersion: chartmend.dev/v1alpha1, kind: Chartmend, spec: " + spec + "}")
		_, err := config.Parse("config.yaml", sample)
		assert.Error(t, err, spec)
		assert.Error(t, validate(t, sample), spec)
	}
}
