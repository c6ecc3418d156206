// Package ports_test asks a real API server about the repairs of the rules on ports and websockets.
package ports_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// customKinds names the file of the corpus that holds the CRD of each kind that the fixtures change.
var customKinds = map[string]string{
	"helmreleases.helm.toolkit.fluxcd.io":   "crds/flux-helm-controller.yaml",
	"httpproxies.projectcontour.io":         "crds/contour-v1.22.0.yaml",
	"pulsarproxies.pulsar.streamnative.io":  "crds/streamnative.yaml",
	"servicemonitors.monitoring.coreos.com": "charts/prometheus-community_helm-charts--kube-prometheus-stack.yaml",
	"podmonitors.monitoring.coreos.com":     "charts/prometheus-community_helm-charts--kube-prometheus-stack.yaml",
}

func TestEveryRepairedFixtureIsAcceptedUnderServerSideApply(t *testing.T) {
	cluster, accepted := rig.APIServer(t), 0
	cluster.InstallGatewayAPI(t)
	for name, file := range customKinds {
		_, err := cluster.Apply(t, rig.Parse(t, rig.Read(t, rig.Corpus(t), file)).Find(t, "CustomResourceDefinition", name).MustString())
		require.NoError(t, err)
	}
	for _, fixture := range slices.Concat(rig.Fixtures(t, "ports"), rig.Fixtures(t, "ingressnginx"), rig.Fixtures(t, "websocket")) {
		if fixture.Name == "open-port/a-gateway-follows-a-new-backend" { // it removes a grant, and rig.Changes pairs objects by position
			continue
		}
		t.Run(fixture.Name, func(t *testing.T) {
			broken := unrepairable(t, fixture)
			for _, change := range rig.Changes(t, fixture.Input, fixture.Chartmend(t, "fix").Run().Stdout) {
				object := change.After
				removed := object.GetKind() == "Ingress" && object.GetApiVersion() != "networking.k8s.io/v1" ||
					object.GetApiVersion() == "gateway.networking.k8s.io/v1alpha2"
				if text := object.MustString(); !removed && !strings.Contains(text, "${") && !broken[object.GetKind()+" "+object.GetName()] {
					_, err := cluster.DryRun(t, text)
					assert.NoError(t, err)
					accepted++
				}
			}
		})
	}
	t.Logf("%d repaired or added objects", accepted)
	assert.Positive(t, accepted)
}

// unrepairable returns the objects in which chartmend itself says that an error is left.
func unrepairable(t *testing.T, fixture rig.Fixture) map[string]bool {
	t.Helper()
	var report struct {
		Findings []struct {
			Severity string
			Fixable  bool
			Resource struct{ Kind, Name string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(fixture.Chartmend(t, "check", "-o", "json").Run().Stdout), &report))
	objects := map[string]bool{}
	for _, f := range report.Findings {
		if f.Severity == "error" && !f.Fixable {
			objects[fmt.Sprint(f.Resource.Kind, " ", f.Resource.Name)] = true
		}
	}
	return objects
}
