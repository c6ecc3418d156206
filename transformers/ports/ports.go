// Package ports makes container ports, probes, Services, routes, monitors and
// NetworkPolicies agree.
package ports

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
)

//go:embed rules
var pages embed.FS

// Rules serves chartmend's own engine and is no part of the supported API.
func Rules() []rule.Rule {
	return rule.Family(pages,
		portSpelling,
		probeSuccessThreshold,
		duplicatePort,
		invalidPortName,

		// These two learn from a Service's stale targetPort, which the third repairs.
		unresolvedProbePort,
		unresolvedMonitorPort,
		unresolvedTargetPort,

		probeOnServicePort,
		unresolvedBackendPort,
		unresolvedWebhookPort,
		targetProtocolMismatch,
		deadTargetPort,
		selectorMismatch,

		missingBackendService,
		ambiguousPortName,
		policyBlocksPort,
		unresolvedPolicyPort,
		policyNullPort,
	)
}
