package upgrade_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/e2e/rig"
)

var workloads = []string{"Deployment", "StatefulSet", "DaemonSet", "Job"}

// inNamespace returns a render's objects of the kinds that these upgrades are refused in, or that must agree with those.
func inNamespace(t *testing.T, render, namespace string) (documents []string) {
	t.Helper()
	for _, o := range rig.Parse(t, render) {
		if slices.Contains(workloads, o.GetKind()) || slices.Contains([]string{"Service", "PersistentVolumeClaim", "Secret"}, o.GetKind()) {
			require.NoError(t, o.SetNamespace(namespace))
			var object any // kyaml's MarshalJSON alters folded text
			require.NoError(t, o.YNode().Decode(&object))
			text, err := json.Marshal(object)
			require.NoError(t, err)
			documents = append(documents, string(text)+"\n")
		}
	}
	return documents
}

// backends returns the workloads that each Service selects.
func backends(t *testing.T, render string) map[string][]string {
	t.Helper()
	labelsAt := func(o *yaml.RNode, path ...string) (set labels.Set) {
		if node, _ := o.Pipe(yaml.Lookup(path...)); node != nil {
			require.NoError(t, node.YNode().Decode(&set))
		}
		return set
	}
	selected, objects := map[string][]string{}, rig.Parse(t, render)
	for _, service := range objects {
		for _, w := range objects {
			if service.GetKind() == "Service" && slices.Contains(workloads, w.GetKind()) &&
				labelsAt(service, "spec", "selector").AsSelector().Matches(labelsAt(w, "spec", "template", "metadata", "labels")) {
				selected[service.GetName()] = append(selected[service.GetName()], w.GetName())
			}
		}
	}
	return selected
}

func TestTheServerTakesRealUpgradesOnceTheSuggestionsAreAccepted(t *testing.T) {
	t.Parallel()
	truths, err := filepath.Glob(filepath.Join(rig.Corpus(t), "upgrades", "*", "truth.json"))
	require.NoError(t, err)
	require.NotEmpty(t, truths)
	cluster := rig.APIServer(t)
	for _, truth := range truths {
		if dir := filepath.Dir(truth); strings.Contains(rig.Read(t, truth), `"refused"`) {
			t.Run(filepath.Base(dir), func(t *testing.T) {
				previous, next := rig.Read(t, dir, "old.yaml"), rig.Read(t, dir, "new.yaml")
				namespace := rig.Unique("upgrade")
				_, err := cluster.Apply(t, strings.Join(inNamespace(t, previous, namespace), "---\n"))
				require.NoError(t, err)

				output, refused := upgrade(t, previous, next, "--accept", "immutable-field,changed-secret")

				require.NotEmpty(t, refused)
				for _, document := range inNamespace(t, output, namespace) {
					o := yaml.MustParse(document)
					name := o.GetKind() + " " + o.GetName()
					if _, err := cluster.Apply(t, document); allFixed(refused[name]) {
						assert.NoError(t, err)
					} else {
						t.Log("no suggestion for", name)
						assert.Error(t, err, name)
					}
				}
				now := backends(t, output)
				for service, want := range backends(t, next) {
					assert.Equal(t, want, now[service], service)
				}
			})
		}
	}
}
