package drift

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A node is the part of a CRD's schema that tells what the server fills in.
type node struct {
	Default    json.RawMessage  `json:"default"`
	Nullable   bool             `json:"nullable"`
	Properties map[string]*node `json:"properties"`
	Items      *node            `json:"items"`
	ListType   string           `json:"x-kubernetes-list-type"`
	Values     mapValues        `json:"additionalProperties"`
}

// mapValues is the schema of a map's values. A CRD may have true or false in its place.
type mapValues struct{ *node }

func (m *mapValues) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return nil
	}
	return json.Unmarshal(text, &m.node)
}

// An omission is a field that the server would fill in.
type omission struct {
	at    manifest.Value
	value json.RawMessage
}

// omitted finds them inside the lists that an apply replaces whole. Everywhere else it merges, and a default stays.
func (n *node) omitted(v manifest.Value, replaced bool, found []omission) []omission {
	if n == nil {
		return found
	}
	for _, item := range v.All {
		found = n.Items.omitted(item, replaced || n.ListType != "map", found)
	}
	if v.Type() != manifest.Map {
		return found
	}
	written := maps.Collect(v.Fields())
	for _, key := range slices.Sorted(maps.Keys(n.Properties)) {
		property := n.Properties[key]
		if _, isNull := written[key]; v.Has(key) {
			found = property.omitted(v.Get(key), replaced, found)
		} else if replaced && property != nil && property.Default != nil && (!isNull || !property.Nullable) {
			found = append(found, omission{v.Get(key), property.Default}) // the next turn sees to the defaults inside it
		}
	}
	for _, value := range v.Fields() {
		found = n.Values.omitted(value, replaced, found)
	}
	return found
}

// schemaIn returns a CRD's schema for each of its API versions.
func schemaIn(crd *manifest.Object) map[string]*node {
	versions := map[string]*node{}
	for _, v := range crd.Get("spec", "versions").All {
		if n := new(node); v.Get("schema", "openAPIV3Schema").Decode(n) == nil {
			versions[crd.Get("spec", "group").Str()+"/"+v.Get("name").Str()] = n
		}
	}
	_ = crd.Release() // an edit that cannot be written fails the run later
	return versions
}

//go:embed defaults.yaml
var wellKnownText []byte

var wellKnownSchemas = sync.OnceValue(func() (table struct{ Groups map[string]map[string]*node }) {
	_ = yaml.Unmarshal(wellKnownText, &table) // the fixtures need it
	return table
})

// wellKnown returns the schema of a kind that charts use without bringing its CRD, or nil.
func wellKnown(kind kube.Kind) *node {
	spec := wellKnownSchemas().Groups[kind.Group][kind.Name]
	if spec == nil {
		return nil
	}
	return &node{Properties: map[string]*node{"spec": spec}}
}
