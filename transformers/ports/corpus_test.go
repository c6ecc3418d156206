package ports_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/ports"
)

type chart struct {
	name string
	text []byte
}

// corpus returns the real charts, without the kinds that no rule on ports reads.
func corpus(t *testing.T) []chart {
	read := []string{"Service", "Ingress", "HTTPRoute", "NetworkPolicy", "ConfigMap", "Secret", "Namespace", "MutatingWebhookConfiguration"}
	var charts []chart
	for name, text := range ruletest.Charts(t, "*.yaml") {
		c := chart{name: name}
		_, x := load(t, text)
		for _, o := range x.All() {
			if _, ok := kube.AsWorkload(o); ok || kube.IsCustom(o) || slices.Contains(read, o.Kind) {
				object, err := json.Marshal(o.Root())
				require.NoError(t, err)
				c.text = fmt.Appendf(c.text, "---\n%s\n", object)
			}
		}
		charts = append(charts, c)
	}
	return charts
}

// ownRules is a config that runs this family alone.
func ownRules() transformers.Config {
	own := rule.IDs(ports.Rules())
	return transformers.Config{Disable: slices.DeleteFunc(rule.IDs(transformers.Rules(transformers.Config{})), func(id string) bool {
		return slices.Contains(own, id)
	})}
}

// A score counts the references that one kind of damage broke, and what became of them.
type score struct {
	config            transformers.Config
	broken, recovered map[string]int // by targets and probes
	falseRepairs      []string
}

const (
	targets, probes = "Service targets", "Probes"
	newName         = "renamed"
)

func newScore(accept ...string) *score {
	s := &score{config: ownRules(), broken: map[string]int{}, recovered: map[string]int{}}
	for _, id := range accept {
		s.config.Accept = append(s.config.Accept, transformers.Acceptance{Rule: id})
	}
	return s
}

func (s *score) share(kind string) string {
	return fmt.Sprintf("%d (%.0f%%)", s.recovered[kind], 100*float64(s.recovered[kind])/float64(s.broken[kind]))
}

// Each name of a container port is changed, or its ports are deleted, throughout a
// healthy chart. A renamed port has one right repair, and a deleted one has none.
func TestCorpusRecoveryIsWhatTheManualSays(t *testing.T) {
	accepted := []string{"unresolved-target-port", "unresolved-probe-port"}
	renamed, deleted := []*score{newScore(), newScore(accepted...)}, []*score{newScore(), newScore(accepted...)}
	charts := corpus(t)
	for _, c := range charts {
		_, c.text = ruletest.Fix(t, c.text, ownRules())
		_, x := load(t, c.text)
		var names []string
		for _, w := range x.Workloads() {
			for _, port := range w.Ports() {
				if name := port.Name(); name != "" && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
		for _, name := range names {
			damage(t, c, name, func(p kube.ContainerPort) manifest.Edit { return p.Get("name").Set(newName) }, renamed)
			damage(t, c, name, kube.ContainerPort.Delete, deleted)
		}
	}
	assert.Empty(t, renamed[0].falseRepairs)
	assert.Empty(t, deleted[0].falseRepairs)

	manual, err := os.ReadFile("../../docs/ports.md")
	require.NoError(t, err)
	want := []string{fmt.Sprintf("takes %d public chart renders", len(charts))}
	for _, kind := range []string{targets, probes} {
		want = append(want, fmt.Sprintf("| %s recovered after a rename, of %d | %s | %s |", kind, renamed[0].broken[kind], renamed[0].share(kind), renamed[1].share(kind)))
	}
	want = append(want,
		fmt.Sprintf("| Wrong edits after a rename | %d | %d |", len(renamed[0].falseRepairs), len(renamed[1].falseRepairs)),
		fmt.Sprintf("| Wrong edits after a deletion, which breaks %d references | %d | %d |",
			deleted[0].broken[targets]+deleted[0].broken[probes], len(deleted[0].falseRepairs), len(deleted[1].falseRepairs)))
	for _, line := range want {
		assert.Contains(t, string(manual), line)
	}
}

// The rules that go by likelihood are on by default only because healthy charts do not set them off.
func TestCorpusSetsOffNoRuleThatGoesByLikelihood(t *testing.T) {
	quiet := []string{"dead-target-port", "probe-on-service-port", "selector-mismatch", "target-protocol-mismatch", "unresolved-policy-port", "unresolved-webhook-port"}
	for name, text := range ruletest.Charts(t, "*.yaml") {
		result, _ := ruletest.Fix(t, text, ownRules())
		for _, f := range result.Findings {
			assert.NotContains(t, quiet, f.Rule, "%s: %s: %s", name, f.Resource, f.Text())
		}
	}
}

// damage changes every port of a name, and scores the repairs under each config.
func damage(t *testing.T, c chart, name string, change func(kube.ContainerPort) manifest.Edit, scores []*score) {
	file, x := load(t, c.text)
	healthy := reach(x)
	var edits []manifest.Edit
	for _, w := range x.Workloads() {
		for _, port := range w.Ports() {
			if port.Name() == name {
				edits = append(edits, change(port))
			}
		}
	}
	_, err := manifest.Apply(edits, nil)
	require.NoError(t, err)
	damaged := reach(x)
	text, err := file.Bytes()
	require.NoError(t, err)

	for _, s := range scores {
		s.add(t, chart{c.name + ", port " + name, text}, healthy, damaged)
	}
}

func (s *score) add(t *testing.T, c chart, healthy, damaged map[link]int) {
	result, _ := ruletest.Fix(t, c.text, s.config)
	repaired := reach(kube.NewIndex(result.Files()[0].Objects()))
	for l, number := range healthy {
		if number == 0 || damaged[l] != 0 {
			continue
		}
		kind := probes
		if l.from.Kind == "Service" {
			kind = targets
		}
		s.broken[kind]++
		if repaired[l] == number {
			s.recovered[kind]++
		}
	}
	for _, f := range result.Findings {
		if f.Repaired() && !restores(f, healthy, repaired) {
			s.falseRepairs = append(s.falseRepairs, fmt.Sprintf("%s: %s: %s", c.name, f.Resource, f.Text()))
		}
	}
}

// restores reports whether a repair brought its field back to the port that it had.
func restores(f engine.Finding, healthy, repaired map[link]int) bool {
	isLink := false
	for l, number := range healthy {
		if l.from == f.Resource && l.field == f.Field {
			if isLink = true; repaired[l] != number {
				return false
			}
		}
	}
	return isLink || len(f.Changes) == 1 && f.Changes[0].New.Str() == newName
}
