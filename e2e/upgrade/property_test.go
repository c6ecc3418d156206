package upgrade_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/e2e/rig"
)

var (
	seed   = flag.Uint64("seed", 1, "of the random changes")
	rounds = flag.Int("rounds", 15, "how many random changes each kind gets")
)

// A subject is a valid object, and the values that some of its fields may take.
type subject struct {
	Object yaml.Node
	Fields []struct {
		At     string
		Values []yaml.Node
	}
}

// variant writes the object with the chosen value of each field. Zero leaves a field as it is.
func (s subject) variant(t *testing.T, name string, choices []int) string {
	t.Helper()
	o := yaml.NewRNode(yaml.CopyYNode(&s.Object))
	require.NoError(t, o.SetName(name))
	for i, field := range s.Fields {
		if choices[i] == 0 {
			continue
		}
		path, value := strings.Split(field.At, "."), yaml.NewRNode(yaml.CopyYNode(&field.Values[choices[i]-1]))
		parent, err := o.Pipe(yaml.LookupCreate(yaml.MappingNode, path[:len(path)-1]...))
		require.NoError(t, err)
		require.NoError(t, parent.PipeE(yaml.SetField(path[len(path)-1], value)))
	}
	text, err := o.MarshalJSON()
	require.NoError(t, err)
	return string(text) + "\n"
}

func TestOurVerdictOnARandomChangeIsTheServers(t *testing.T) {
	t.Parallel()
	var file struct {
		Setup    []yaml.Node
		Subjects []subject
	}
	require.NoError(t, yaml.Unmarshal([]byte(rig.Read(t, "testdata", "subjects.yaml")), &file))
	cluster, r := rig.APIServer(t), rand.New(rand.NewPCG(*seed, 24))
	var previous, next []string
	for _, o := range file.Setup {
		previous = append(previous, yaml.NewRNode(&o).MustString())
		_, err := cluster.Apply(t, previous[len(previous)-1])
		require.NoError(t, err)
	}
	next = slices.Clone(previous)

	type trial struct {
		before, after string
		verdict       error
	}
	trials := map[string]trial{}
	for i, s := range file.Subjects {
		for round := range *rounds {
			name, choices := fmt.Sprintf("o%d-%d", i, round), make([]int, len(s.Fields))
			change := func(n int) {
				for range n {
					field := r.IntN(len(choices))
					choices[field] = (choices[field] + 1 + r.IntN(len(s.Fields[field].Values))) % (len(s.Fields[field].Values) + 1)
				}
			}
			change(r.IntN(len(choices)))
			before := s.variant(t, name, choices)
			change(1 + r.IntN(2))
			after := s.variant(t, name, choices)
			if before == after || cluster.Verdict(before) != nil || cluster.Verdict(after) != nil {
				continue // only the update is to be judged
			}
			reply, err := cluster.Apply(t, before)
			require.NoError(t, err)
			bind(t, cluster, reply.Objects[0])
			trials[reply.Objects[0].GetKind()+" "+name] = trial{before, after, cluster.Verdict(after)}
			previous, next = append(previous, before), append(next, after)
		}
	}

	_, findings := upgrade(t, strings.Join(previous, "---\n"), strings.Join(next, "---\n"))
	refused, uncertain := 0, 0
	for name, trial := range trials {
		isError := slices.ContainsFunc(findings[name], func(f finding) bool { return f.Severity == "error" })
		if !isError && len(findings[name]) > 0 {
			uncertain++
			continue
		}
		if assert.Equal(t, trial.verdict != nil, isError, "%s%s%.400v\n%v", trial.before, trial.after, trial.verdict, findings[name]) && isError {
			refused++
		}
	}
	t.Logf("%d changes: %d refused, %d that depend on the cluster", len(trials), refused, uncertain)
	assert.Greater(t, refused, len(trials)/5)
	assert.Less(t, uncertain, len(trials)/20)

	output, findings := upgrade(t, strings.Join(previous, "---\n"), strings.Join(next, "---\n"), "--accept", "immutable-field")
	for _, o := range rig.Parse(t, output) {
		if name := o.GetKind() + " " + o.GetName(); len(findings[name]) > 0 && allFixed(findings[name]) {
			assert.NoError(t, cluster.Verdict(o.MustString()), "%s%s%s", trials[name].before, trials[name].after, o.MustString())
		}
	}
}

// bind does to a claim what the controllers would, since the server treats a bound one differently.
func bind(t *testing.T, cluster *rig.Cluster, o *yaml.RNode) {
	t.Helper()
	if o.GetKind() == "PersistentVolumeClaim" {
		status := fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, rig.Field(o, "spec", "resources", "requests", "storage"))
		_, err := cluster.Do(http.MethodPatch, "/api/v1/namespaces/default/persistentvolumeclaims/"+o.GetName()+"/status", "application/merge-patch+json", status)
		require.NoError(t, err)
	}
}
