package rig

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// No pod ever starts here, so Helm must not wait for one. A policy says so, and the releases stay as they are written.
const neverWait = `apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: never-wait}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [helm.toolkit.fluxcd.io], apiVersions: [v2], resources: [helmreleases], operations: [CREATE, UPDATE]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{spec: Object.spec{install: Object.spec.install{disableWait: true}, upgrade: Object.spec.upgrade{disableWait: true}}}"
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: never-wait}
spec: {policyName: never-wait}
`

const someRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: some}
spec: {interval: 1h, chartRef: {kind: HelmChart, name: some}}
`

var controllers struct {
	once    sync.Once
	running []*Process
}

// FluxCluster returns [APIServer] with Flux's source-, kustomize- and helm-controller, in the versions of
// e2e/controllers. They fetch whatever a source names, so every source's URL must be on loopback.
//
// What waits for a dependency looks again only when it is asked to reconcile.
func FluxCluster(t testing.TB) *Cluster {
	t.Helper()
	source, kustomize, helm := Tool(t, "source-controller"), Tool(t, "kustomize-controller"), Tool(t, "helm-controller")
	c := APIServer(t)
	controllers.once.Do(func() {
		crds, err := filepath.Glob(filepath.Join(toolDir(), "..", "controllers", "crds", "*.yaml"))
		require.NoError(t, err)
		require.NotEmpty(t, crds, ".ci/install keeps the CRDs beside the controllers")
		manifests := []string{neverWait}
		for _, path := range crds {
			manifests = append(manifests, Read(t, path))
		}
		_, err = c.Apply(t, strings.Join(manifests, "\n---\n"))
		require.NoError(t, err)

		storage, err := freeAddrs(1)
		require.NoError(t, err)
		running := []*Process{
			c.startController(t, source, "--storage-path=.", "--storage-addr="+storage[0], "--storage-adv-addr="+storage[0]),
			c.startController(t, kustomize, "--no-remote-bases"),
			c.startController(t, helm),
		}
		require.Eventually(t, func() bool {
			reply, err := c.DryRun(t, someRelease)
			return err == nil && Field(reply.Objects[0], "spec", "install", "disableWait") == "true"
		}, patience, 200*time.Millisecond, "the admission policy has no effect")
		controllers.running = running
	})
	require.NotEmpty(t, controllers.running, "the controllers did not start")
	for _, p := range controllers.running {
		if p.Exited() {
			t.Fatalf("%s has stopped:\n%s", p.cmd.Path, p.Log())
		}
	}
	return c
}

func (c *Cluster) startController(t testing.TB, path string, args ...string) *Process {
	t.Helper()
	home, err := sharedDir(filepath.Base(path))
	require.NoError(t, err)
	cmd := exec.Command(path, append(args, "--metrics-addr=0", "--health-addr=127.0.0.1:0", "--concurrent=8", "--requeue-dependency=1h")...)
	cmd.Dir = home
	cmd.Env = []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + home, "TMPDIR=" + home, "RUNTIME_NAMESPACE=flux-system", "GOGC=400", "GOMEMLIMIT=1GiB"}
	process, err := start(cmd, home)
	require.NoError(t, err)
	atExit(process.Stop)
	return process
}
