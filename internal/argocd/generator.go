package argocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A generator holds the fields of all that can be run offline.
type generator struct {
	Template tree              `json:"template"`
	Values   map[string]string `json:"values"`

	Elements     []tree `json:"elements"`
	ElementsYAML string `json:"elementsYaml"`

	Selector tree `json:"selector"`
	FlatList bool `json:"flatList"`

	RepoURL         string    `json:"repoURL"`
	Revision        string    `json:"revision"`
	Directories     []pattern `json:"directories"`
	Files           []pattern `json:"files"`
	PathParamPrefix string    `json:"pathParamPrefix"`

	Generators []tree   `json:"generators"`
	MergeKeys  []string `json:"mergeKeys"`

	at    string // a JSON Pointer to it
	outer tree   // the parameters of a matrix's first generator, if it is in the second
}

// maxRows ends a matrix of matrices that nobody could mean.
const maxRows = 50_000

// generate returns the parameters of each Application that an entry of generators stands for, and the entry's own template.
func (s *Set) generate(entry, outer tree, at string) (rows []tree, template tree, err error) {
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(entry)), func(key string) bool { return key == "selector" || entry[key] == nil })
	if len(kinds) != 1 {
		return nil, nil, unknown(at, "an entry of its generators has %d of them, and not one", len(kinds)).next("give each generator an entry of its own")
	}
	kind := kinds[0]
	run := map[string]func(generator) ([]tree, error){"list": s.list, "clusters": s.clusters, "git": s.git, "matrix": s.matrix, "merge": s.merge}[kind]
	if at += "/" + kind; run == nil {
		return nil, nil, unknown(at, "its %s generator asks a service that chartmend does not call", kind)
	}
	// Its values are filled in later, with its own parameters too, and so are the generators inside it.
	spec, later := maps.Clone(asTree(entry[kind])), tree{}
	for _, key := range []string{"values", "generators", "template"} {
		later[key] = spec[key]
		delete(spec, key)
	}
	filled := tree{"spec": spec, "selector": entry["selector"]}
	if len(outer) > 0 {
		if filled, err = s.fill(filled, outer); err != nil {
			return nil, nil, refused(at, "its %s generator cannot be filled in: %v", kind, err)
		}
	}
	g := generator{at: at, outer: outer}
	if text, _ := json.Marshal(merged(asTree(filled["spec"]), later)); json.Unmarshal(text, &g) != nil {
		return nil, nil, refused(at, "a field of its %s generator has the wrong type", kind)
	}
	if rows, err = run(g); err != nil {
		return nil, nil, err
	}
	selector := selectorOf(asTree(filled["selector"]))
	return slices.DeleteFunc(rows, func(row tree) bool { return !selector.Empty() && !selector.Matches(flattened(row)) }), g.Template, nil
}

func selectorOf(written tree) kube.Selector {
	v, _ := manifest.ValueOf(written) // it was read from YAML
	return kube.Selector{Value: v}
}

// withValues adds a generator's values, which may use its other parameters.
func (s *Set) withValues(g generator, rows []tree) ([]tree, error) {
	for i, row := range rows {
		if len(g.Values) == 0 {
			break
		}
		values, params := map[string]string{}, merged(row, g.outer)
		for key, text := range g.Values {
			var err error
			if values[key], err = s.text(text, params); err != nil {
				return nil, refused(g.at+"/values", "the value %s of its generator cannot be filled in: %v", key, err)
			}
		}
		maps.Copy(rows[i], s.inSyntax(tree{"values": values}))
	}
	return rows, nil
}

func (s *Set) list(g generator) (rows []tree, err error) {
	for _, element := range g.Elements {
		for key, value := range element {
			if _, isText := value.(string); !s.Go && !isText && key != "values" {
				return nil, refused(g.at+"/elements", "%s is not a string in an element of its list", key).next("quote it, or set goTemplate: true")
			}
		}
		rows = append(rows, s.inSyntax(element))
	}
	var more []tree
	if yaml.Unmarshal([]byte(g.ElementsYAML), &more) != nil {
		return nil, refused(g.at+"/elementsYaml", "its elementsYaml is not a list of maps")
	}
	return append(rows, more...), nil
}

func (s *Set) clusters(g generator) (rows []tree, err error) {
	selector, known := selectorOf(g.Selector), s.inputs.Clusters
	if selector.Empty() && !slices.ContainsFunc(known, Cluster.isLocal) {
		known = append(slices.Clip(known), Cluster{name: InCluster, server: localServer})
	}
	for _, c := range known {
		if c.isEncrypted() {
			return nil, unknown(g.at, "the Secret of a cluster that it may select is encrypted")
		} else if selector.Matches(c.labels) {
			rows = append(rows, s.inSyntax(tree{
				"name": c.name, "nameNormalized": normalize(c.name), "server": c.server, "project": c.project,
				"metadata": tree{"labels": c.labels, "annotations": c.annotations},
			}))
		}
	}
	if len(s.inputs.Clusters) == 0 && len(rows) == 0 {
		return nil, unknown(g.at, "it selects clusters by label, and the repository has no Secret of a cluster")
	}
	if rows, err = s.withValues(g, rows); g.FlatList && err == nil {
		rows = []tree{{"clusters": rows}}
	}
	return rows, err
}

func (s *Set) inner(g generator, i int, outer tree) ([]tree, error) {
	rows, _, err := s.generate(g.Generators[i], merged(outer, g.outer), fmt.Sprint(g.at, "/generators/", i))
	return rows, err
}

func (s *Set) matrix(g generator) (rows []tree, err error) {
	if len(g.Generators) != 2 {
		return nil, refused(g.at, "its matrix has %d generators, and must have two", len(g.Generators)).next("nest one matrix in another")
	}
	firsts, err := s.inner(g, 0, nil)
	for _, first := range firsts {
		seconds, err := s.inner(g, 1, first)
		if err != nil {
			return nil, err
		} else if len(rows)+len(seconds) > maxRows {
			return nil, unknown(g.at, "its matrix has more rows than the limit of %d", maxRows)
		}
		for _, second := range seconds {
			for _, key := range slices.Sorted(maps.Keys(second)) {
				if value, both := first[key]; both && !s.Go && fmt.Sprint(value) != fmt.Sprint(second[key]) {
					return nil, refused(g.at, "both generators of its matrix give the parameter %s", key).next("rename one, as pathParamPrefix does")
				}
			}
			rows = append(rows, s.inSyntax(merged(second, first)))
		}
	}
	return rows, err
}

func (s *Set) merge(g generator) (rows []tree, err error) {
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, refused(g.at, "its merge generator needs mergeKeys and at least two generators")
	}
	position := map[string]int{}
	for i := range g.Generators {
		generated, err := s.inner(g, i, nil)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, row := range generated {
			var values []any
			for _, name := range g.MergeKeys {
				values = append(values, row[name])
			}
			key := fmt.Sprintf("%#v", values)
			switch at, known := position[key]; {
			case seen[key]:
				return nil, refused(g.at+"/mergeKeys", "two rows of one generator have the same %s", strings.Join(g.MergeKeys, " and ")).next("choose mergeKeys that tell them apart")
			case i == 0:
				position[key], rows = len(rows), append(rows, row)
			case known:
				rows[at] = merged(rows[at], row)
			}
			seen[key] = true
		}
	}
	return rows, nil
}
