package transformers_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/source"
)

// Templates put anything anywhere. No rule may fail on that, or leave work for a second run.
func TestAWrongValueAnywhereFailsNoRule(t *testing.T) {
	eachFixture(t, func(t *testing.T, fixture ruletest.Fixture) {
		objects, r := asJSON(t, fixture.Input), rand.New(rand.NewPCG(7, 2))
		for range 10 {
			input := asYAML(2, func(root *yaml.Node) {
				if r.IntN(len(objects)) < 2 {
					damage(r, root)
				}
			}, objects...)
			previous := fixture.Section("previous.yaml")
			_, output := ruletest.Upgrade(t, previous, []byte(input), fixture.Config, source.Delivery{})
			_, twice := ruletest.Upgrade(t, previous, output, fixture.Config, source.Delivery{})
			require.Equal(t, string(output), string(twice), input)
		}
	})
}

func damage(r *rand.Rand, root *yaml.Node) {
	var values []*yaml.Node
	walk(root, func(n *yaml.Node) {
		for i, child := range n.Content {
			if n.Kind != yaml.MappingNode || i%2 == 1 {
				values = append(values, child)
			}
		}
	})
	wrong := []string{"null", `""`, "text", "0", "-1", "1.5", "true", "[]", "{}", "[null]", "[1]", "[[]]", "{a: 1}", "[{}]", `"${VAR}"`, "$(VAR)"}
	*values[r.IntN(len(values))] = *yaml.MustParse(wrong[r.IntN(len(wrong))]).YNode()
}
