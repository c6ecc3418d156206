package ports

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
)

// TCP is the default on both sides, so a pod that says UDP means it and a Service that
// says TCP may not. The reverse is harmless: a numeric target needs no declaration.
var targetProtocolMismatch = rule.Rule{
	ID: "target-protocol-mismatch",
	Run: func(p *rule.Pass) {
		viewOf(p).eachBacked(func(b backed) {
			for _, port := range b.ports.all {
				number := port.Target().Number()
				declared, ok := b.pods.ports.numbered(number, anyProtocol)
				if !ok || port.Protocol() != kube.TCP || !b.pods.ports.lacksNumber(number, kube.TCP) {
					continue
				}
				if _, both := b.ports.numbered(port.Number(), declared.Protocol()); both || b.unknown || slices.Contains(b.pods.pods[0].probedNumbers(), number) {
					continue
				}
				p.ReportSelected(b.pods.pods[0].Object, suggestProtocol(rule.Finding{
					Severity: rule.Warning,
					At:       port.Get("protocol"),
					RestsOn:  rule.AllPods,
					Evidence: b.pods.evidence(),
					Message:  fmt.Sprintf("port %s is TCP, but the pod declares its target %s only as %s", kube.Describe(port), kube.Describe(declared), declared.Protocol()),
				}, port, declared))
			}
		})
	},
}
