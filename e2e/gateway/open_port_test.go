package gateway_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

const dns = `---
apiVersion: v1
kind: Service
metadata: {name: dns, namespace: default}
spec: {ports: [{port: 53}]}
`

func TestTheServerAcceptsWhatOpenPortsWrites(t *testing.T) {
	t.Parallel()
	config := rig.Config(t, `{openPorts: [
  {target: {kind: Gateway}, port: 2222, backend: "git/forge:22"},
  {target: {kind: Gateway}, port: 53, backend: "default/dns:53"},
  {target: {kind: Gateway}, port: 53, protocol: UDP, backend: "dns/resolver:53"}]}`)
	opened := rig.Chartmend(t, "fix", "--config", config).Stdin(chatGateway + dns).Output()

	reply, err := server(t).DryRun(t, opened)
	require.NoError(t, err)
	var kinds []string
	for _, object := range reply.Objects {
		kinds = append(kinds, object.GetKind())
	}
	assert.ElementsMatch(t, []string{"Service", "Gateway", "TCPRoute", "ReferenceGrant", "TCPRoute", "UDPRoute", "ReferenceGrant"}, kinds)
	assert.Empty(t, reply.Warnings)
	assert.Empty(t, reportedObjects(t, opened))
}
