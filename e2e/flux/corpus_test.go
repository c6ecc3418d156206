package flux_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

const substituted = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %[1]s, namespace: CASE}
spec:
  interval: 1h
  prune: true
  path: ./renders/%[1]s
  targetNamespace: CASE
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild: {substitute: {CLUSTER: prod}}
`

const released = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %[1]s, namespace: CASE}
spec:
  interval: 1h
  chart: {spec: {chart: charts/%[1]s, sourceRef: {kind: GitRepository, name: flux-system}}}
`

// None of these has a webhook or an APIService, which the server would try to call.
func TestRealRendersReconcile(t *testing.T) {
	t.Parallel()
	corpus, namespace := rig.Corpus(t), rig.Unique("corpus")
	render := func(file string) string {
		return strings.NewReplacer("namespace: demo", "namespace: "+namespace, `namespace: "demo"`, "namespace: "+namespace).
			Replace(rig.Read(t, corpus, "charts", file+".yaml"))
	}
	files := rig.Files{}
	for name, file := range map[string]string{
		"mariadb": "bitnami_charts--mariadb", "redis": "bitnami_charts--redis-cluster", "zookeeper": "bitnami_charts--zookeeper",
		"logstash": "elastic_helm-charts--logstash--pipeline", "coredns": "coredns_helm--coredns", "haproxy": "haproxytech_helm-charts--haproxy",
	} {
		files["clusters/prod/"+name+".yaml"] = fmt.Sprintf(substituted, name)
		files["renders/"+name+"/kustomization.yaml"], files["renders/"+name+"/render.yaml"] = "resources: [render.yaml]\n", render(file)
	}
	for name, file := range map[string]string{
		"nginx": "bitnami_charts--nginx--serverblock", "unbound": "helm_charts--unbound",
		"alertmanager": "prometheus-community_helm-charts--alertmanager", "blackbox": "prometheus-community_helm-charts--prometheus-blackbox-exporter",
	} {
		files["clusters/prod/"+name+".yaml"] = fmt.Sprintf(released, name)
		files["charts/"+name+"/Chart.yaml"] = "{apiVersion: v2, version: 1.0.0, name: " + name + "}"
		files["charts/"+name+"/templates/all.yaml"], files["charts/"+name+"/render.txt"] = `{{ .Files.Get "render.txt" }}`, render(file)
	}
	files["chartmend.yaml"] = rig.Read(t, rig.Config(t, `{kubeVersion: "1.34", reload: {auto: true}}`))
	r := newRepository(t, files.TempDir(t), namespace)
	r.complete()

	summary, allReady := r.reconcile()
	assert.False(t, allReady, summary)

	fixed := r.chartmend("fix", "-w", "--accept", "unshielded-text")
	require.Zero(t, fixed.Code, fixed.Stderr)
	assert.Contains(t, fixed.Stderr, "fixed    stale-config")
	summary, allReady = r.reconcile()
	assert.True(t, allReady, summary)
	assert.Equal(t, 11, strings.Count(summary, "(rendered) Ready"), summary)
}
