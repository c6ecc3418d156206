// Package repo_test runs chartmend on whole Flux repositories, with the real Helm. What
// it writes is then built by the Flux CLI, Helm and kustomize, as the controllers would.
package repo_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A repository is a folder, and a user with no Helm settings and an empty cache.
type repository struct {
	t         testing.TB
	dir, home string
	helm      string // the program
}

func plant(t testing.TB, files ...rig.Files) *repository {
	t.Helper()
	r := &repository{t: t, dir: t.TempDir(), home: t.TempDir(), helm: rig.Tool(t, "helm")}
	for _, some := range files {
		some.Write(t, r.dir)
	}
	return r
}

func (r *repository) command(program string, args ...string) *rig.Cmd {
	r.t.Helper()
	return rig.Command(r.t, program, args...).In(r.dir).OnPath("helm", r.helm).OnPath("chartmend", rig.Binary(r.t)).Env(
		"CHARTMEND_CACHE="+filepath.Join(r.home, "chartmend"), "KUBECONFIG="+filepath.Join(r.home, "none"), "DOCKER_CONFIG="+r.home,
		"HELM_DATA_HOME="+r.home, "HELM_CACHE_HOME="+r.home, "HELM_CONFIG_HOME="+r.home, "NO_PROXY=127.0.0.1")
}

func (r *repository) chartmend(args ...string) rig.Result {
	r.t.Helper()
	return r.command(rig.Binary(r.t), append(args, "--repo", ".")...).Run()
}

type report struct {
	Findings []struct {
		Rule, Severity, Message, File string
		Fixable                       bool
	}
	Skipped []struct{ Name, Reason string }
}

func (r *repository) check(args ...string) report {
	r.t.Helper()
	result := r.chartmend(append([]string{"check", "-o", "json"}, args...)...)
	var got report
	require.NoError(r.t, json.Unmarshal([]byte(result.Stdout), &got), result.Stderr)
	return got
}

// reason returns why a release was not inspected, or "".
func (r report) reason(release string) string {
	for _, skip := range r.Skipped {
		if strings.Contains(skip.Name, "/"+release+" in ") {
			return skip.Reason
		}
	}
	return ""
}

// fix repairs the repository, and requires that a second run finds nothing to write.
func (r *repository) fix(args ...string) {
	r.t.Helper()
	result := r.chartmend(append([]string{"fix", "-w"}, args...)...)
	require.Zero(r.t, result.Code, result.Stderr)
	again := r.chartmend(append([]string{"diff"}, args...)...)
	require.Empty(r.t, again.Stdout)
	require.Zero(r.t, again.Code, again.Stderr)
}

func (r *repository) files() rig.Files {
	r.t.Helper()
	files := rig.Files{}
	require.NoError(r.t, fs.WalkDir(os.DirFS(r.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = rig.Read(r.t, r.dir, path)
		}
		return err
	}))
	return files
}

func (r *repository) edit(file, old, with string) {
	r.t.Helper()
	text := rig.Read(r.t, r.dir, file)
	require.Contains(r.t, text, old)
	rig.Files{file: strings.ReplaceAll(text, old, with)}.Write(r.t, r.dir)
}

// fluxBuild builds the Flux Kustomization that is alone in a file.
func (r *repository) fluxBuild(file string) rig.Result {
	r.t.Helper()
	k := rig.Parse(r.t, rig.Read(r.t, r.dir, file))[0]
	return r.command("flux", "build", "kustomization", k.GetName(), "--path", rig.Field(k, "spec", "path"),
		"--kustomization-file", file, "--dry-run", "--strict-substitute").Run()
}

// install gives what helm-controller would apply for a release of a Flux
// Kustomization: Helm's render, with each post-renderer run by kustomize.
func (r *repository) install(file, name string) string {
	r.t.Helper()
	result := r.fluxBuild(file)
	require.Zero(r.t, result.Code, result.Stderr)
	objects := rig.Parse(r.t, result.Stdout)
	release := objects.Find(r.t, "HelmRelease", name)
	spec := func(key string) *yaml.RNode {
		node, err := release.Pipe(yaml.Lookup("spec", key))
		require.NoError(r.t, err)
		return node
	}
	items := func(key string) []*yaml.RNode {
		nodes, _ := spec(key).Elements() // none if the key is missing
		return nodes
	}

	args := []string{"template", name, rig.Field(release, "spec", "chart", "spec", "chart"), "--namespace", release.GetNamespace()}
	addValues := func(text string) {
		args = append(args, "--values", filepath.Join(rig.Files{"values.yaml": text}.TempDir(r.t), "values.yaml"))
	}
	for _, from := range items("valuesFrom") {
		addValues(objects.Find(r.t, "ConfigMap", rig.Field(from, "name")).GetDataMap()["values.yaml"])
	}
	if values := spec("values"); values != nil {
		addValues(values.MustString())
	}
	text := r.command("helm", args...).Output()
	for _, renderer := range items("postRenderers") {
		kustomization := renderer.Field("kustomize").Value.MustString() + "resources: [helm.yaml]\n"
		text = r.command("kustomize", "build", rig.Files{"kustomization.yaml": kustomization, "helm.yaml": text}.TempDir(r.t)).Output()
	}
	return text
}

func object(apiVersion, kind, name string, lines ...string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  namespace: flux-system\n%s\n", apiVersion, kind, name, strings.Join(lines, "\n"))
}

func spec(fields ...string) string { return strings.Join(append([]string{"spec:"}, fields...), "\n  ") }

const thisRepository = "sourceRef: {kind: GitRepository, name: flux-system}"

func flux(path string, fields ...string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", filepath.Base(path),
		spec(append([]string{"path: ./" + path, "interval: 10m", "prune: true", thisRepository}, fields...)...))
}

// release returns a HelmRelease of the chart in charts/web.
func release(name string, fields ...string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name,
		spec(append([]string{"interval: 10m", "chart: {spec: {chart: charts/web, " + thisRepository + "}}"}, fields...)...))
}

// web is a chart whose Service misses the pod's port with its default values.
var web = rig.Files{
	"charts/web/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"charts/web/values.yaml": "port: http-web\ntarget: web\nimage: nginx:1.28\ngreeting: hello\nenv: []\n",
	"charts/web/templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: nginx
          image: {{ .Values.image }}
          env: {{ toJson .Values.env }}
          ports: [{name: {{ .Values.port }}, containerPort: 8080}]
          volumeMounts: [{name: site, mountPath: /etc/nginx/conf.d}]
      volumes: [{name: site, configMap: {name: {{ .Release.Name }}}}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  site.conf: server { listen 8080; return 200 {{ .Values.greeting }}; }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {app: {{ .Release.Name }}}
  ports: [{name: http, port: 8080, targetPort: {{ .Values.target }}}]
`,
}

func targetPort(t testing.TB, manifest, name string) string {
	t.Helper()
	return rig.Field(rig.Parse(t, manifest).Find(t, "Service", name), "spec", "ports", "0", "targetPort")
}
