package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
)

// checkSchema checks the final values against the schemas of a chart and of its subcharts.
func checkSchema(chart *chartv2.Chart, values map[string]any) error {
	err := util.ValidateAgainstSchema(chart, values)
	if err == nil {
		return nil
	}
	if url := unreachableSchema(chart); url != "" { // the cluster may well reach it
		return fmt.Errorf("the values schema of chart %s refers to %s, which cannot be fetched; --offline skips it", chart.Name(), url)
	}
	return &ChartError{Message: "the values do not match values.schema.json of " + oneLine(strings.ReplaceAll(err.Error(), "\n- ", " "))}
}

func unreachableSchema(chart *chartv2.Chart) string {
	web := &util.HTTPURLLoader{Timeout: 15 * time.Second} // as in Helm
	err := compile(chart.Schema, jsonschema.SchemeURLLoader{"http": web, "https": web})
	if failed, ok := errors.AsType[*jsonschema.LoadURLError](err); ok && strings.HasPrefix(failed.URL, "http") {
		return failed.URL
	}
	for _, sub := range chart.Dependencies() {
		if url := unreachableSchema(sub); url != "" {
			return url
		}
	}
	return ""
}

func compile(schema []byte, loader jsonschema.SchemeURLLoader) error {
	const name = "file:///values.schema.json" // as in Helm
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(loader)
	if err = compiler.AddResource(name, document); err == nil {
		_, err = compiler.Compile(name)
	}
	return err
}

// confineSchemas leaves a chart and its subcharts only schemas that need no other
// document. Helm's validator has no switch for fetching them.
func confineSchemas(chart *chartv2.Chart) {
	for _, sub := range chart.Dependencies() {
		confineSchemas(sub)
	}
	whole := compile(chart.Schema, nil)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(chart.Schema))
	if whole == nil || err != nil { // Helm reports what is not JSON
		return
	}
	loosen(document)
	chart.Schema, _ = json.Marshal(document) // it was read from JSON
	needsMore := func(err error) bool { return errors.As(err, new(*jsonschema.LoadURLError)) }
	if rest := compile(chart.Schema, nil); needsMore(rest) || rest != nil && needsMore(whole) {
		chart.Schema = nil
	}
}

// loosen makes each reference to another document accept any value. It also drops the
// keywords under which accepting more could refuse values that the whole schema accepts.
func loosen(node any) {
	if list, ok := node.([]any); ok {
		for _, item := range list {
			loosen(item)
		}
	}
	schema, _ := node.(map[string]any)
	foreign := false
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef"} {
		ref, ok := schema[keyword].(string)
		foreign = foreign || ok && !strings.HasPrefix(ref, "#")
	}
	for keyword, value := range schema {
		if foreign && keyword != "definitions" && keyword != "$defs" && keyword != "$schema" {
			delete(schema, keyword)
			continue
		}
		switch keyword {
		case "not", "oneOf", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems":
			delete(schema, keyword)
		case "properties", "patternProperties", "definitions", "$defs", "dependentSchemas", "dependencies":
			named, _ := value.(map[string]any)
			for _, sub := range named {
				loosen(sub)
			}
		case "const", "enum": // values, not schemas
		default:
			loosen(value)
		}
	}
}
