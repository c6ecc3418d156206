package argocd_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/e2e/rig"
)

// repaired returns the fields that a repair changed or, with lists, the lists around them that an apply replaces whole.
func repaired(before, after any, lists bool, path ...any) (paths [][]any) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, _ := before.(map[string]any)
	fields, isMap := after.(map[string]any)
	items, isList := after.([]any)
	switch {
	case isMap:
		for key := range old {
			if _, stays := fields[key]; !stays {
				paths = append(paths, append(slices.Clone(path), key))
			}
		}
		for key, field := range fields {
			paths = append(paths, repaired(old[key], field, lists, append(slices.Clone(path), key)...)...)
		}
	case isList && (!lists || path[len(path)-1] == "listeners"): // those are merged by name
		for i, item := range items {
			paths = append(paths, repaired(at(before, i), item, lists, append(slices.Clone(path), i)...)...)
		}
	default:
		paths = append(paths, path)
	}
	return paths
}

func stored(t *testing.T, c *rig.Cluster, object *yaml.RNode) (map[string]any, error) {
	t.Helper()
	reply, err := c.DryRun(t, object.MustString())
	if err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(reply.Objects[0].MustString(), rig.Field(reply.Objects[0], "metadata", "uid"), "uid") // a Job's selector has it too
	tree := asJSON(t, yaml.MustParse(text))
	for _, key := range []string{"creationTimestamp", "managedFields"} {
		delete(tree["metadata"].(map[string]any), key)
	}
	return tree, nil
}

func TestTheServerGivesBackEachRepairedFieldAndDidNotBefore(t *testing.T) {
	t.Parallel()
	c, checked := server(t), 0
	for _, f := range rig.Fixtures(t, "drift") {
		if strings.Contains(f.Name, "placeholder-ca-bundle") || strings.Contains(f.Name, "autoscaled-replicas") {
			continue
		}
		changes := rig.Changes(t, f.Input, f.Chartmend(t, "fix").Output())
		for _, o := range rig.Parse(t, f.Input) {
			if o.GetKind() == "CustomResourceDefinition" && strings.Contains(f.Name, "omitted-default") {
				_, err := c.Apply(t, o.MustString())
				require.NoError(t, err)
			}
		}
		for _, change := range changes {
			before, after := asJSON(t, change.Before), asJSON(t, change.After)
			storedBefore, err := stored(t, c, change.Before)
			require.NoError(t, err)
			storedAfter, err := stored(t, c, change.After)
			require.NoError(t, err)

			assert.Equal(t, storedBefore, storedAfter, f.Name)
			for _, path := range repaired(before, after, strings.Contains(f.Name, "omitted-default")) {
				checked++
				assert.NotEqual(t, at(before, path...), at(storedBefore, path...), "%s %v", f.Name, path)
				if path[0] != "status" { // the server writes its own, and we now send none
					assert.Equal(t, at(after, path...), at(storedAfter, path...), "%s %v", f.Name, path)
				}
			}
		}
	}
	t.Logf("%d fields and lists", checked)
	assert.GreaterOrEqual(t, checked, 15)
}

func TestWhatAControllerWroteSurvivesAnApplyOnlyAfterTheRepair(t *testing.T) {
	t.Parallel()
	c := server(t)
	for rule, other := range map[string]struct {
		target, patch string
		path          []any
		want          any
	}{
		"placeholder-ca-bundle": {
			"/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/injected",
			`[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "Y2E="}]`, []any{"webhooks", 0, "clientConfig", "caBundle"}, "Y2E=",
		},
		"autoscaled-replicas": {
			"/apis/apps/v1/namespaces/default/deployments/scaled/scale",
			`[{"op": "add", "path": "/spec/replicas", "value": 4}]`, []any{"spec", "replicas"}, 4.0,
		},
	} {
		fixtures := rig.Fixtures(t, "drift")
		f := fixtures[slices.IndexFunc(fixtures, func(f rig.Fixture) bool { return strings.Contains(f.Name, rule) })]
		change := rig.Changes(t, f.Input, f.Chartmend(t, "fix").Output())[0]
		afterTwoApplies := func(object *yaml.RNode) any {
			_, err := c.Apply(t, object.MustString())
			require.NoError(t, err)
			_, err = c.Do(http.MethodPatch, other.target+"?fieldManager=controller", "application/json-patch+json", other.patch)
			require.NoError(t, err)
			reply, err := c.Apply(t, object.MustString())
			require.NoError(t, err)
			return at(asJSON(t, reply.Objects[0]), other.path...)
		}

		assert.NotEqual(t, other.want, afterTwoApplies(change.Before), rule)
		assert.Equal(t, other.want, afterTwoApplies(change.After), rule)
	}
}

// listDefaults notes each default of a schema that is inside a list which an apply replaces whole.
func listDefaults(schema any, path string, replaced bool, found map[string]string) {
	if value := at(schema, "default"); replaced && value != nil {
		text, _ := json.Marshal(value)
		found[path] = string(text)
	}
	if items := at(schema, "items"); items != nil {
		listDefaults(items, path+"[]", replaced || at(schema, "x-kubernetes-list-type") != "map", found)
	}
	properties, _ := at(schema, "properties").(map[string]any)
	for key, property := range properties {
		listDefaults(property, path+"."+key, replaced, found)
	}
}

func TestTheKnownDefaultsAreThoseOfTheRealCRDs(t *testing.T) {
	t.Parallel()
	var table any
	require.NoError(t, sigsyaml.Unmarshal([]byte(rig.Read(t, rig.Root(t, "transformers", "drift", "defaults.yaml"))), &table))
	kinds := 0
	for _, node := range realCRDs(t) {
		crd := asJSON(t, node)
		ours := at(table, "groups", at(crd, "spec", "group"), at(crd, "spec", "names", "kind"))
		if ours == nil {
			continue
		}
		kinds++
		known, theirs := map[string]string{}, map[string]string{}
		listDefaults(ours, "", false, known)
		listDefaults(at(crd, "spec", "versions", 0, "schema", "openAPIV3Schema", "properties", "spec"), "", false, theirs)
		for path, value := range known {
			if node.GetName() != "grpcroutes.gateway.networking.k8s.io" || theirs[path] != "" { // it shares HTTPRoute's filters, and has fewer
				assert.Equal(t, theirs[path], value, "%s%s", node.GetName(), path)
			}
		}
		for path, value := range theirs {
			if !strings.HasSuffix(path, ".name") || value != `""` { // a reference to a Secret is no use without one
				assert.Equal(t, value, known[path], "%s%s", node.GetName(), path)
			}
		}
	}
	assert.Equal(t, 8, kinds)
}

func TestTheMaintainedChartsAreStoredAlikeWithAndWithoutTheRepairs(t *testing.T) {
	t.Parallel()
	charts, err := filepath.Glob(filepath.Join(rig.Corpus(t), "charts", "*.yaml"))
	require.NoError(t, err)
	c, compared, refused := server(t), map[string]int{}, 0
	for _, chart := range slices.DeleteFunc(charts, func(path string) bool { return strings.HasPrefix(filepath.Base(path), "helm_charts--") }) {
		args := []string{"fix", "--for", "argocd", "--namespace", "demo", chart}
		with := rig.Chartmend(t, args...).Run()
		if !slices.ContainsFunc([]string{"omitted-default", "dropped-field", "respelt-quantity"}, func(rule string) bool { return strings.Contains(with.Stderr, rule) }) {
			continue
		}
		without := rig.Chartmend(t, append(args, "--disable", "omitted-default,dropped-field,respelt-quantity")...).Output()
		for _, change := range rig.Changes(t, without, with.Stdout) {
			before, errBefore := stored(t, c, change.Before)
			after, errAfter := stored(t, c, change.After)
			if errBefore != nil {
				refused++
				t.Logf("%s: %v", filepath.Base(chart), errBefore)
				continue
			}
			require.NoError(t, errAfter, chart)
			assert.Equal(t, before, after, "%s: %s", chart, change.After.GetName())
			compared[change.After.GetKind()]++
		}
	}
	t.Logf("stored alike: %v; refused even without the repairs: %d", compared, refused)
	assert.NotEmpty(t, compared)
}
