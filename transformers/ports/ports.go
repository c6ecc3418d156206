// Package ports makes container ports, probes, Services, routes, monitors and
// NetworkPolicies agree.
package ports

import (
	"embed"

	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers/openport"
)

//go:embed rules
var pages embed.FS

// OpenPort is the former name of [openport.Entry].
type OpenPort = openport.Entry

// Rules serves chartmend's own engine and is no part of the supported API. Given
// ports to open, it adds the rules of package openport.
func Rules(open []OpenPort) []rule.Rule {
	if len(open) > 0 {
		return append(Rules(nil), openport.Rules(open)...)
	}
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
