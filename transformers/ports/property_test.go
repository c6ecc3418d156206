package ports_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
	"github.com/chartmend/chartmend/transformers/ports"
)

// A tangle writes charts from so few names and numbers that faults overlap, and one repair uncovers or spoils another.
type tangle struct{ *rand.Rand }

func (g tangle) oneOf(words ...string) string { return words[g.IntN(len(words))] }
func (g tangle) name() string {
	return g.oneOf("http", "http", "web", "web", "admin", "Web", "a-name-that-is-too-long")
}
func (g tangle) number() string   { return g.oneOf("80", "8080", "8080", "9000", `"9000"`) }
func (g tangle) ref() string      { return g.oneOf(g.name(), g.name(), g.number()) }
func (g tangle) protocol() string { return g.oneOf("TCP", "TCP", "TCP", "TCP", "tcp", "UDP") }
func (g tangle) labels() string   { return g.oneOf("{app: a}", "{app: a}", "{app: a, role: b}") }

func (g tangle) some(most int, separator string, item func(i int) string) string {
	items := make([]string, 1+g.IntN(most))
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

func (g tangle) object(apiVersion, kind string, i int, spec string, args ...any) string {
	ignore := g.oneOf("", "", "", "", "", "", "", "", "", "", "", ", annotations: {chartmend.dev/ignore: all}")
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: o%d, labels: %s%s}\nspec: {%s}\n",
		apiVersion, kind, i, g.labels(), ignore, fmt.Sprintf(spec, args...))
}

func (g tangle) chart() string {
	container := func(i int) string {
		return fmt.Sprintf("{name: c%d, image: app, readinessProbe: {tcpSocket: {port: %s}}, ports: [%s]}", i, g.ref(), g.some(3, ", ", func(int) string {
			return fmt.Sprintf("{name: %s, containerPort: %s, protocol: %s}", g.oneOf(g.name(), g.name(), "null"), g.number(), g.protocol())
		}))
	}
	servicePort := func(i int) string {
		return fmt.Sprintf("{name: %s, port: %s, targetPort: %s, protocol: %s}", g.oneOf(g.name(), fmt.Sprint("p", i)), g.number(), g.ref(), g.protocol())
	}
	const monitoring, networking = "monitoring.coreos.com/v1", "networking.k8s.io/v1"
	return g.some(2, "", func(i int) string { return g.object("v1", "Pod", i, "containers: [%s]", g.some(2, ", ", container)) }) +
		g.some(3, "", func(i int) string {
			return g.object("v1", "Service", i, "type: %s, selector: %s, ports: [%s]", g.oneOf("ClusterIP", "ClusterIP", "LoadBalancer"), g.labels(), g.some(3, ", ", servicePort))
		}) +
		g.object(networking, "Ingress", 0, "defaultBackend: {service: {name: o0, port: {%s: %s}}}", g.oneOf("name", "number"), g.ref()) +
		g.object(networking, "NetworkPolicy", 0, "podSelector: {matchLabels: %s}, ingress: [{ports: [{port: %s}]}]", g.labels(), g.ref()) +
		g.object(monitoring, "ServiceMonitor", 0, "selector: {matchLabels: %s}, endpoints: [{port: %s}, {port: %s}]", g.labels(), g.ref(), g.ref()) +
		g.object(monitoring, "PodMonitor", 0, "selector: {matchLabels: %s}, podMetricsEndpoints: [{port: %s}]", g.labels(), g.ref())
}

func TestTangledChartsSettleInOneRunKeepWhatWorkedAndExposeNothing(t *testing.T) {
	for seed := range uint64(600) {
		input := tangle{rand.New(rand.NewPCG(seed, 0))}.chart()
		_, output := ruletest.Fix(t, []byte(input), ownRules())
		again, _ := ruletest.Fix(t, output, ownRules())
		for _, f := range again.Findings {
			require.False(t, f.Repaired(), "seed %d: a second run repairs %s: %s\n%s\nafter the first:\n%s", seed, f.Resource, f.Text(), input, output)
		}

		_, before := load(t, []byte(input))
		_, after := load(t, output)
		now := reach(after)
		for l, number := range reach(before) {
			s := kube.Service{Object: before.Find(kube.ServiceKind, "", l.from.Name)}
			if number != 0 || l.from.Kind == "Service" && s.External() {
				require.Equal(t, number, now[l], "seed %d: %v\n%s\nbecame:\n%s", seed, l, input, output)
			}
		}
	}
}

func TestTangledChartsSettleWithEverySuggestionAccepted(t *testing.T) {
	cfg := ownRules()
	for _, id := range rule.IDs(ports.Rules()) {
		cfg.Accept = append(cfg.Accept, transformers.Acceptance{Rule: id})
	}
	for seed := range uint64(300) {
		input := tangle{rand.New(rand.NewPCG(seed, 1))}.chart()
		_, output := ruletest.Fix(t, []byte(input), cfg)
		_, again := ruletest.Fix(t, output, cfg)
		require.Equal(t, string(output), string(again), "seed %d:\n%s", seed, input)
	}
}
