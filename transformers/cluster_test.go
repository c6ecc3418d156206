package transformers_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// object writes one in the namespace shop, from its apiVersion, kind and name, and its other fields.
func object(id, fields string) string {
	word := strings.Fields(id)
	return "apiVersion: " + word[0] + "\nkind: " + word[1] + "\nmetadata: {name: " + word[2] + ", namespace: shop, labels: {app: web}}\n" + fields + "\n---\n"
}

func pod(container string) string {
	return object("v1 Pod web", "spec: {containers: [{name: web, image: web, "+container+"}]}")
}

func service(ports string) string {
	return object("v1 Service web", "spec: {selector: {app: web}, ports: ["+ports+"]}")
}

func route(spec string) string {
	return object("gateway.networking.k8s.io/v1 HTTPRoute web", "spec: "+spec)
}

func policy(port string) string {
	return object("networking.k8s.io/v1 NetworkPolicy web", "spec: {podSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: "+port+"}]}]}")
}

var (
	webPod    = pod("ports: [{name: http, containerPort: 8080}]")
	gateway   = object("gateway.networking.k8s.io/v1 Gateway edge", "spec: {listeners: [{name: http, port: 80, protocol: HTTP}]}")
	configMap = object("v1 ConfigMap web-settings", "data: {color: blue}")
	nats      = object("v1 ConfigMap nats", `data: {n.conf: "websocket {port: 8091, no_tls: true}"}`) + object("v1 Pod web", `spec:
  containers: [{name: nats, image: nats, args: [-c, /etc/n/n.conf], volumeMounts: [{name: n, mountPath: /etc/n}]}]
  volumes: [{name: n, configMap: {name: nats}}]`)
)

// In each fault, one unit holds the object that is reported and another the evidence.
var faultsAcrossUnits = []struct {
	rule, reported, evidence string
	missing                  bool // so a third unit could put it right
}{
	{"unresolved-target-port", service("{port: 8080, targetPort: web}"), webPod, true},
	{"target-protocol-mismatch", service("{port: 53}"), pod("ports: [{containerPort: 53, protocol: UDP}]"), true},
	{"dead-target-port", service("{port: 80}"), pod("ports: [{containerPort: 8080}], readinessProbe: {tcpSocket: {port: 8080}}"), true},
	{"selector-mismatch", object("v1 Service web", "spec: {selector: {app: wab}, ports: [{port: 8080}]}"), webPod, true},
	{"policy-blocks-port", policy("81"), webPod + service("{port: 8080}"), true},
	{"unresolved-policy-port", policy("web"), webPod, true},
	{"unresolved-monitor-port", object("monitoring.coreos.com/v1 ServiceMonitor web", "spec: {selector: {matchLabels: {app: web}}, endpoints: [{port: metrics}]}"), service("{name: http, port: 80}"), true},
	{"unresolved-monitor-port", object("monitoring.coreos.com/v1 PodMonitor web", "spec: {selector: {matchLabels: {app: web}}, podMetricsEndpoints: [{port: metrics}]}"), webPod, true},
	{"missing-backend-service", route("{rules: [{backendRefs: [{name: api, port: 80}]}]}"), service("{port: 80}"), true},
	{"websocket-port-unexposed", service("{name: client, port: 4222}"), nats, true},
	{"missing-gateway", route("{parentRefs: [{name: edgee}]}"), gateway, true},
	{"missing-gateway", route("{parentRefs: [{name: internal}]}"), gateway, true},
	{"missing-reference-grant", strings.Replace(route("{rules: [{backendRefs: [{name: web, namespace: shop, port: 80}]}]}"), "shop", "blog", 1), service("{port: 80}"), true},
	{"missing-configmap", pod("envFrom: [{configMapRef: {name: web-setings}}]"), configMap, true},
	{"missing-service-account", object("v1 Pod web", "spec: {serviceAccountName: web-runer, containers: [{name: web, image: web}]}"), object("v1 ServiceAccount web-runner", ""), true},

	{"unresolved-backend-port", route("{rules: [{backendRefs: [{name: web, port: 8080}]}]}"), service("{port: 80, targetPort: 8080}"), false},
	{"unresolved-webhook-port", object("apiregistration.k8s.io/v1 APIService v1.shop", "spec: {service: {name: web, namespace: shop}}"), service("{port: 80}"), false},
	{"probe-on-service-port", pod("ports: [{containerPort: 8080}], readinessProbe: {tcpSocket: {port: 80}}"), service("{port: 80, targetPort: 8080}"), false},
	{"unattached-route", route("{parentRefs: [{name: edge, sectionName: web}]}"), gateway, false},
	{"unattached-listener-set", object("gateway.networking.k8s.io/v1 ListenerSet more", "spec: {parentRef: {name: edge}}"), gateway, false},
	{"missing-configmap-key", pod("env: [{name: A, valueFrom: {configMapKeyRef: {name: web-settings, key: colour}}}]"), configMap, false},
	{"invalid-custom-resource", object("example.com/v1 Queue web", "size: large"), object("apiextensions.k8s.io/v1 CustomResourceDefinition queues.example.com", `spec:
  group: example.com
  names: {kind: Queue}
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]`), false},
}

func TestReferencesAreFollowedAcrossUnits(t *testing.T) {
	for _, fault := range faultsAcrossUnits {
		t.Run(fault.rule, func(t *testing.T) {
			whole := findingIn(t, fault.rule, rendered(t, fault.reported), rendered(t, fault.evidence))
			assert.NotEqual(t, rule.Info, whole.Severity, whole.Text())

			elsewhere := findingIn(t, fault.rule, rendered(t, fault.reported), rendered(t, fault.evidence), notInspected("mail"))
			assert.Equal(t, whole.Text(), elsewhere.Text())
			assert.Equal(t, whole.Severity, elsewhere.Severity)

			beside := findingIn(t, fault.rule, rendered(t, fault.reported), rendered(t, fault.evidence), notInspected("shop"))
			if fault.missing {
				assert.Contains(t, beside.Message, "HelmRelease shop/hidden was not inspected")
				assert.Equal(t, rule.Info, beside.Severity)
				assert.Equal(t, engine.Reported, beside.Outcome)
			} else {
				assert.Equal(t, whole.Text(), beside.Text())
				assert.Equal(t, whole.Severity, beside.Severity)
			}
		})
	}
}

func TestAUnitsOwnServiceIsRepairedBesideOneThatWasNotInspected(t *testing.T) {
	assert.True(t, findingIn(t, "websocket-port-unexposed", rendered(t, service("{name: client, port: 4222}")+nats), notInspected("shop")).Repaired())
}

func TestAPortKeepsANameThatAUnitWhichWasNotInspectedMayUse(t *testing.T) {
	twice := pod("ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]")
	assert.Equal(t, engine.Repaired, findingIn(t, "duplicate-port", rendered(t, twice), notInspected("mail")).Outcome)
	assert.Equal(t, engine.Suggested, findingIn(t, "duplicate-port", rendered(t, twice), notInspected("shop")).Outcome)
}

func TestAFieldThatFluxRequiresIsAnErrorInARepository(t *testing.T) {
	unpruned := object("kustomize.toolkit.fluxcd.io/v1 Kustomization web", "spec: {interval: 1h, sourceRef: {kind: GitRepository, name: web}}")
	assert.Equal(t, rule.Error, findingIn(t, "invalid-custom-resource", rendered(t, unpruned)).Severity)
}

func rendered(t *testing.T, text string) *source.Unit {
	t.Helper()
	file, err := manifest.Open("unit.yaml", []byte(text))
	require.NoError(t, err)
	return &source.Unit{Files: []*manifest.File{file}, Delivery: source.Delivery{Repository: true}}
}

func notInspected(namespace string) *source.Unit {
	return &source.Unit{
		ID:    source.ID{Ref: manifest.Ref{Kind: "HelmRelease", Namespace: namespace, Name: "hidden"}},
		Fault: &source.Fault{Status: source.NotInspected}, Namespaces: []string{namespace},
	}
}

// findingIn runs one rule on a cluster, and returns its one finding, which must be the first unit's.
func findingIn(t *testing.T, id string, units ...*source.Unit) engine.Finding {
	t.Helper()
	rules := slices.DeleteFunc(transformers.Rules(transformers.Config{}), func(r rule.Rule) bool { return r.ID != id })
	results, err := engine.Engine{Rules: rules}.Run(t.Context(), units...)
	require.NoError(t, err)
	require.Len(t, results[0].Findings, 1)
	return results[0].Findings[0]
}
