// Package gateway_test compares the rules on the Gateway API with a real API server and Traefik.
package gateway_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// podIP is the address of every backend. An EndpointSlice cannot hold a loopback
// address, so the tests run in a network namespace that has nothing but this one.
const podIP = "192.0.2.1"

const (
	isolated = "CHARTMEND_E2E_ISOLATED"
	patience = 2 * time.Minute
)

func TestMain(m *testing.M) {
	unshare := []string{"--net", "--map-root-user", "sh", "-ec",
		`busybox ip link set lo up; busybox ip address add ` + podIP + `/32 dev lo; exec "$@"`, "sh"}
	if os.Getenv(isolated) != "" || exec.Command("unshare", append(unshare, "true")...).Run() != nil {
		rig.Main(m)
		return
	}
	cmd := exec.Command("unshare", slices.Concat(unshare, os.Args)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolated+"=true"), os.Stdout, os.Stderr
	if cmd.Run() != nil {
		os.Exit(1)
	}
}

var installed sync.Once

func server(t *testing.T) *rig.Cluster {
	t.Helper()
	cluster := rig.APIServer(t)
	installed.Do(func() { cluster.InstallGatewayAPI(t) })
	return cluster
}

func apply(t *testing.T, manifest string) {
	t.Helper()
	_, err := server(t).Apply(t, manifest)
	require.NoError(t, err)
}

// startTraefik serves the GatewayClass of that name until the test ends, with an entry point on each port.
func startTraefik(t *testing.T, class string, ports ...int) {
	t.Helper()
	if os.Getenv(isolated) == "" {
		rig.Missing(t, "a network namespace, from unshare and busybox")
	}
	apply(t, fmt.Sprintf(`apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: %[1]s, labels: {test: %[1]s}}
spec: {controllerName: traefik.io/gateway-controller}
`, class))
	args := []string{
		"--providers.kubernetesGateway.labelSelector=test=" + class, "--providers.providersThrottleDuration=10ms",
		"--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
	}
	for _, port := range ports {
		args = append(args, fmt.Sprintf("--entryPoints.port%[1]d.address=127.0.0.1:%[1]d", port))
	}
	rig.Command(t, "traefik", args...).Env("KUBECONFIG="+server(t).Kubeconfig, "KUBERNETES_SERVICE_HOST=").Start()
}

// endpoints returns the EndpointSlice that the missing controller would make for a Service. Its ports are in flow style.
func endpoints(namespace, service, ports string) string {
	return fmt.Sprintf(`apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[2]s, namespace: %[1]s, labels: {kubernetes.io/service-name: %[2]s}}
addressType: IPv4
endpoints: [{addresses: [%[4]s], conditions: {ready: true}}]
ports: [%[3]s]
`, namespace, service, ports, podIP)
}
