package repo_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// Objects that work as they are, though each looks like something that a rule repairs.
var (
	withVariables = []string{
		object("v1", "ConfigMap", "defaults", "data:", "  stage: ${STAGE}", "  tier: ${TIER:=gold}", "  url: https://${HOST:-example.com}/"),
		object("v1", "ConfigMap", "escaped", "data:", "  run.sh: |", "    cd $${HOME} && echo $$ $${flags[@]} ${STAGE}"),
		fromChart(object("v1", "ConfigMap", "chart-escaped", "data:", "  run.sh: cd $$HOME")),
		fromChart(object("v1", "ConfigMap", "chart-variable", "data:", "  stage: ${STAGE}", "  tier: ${TIER:=gold}")),
		object("apps/v1", "Deployment", "scaled", spec("replicas: ${REPLICAS:=2}", "selector: {matchLabels: {app: scaled}}",
			"template:", "  metadata: {labels: {app: scaled}}", "  spec:", "    containers:", "      - name: app", "        image: app:${TAG:=1.4}")),
	}
	withoutVariables = []string{
		fromChart(object("v1", "ConfigMap", "script", "data:", `  run.sh: exec queue "${flags[@]}" $$`)),
		`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: paths.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Path, plural: paths}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: string, pattern: '^[^\\]*\/$'}}}}}]
`,
	}
	anywhere = []string{
		hook("pre-delete", object("v1", "PersistentVolumeClaim", "backup", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")),
		hook("post-install", object("batch/v1", "Job", "migrate", spec("ttlSecondsAfterFinished: 60", "template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}"))),
		hook("test", object("v1", "Pod", "test", "spec: {restartPolicy: Never, containers: [{name: test, image: test}]}")),
	}
	// The Service's port is that of the second pod, which may be in another unit.
	apart = [2]string{
		object("v1", "Service", "web", "spec: {selector: {app: web}, ports: [{name: http, port: 8080, targetPort: web}]}") + pod("app", "http-web", 8080),
		pod("proxy", "web", 4180),
	}
)

func fromChart(text string) string {
	return strings.Replace(text, "metadata:\n", "metadata:\n  labels: {app.kubernetes.io/managed-by: Helm, helm.sh/chart: web-1.0.0}\n", 1)
}

func hook(event, text string) string {
	return strings.Replace(fromChart(text), "metadata:\n", "metadata:\n  annotations: {helm.sh/hook: "+event+"}\n", 1)
}

func pod(name, port string, number int) string {
	text := object("v1", "Pod", name, fmt.Sprintf("spec: {containers: [{name: app, image: app, ports: [{name: %s, containerPort: %d}]}]}", port, number))
	return strings.Replace(text, "metadata:\n", "metadata:\n  labels: {app: web}\n", 1)
}

func TestFixChangesNothingThatFluxAppliesFromAWorkingRepository(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(21, seed))
		some := func(objects []string) (text string) {
			for _, o := range objects {
				if random.IntN(3) > 0 {
					text += o
				}
			}
			return text
		}
		files := rig.Files{
			"base/kustomization.yaml": "resources: [all.yaml]\n",
			"base/all.yaml":           some(withVariables) + some(anywhere) + apart[0],
			"plain/all.yaml":          some(withoutVariables) + apart[1],
		}
		if random.IntN(2) == 0 {
			files["plain/kustomization.yaml"] = "resources: [all.yaml]\n"
		}
		var kustomizations []string
		for _, cluster := range []string{"a", "b", "c"}[:1+random.IntN(3)] {
			path := "base"
			if random.IntN(2) == 0 {
				path = "overlays/" + cluster
				files[path+"/kustomization.yaml"] = "resources: [../../base]\ncommonAnnotations: {cluster: " + cluster + "}\n"
			}
			variables := []string{"STAGE: live", "STAGE: test, TIER: silver, REPLICAS: '3'"}[random.IntN(2)]
			files["clusters/"+cluster+"/apps.yaml"] = flux(path, "postBuild: {substitute: {"+variables+"}}")
			files["clusters/"+cluster+"/plain.yaml"] = flux("plain")
			kustomizations = append(kustomizations, "clusters/"+cluster+"/apps.yaml", "clusters/"+cluster+"/plain.yaml")
		}
		r := plant(t, files)
		applied := func() (all []string) {
			for _, file := range kustomizations {
				built := r.fluxBuild(file)
				require.Zero(t, built.Code, built.Stderr)
				all = append(all, built.Stdout)
			}
			return all
		}
		before := applied()
		check := r.chartmend("check")
		assert.Zero(t, check.Code, "seed %d: %s", seed, check.Stdout)
		if r.fix(); !assert.Equal(t, files, r.files(), "seed %d", seed) {
			assert.Equal(t, before, applied(), "seed %d", seed)
		}
	}
}
