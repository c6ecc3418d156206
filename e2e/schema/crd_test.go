package schema_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

const crdWithSchema = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Queue, plural: queues}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: %s}}]
`

const fieldSchemas = `{type: string}
{}
null
string
{type: int}
{type: "null"}
{type: [string, "null"]}
{$ref: "#/definitions/a"}
{type: string, id: a}
{type: string, id: ""}
{type: object, definitions: {a: {type: string}}}
{type: object, definitions: {}}
{type: object, dependencies: {a: [b]}}
{type: object, patternProperties: {a: {type: string}}}
{type: array}
{type: array, items: {}}
{type: array, items: [{type: string}]}
{type: array, items: {type: string}, additionalItems: false}
{type: array, items: {type: string}, uniqueItems: true}
{type: array, items: {type: string}, uniqueItems: false}
{type: string, const: a}
{type: string, readOnly: null}
{type: string, description: null}
{type: string, description: 1}
{type: string, required: true}
{type: integer, maximum: "1"}
{type: integer, minimum: 0, exclusiveMinimum: 0}
{type: object, additionalProperties: true}
{type: object, additionalProperties: false}
{type: object, additionalProperties: {}}
{type: object, properties: {a: {type: string}}, additionalProperties: true}
{type: object, properties: {a: {type: string}}, additionalProperties: false}
{type: object, properties: {a: {type: string}}, additionalProperties: {type: string}}
{type: object, properties: {$ref: {type: string}, type: {type: string}}}
{x-kubernetes-preserve-unknown-fields: true}
{type: object, x-kubernetes-preserve-unknown-fields: false}
{x-kubernetes-int-or-string: true}
{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
{x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}]}
{x-kubernetes-int-or-string: true, anyOf: [{type: string}, {type: integer}]}
{anyOf: [{type: integer}, {type: string}]}
{type: string, oneOf: [{type: string}]}
{type: string, oneOf: [{description: a}]}
{type: string, oneOf: [{nullable: false, enum: [a]}]}
{type: string, not: {default: a}}
{type: object, properties: {a: {type: string}}, anyOf: [{required: [a]}, {properties: {a: {minLength: 1}}}]}
{type: object, properties: {a: {type: string}}, anyOf: [{properties: {a: {type: string}}}]}
{type: boolean, default: "true"}
{type: number, default: 1}
{type: integer, default: 1.5}
{type: string, default: null}
{type: string, enum: [a], default: b}
{type: string, enum: [a], default: a}
{type: string, x-kubernetes-list-type: set}
{type: array, items: {type: string}, x-kubernetes-list-type: set}
{type: array, items: {type: string}, x-kubernetes-list-type: bag}
{type: array, items: {type: object}, x-kubernetes-list-type: map}
{type: array, items: {type: object, required: [a], properties: {a: {type: string}}}, x-kubernetes-list-map-keys: [a]}
{type: array, items: {type: object, required: [a], properties: {a: {type: string}}}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a]}
{type: array, items: {type: object, properties: {a: {type: string, default: b}}}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a]}
{type: array, items: {type: object, properties: {a: {type: string}}}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a]}`

const rootSchemas = `{type: string}
{properties: {a: {type: string}}}
{x-kubernetes-preserve-unknown-fields: true}
{type: object, additionalProperties: {type: string}}
{type: object, additionalProperties: true}
{type: object, properties: {metadata: {type: object}}}
{type: object, properties: {metadata: {type: object, description: a}}}
{type: object, properties: {metadata: {type: object, required: [name]}}}
{type: object, properties: {metadata: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
{type: object, properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 9}}}}}
{type: object, properties: {metadata: {type: object, properties: {labels: {type: object}}}}}`

func TestACRDsSchemaGetsTheServersVerdict(t *testing.T) {
	schemas := strings.Split(rootSchemas, "\n")
	for field := range strings.SplitSeq(fieldSchemas, "\n") {
		for _, place := range []string{"%s", "{type: array, items: %s}", "{type: object, additionalProperties: {type: object, properties: {b: %s}}}"} {
			schemas = append(schemas, fmt.Sprintf("{type: object, properties: {a: "+place+"}}", field))
		}
	}
	var trials []*trial
	for _, schema := range schemas {
		trials = append(trials, &trial{label: schema, input: fmt.Sprintf(crdWithSchema, schema)})
	}
	fix(t, trials, "")
	ask(t, trials)
	n := compare(t, trials)
	t.Log(n)
	assert.Equal(t, n.refused, n.errors)
}

func TestNoSchemaOfAPublishedCRDIsReported(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(rig.Corpus(t), "crds", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		result := rig.Chartmend(t, "check", path).Run()
		assert.Contains(t, result.Stdout, "Checked ", path)
		assert.NotContains(t, result.Stdout, "invalid-crd-schema", path)
	}
}
