package flux_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/chartmend/chartmend/e2e/rig"
)

// The examples name their namespaces, so they take turns.
func TestTheExamplesReconcileAsTheyAreShipped(t *testing.T) {
	t.Parallel()
	for _, cluster := range []string{"staging", "production"} {
		t.Run("flux-repo "+cluster, func(t *testing.T) {
			r := newRepository(t, rig.Copy(t, rig.Root(t, "examples", "flux-repo")), "flux-system")
			r.name, r.sync, r.namespaces = "clusters/"+cluster, "flux-system.yaml", append(r.namespaces, "shop")
			r.replace("https://git.example.com", r.url)
			t.Cleanup(r.uninstall)
			if cluster == "staging" {
				summary, _ := r.reconcile()
				assert.Regexp(t, "Kustomization queue .* fails", summary)
			}

			followReadme(t, r.dir)

			summary, allReady := r.reconcile()
			require.True(t, allReady, summary)
			assert.Equal(t, "http-web", rig.Field(r.cluster.Get(t, "v1", "Service", "shop", "shop"), "spec", "ports", "0", "targetPort"))
		})
	}
	for example, unit := range map[string]string{"flux-render": "sync.yaml", "flux-patches": "sync.yaml", "helmrelease": "release.yaml"} {
		t.Run(example, func(t *testing.T) {
			rig.Tool(t, "helm")
			rig.Tool(t, "yq")
			r := newRepository(t, t.TempDir(), "flux-system")
			r.namespaces = append(r.namespaces, "edge")
			r.complete()
			t.Cleanup(r.uninstall)
			for _, dir := range []string{"charts", example} {
				require.NoError(t, os.CopyFS(filepath.Join(r.dir, "examples", dir), os.DirFS(rig.Root(t, "examples", dir))))
			}

			dir := filepath.Join(r.dir, "examples", example)
			followReadme(t, dir)
			for _, name := range []string{"namespace.yaml", unit} {
				require.NoError(t, os.Rename(filepath.Join(dir, name), filepath.Join(r.dir, r.name, "edge-"+name)))
			}

			summary, allReady := r.reconcile()
			require.True(t, allReady, summary)
			site := r.cluster.Get(t, "apps/v1", "Deployment", "edge", "edge-site")
			assert.Contains(t, rig.Field(site, "spec", "template", "spec", "containers", "1", "name"), "reload")
		})
	}
}

// followReadme runs its first block of commands.
func followReadme(t *testing.T, dir string) {
	t.Helper()
	commands := regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(rig.Read(t, dir, "README.md"))
	rig.Command(t, "bash", "-euo", "pipefail", "-c", commands[1]).In(dir).OnPath("chartmend", rig.Binary(t)).Output()
}

// uninstall has Flux delete all that it applied, and lets the emptied namespaces go, as the missing controller would.
func (r *repository) uninstall() {
	_, _ = r.cluster.Do(http.MethodDelete, "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations/flux-system", "", "")
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		left, some := r.list(func(fluxObject) bool { return true })
		if !some {
			break
		}
		require.True(r.t, time.Now().Before(deadline), "Flux does not delete %v", left)
	}
	response, err := r.cluster.Do(http.MethodGet, "/api/v1/namespaces?fieldSelector=status.phase=Terminating", "", "")
	require.NoError(r.t, err)
	var namespaces metav1.PartialObjectMetadataList
	require.NoError(r.t, json.Unmarshal(response.Body, &namespaces))
	for _, namespace := range namespaces.Items {
		r.object(http.MethodPut, "/api/v1/namespaces/"+namespace.Name+"/finalize", "application/json",
			metav1.PartialObjectMetadata{ObjectMeta: namespace.ObjectMeta})
	}
}
