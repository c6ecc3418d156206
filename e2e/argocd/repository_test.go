package argocd_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// rendered returns the objects of each unit, by its name.
func rendered(t *testing.T, dir string) map[string][]map[string]any {
	t.Helper()
	var snapshot struct {
		Units []struct {
			Name    string
			Objects []map[string]any
		}
	}
	require.NoError(t, json.Unmarshal([]byte(rig.Chartmend(t, "render", "--repo", ".", "--offline", "-o", "json").In(dir).Output()), &snapshot))
	units := map[string][]map[string]any{}
	for _, u := range snapshot.Units {
		units[u.Name] = u.Objects
	}
	return units
}

func inNamespace(t *testing.T, stream, namespace string) (objects []map[string]any) {
	t.Helper()
	for _, o := range rig.Parse(t, stream) {
		require.NoError(t, o.SetNamespace(namespace))
		objects = append(objects, asJSON(t, o))
	}
	return objects
}

func TestTheExampleIsRepairedAndRendersAsItsToolsDo(t *testing.T) {
	t.Parallel()
	dir := rig.Copy(t, rig.Root(t, "examples", "argocd-repo"))
	require.Equal(t, 1, rig.Chartmend(t, "check", "--repo", ".").In(dir).Run().Code)

	rig.Chartmend(t, "fix", "-w", "--repo", ".").In(dir).Output()

	assert.Contains(t, rig.Chartmend(t, "check", "--repo", ".").In(dir).Output(), "nothing to repair")
	units, built := rendered(t, dir), rig.Command(t, "kustomize", "build", "apps/storefront").In(dir).Output()
	assert.Contains(t, built, "weight: 1")
	assert.ElementsMatch(t, inNamespace(t, built, "storefront"), units["storefront-production"])
	assert.ElementsMatch(t, inNamespace(t, rig.Read(t, dir, "apps", "search", "search.yaml"), "search"), units["search-staging"])
	chart := rig.Command(t, "helm", "template", "mailer", "charts/mailer", "--values", "envs/production.yaml", "--set", "sender=mailer@example.com").In(dir).Output()
	assert.ElementsMatch(t, inNamespace(t, chart, "mail"), units["mailer"])
}

func TestAnApplicationsSettingsDoWhatKustomizeEditDoes(t *testing.T) {
	t.Parallel()
	dir := rig.Files{
		"app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {name: in-cluster, namespace: other}
  source:
    repoURL: https://git.example.com/fleet.git
    path: web
    kustomize:
      namePrefix: eu-
      namespace: shop
      images: ["app:2", "proxy=registry.example.com:5000/proxy:*", "tools=busybox@sha256:abcd"]
      replicas: [{name: web, count: "3"}]
      commonLabels: {app: $ARGOCD_APP_NAME}
      commonAnnotations: {team: $shop}
`,
		"web/kustomization.yaml": "resources: [web.yaml]\nnamePrefix: us-\nimages: [{name: app, newName: mirror/app}, {name: proxy, newTag: '7'}]\n",
		"web/web.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n" +
			"spec: {template: {spec: {containers: [{name: a, image: app}, {name: b, image: proxy}, {name: c, image: 'tools:1'}]}}}\n",
	}.TempDir(t)
	got := rendered(t, dir)["web"]

	for _, edit := range [][]string{
		{"set", "nameprefix", "--", "eu-"}, {"set", "image", "app:2", "proxy=registry.example.com:5000/proxy:*", "tools=busybox@sha256:abcd"},
		{"set", "replicas", "web=3"}, {"add", "label", "app:web"}, {"add", "annotation", "team:$shop"}, {"set", "namespace", "shop"},
	} {
		rig.Command(t, "kustomize", append([]string{"edit"}, edit...)...).In(dir + "/web").Output()
	}

	assert.Equal(t, inNamespace(t, rig.Command(t, "kustomize", "build", "web").In(dir).Output(), "shop"), got)
}
