package gateway_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

var routeCount = flag.Int("routes", 60, "how many seeded routes to put to Traefik, which updates five a second")

func TestExactlyTheRoutesThatTraefikRejectsAreReported(t *testing.T) {
	t.Parallel()
	documents := []string{rig.Read(t, "testdata", "cluster.yaml")}
	for _, namespace := range []string{"infra", "shop", "blog"} {
		for _, name := range []string{"web", "api"} {
			service := "apiVersion: v1\nkind: Service\nmetadata: {name: %s, namespace: %s}\nspec: {ports: [{name: http, port: 80, targetPort: 8080}]}\n"
			documents = append(documents, fmt.Sprintf(service, name, namespace), endpoints(namespace, name, "{name: http, port: 8080}"))
		}
	}
	routes, r := map[string]string{}, rand.New(rand.NewPCG(23, 1))
	for i := range *routeCount {
		name := fmt.Sprint("seeded-", i)
		routes[name] = seededRoute(r, name)
		documents = append(documents, routes[name])
	}
	manifest := strings.Join(documents, "---\n")
	apply(t, manifest)
	startTraefik(t, "status", 8001, 8002, 8003, 8004, 8005)

	var verdicts map[string][]string
	require.Eventually(t, func() bool {
		verdicts = traefiksVerdicts(t)
		return len(verdicts) == len(routes)
	}, patience, 500*time.Millisecond, "Traefik did not give each route a status")

	reported, reasons := reportedObjects(t, manifest), map[string]int{}
	for name, rejections := range verdicts {
		assert.Equal(t, len(rejections) > 0, len(reported[name]) > 0, "Traefik: %v\nchartmend: %v\n%s", rejections, reported[name], routes[name])
		if len(rejections) == 0 {
			reasons["Accepted"]++
		}
		for _, reason := range rejections {
			reasons[reason]++
		}
	}
	t.Log(reasons)
	for _, reason := range []string{"Accepted", "NoMatchingParent", "NotAllowedByListeners", "NoMatchingListenerHostname", "RefNotPermitted", "BackendNotFound"} {
		assert.Positive(t, reasons[reason], "the seed gives no route that is %s", reason)
	}
}

func seededRoute(r *rand.Rand, name string) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	rarely := func(usual string, others ...string) string {
		if r.IntN(8) > 0 {
			return usual
		}
		return pick(others...)
	}
	return fmt.Sprintf(`apiVersion: gateway.networking.k8s.io/v1
kind: %s
metadata: {name: %s, namespace: %s, labels: {seeded: "yes"}}
spec:
  parentRefs: [{name: edge, namespace: infra%s}]
  hostnames: [%s]
  rules: [{backendRefs: [{name: %s, port: %s%s%s}]}]
`,
		pick("HTTPRoute", "GRPCRoute"), name, pick("infra", "shop", "blog"),
		rarely(pick("", "", ", sectionName: own", ", sectionName: labelled", ", sectionName: wildcard", ", sectionName: exact", ", sectionName: grpc", ", port: 8003"),
			", sectionName: https", ", port: 443", ", sectionName: wildcard, port: 8004"),
		pick("", "", "a.example.com", "a.b.example.com", "example.com", `"*.example.org"`, "www.example.org, a.example.com", "example.net"),
		rarely(pick("web", "api"), "gone"), rarely("80", "8080", "81"), pick("", "", "", ", namespace: shop", ", namespace: blog"),
		rarely("", ", kind: Service", ", kind: Backend"))
}

// traefiksVerdicts returns the reasons of the false conditions of each seeded route that has a status.
func traefiksVerdicts(t *testing.T) map[string][]string {
	verdicts := map[string][]string{}
	for _, resource := range []string{"httproutes", "grpcroutes"} {
		response, err := server(t).Do(http.MethodGet, "/apis/gateway.networking.k8s.io/v1/"+resource+"?labelSelector=seeded", "", "")
		assert.NoError(t, err)
		var list struct {
			Items []struct {
				Metadata struct{ Name string }
				Status   struct {
					Parents []struct {
						Conditions []struct{ Status, Reason string }
					}
				}
			}
		}
		assert.NoError(t, json.Unmarshal(response.Body, &list))
		for _, route := range list.Items {
			for _, parent := range route.Status.Parents {
				var reasons []string
				for _, c := range parent.Conditions {
					if c.Status == "False" {
						reasons = append(reasons, c.Reason)
					}
				}
				verdicts[route.Metadata.Name] = reasons
			}
		}
	}
	return verdicts
}

// reportedObjects returns the messages of the errors and warnings, by the name of their object.
func reportedObjects(t *testing.T, manifest string) map[string][]string {
	t.Helper()
	var report struct {
		Findings []struct {
			Severity, Message string
			Resource          struct{ Name string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(rig.Chartmend(t, "check", "-o", "json").Stdin(manifest).Run().Stdout), &report))
	reported := map[string][]string{}
	for _, f := range report.Findings {
		if f.Severity != "info" {
			reported[f.Resource.Name] = append(reported[f.Resource.Name], f.Message)
		}
	}
	return reported
}
