package hosts_test

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/e2e/rig"
)

// exampleImage is what `make image` builds by default, and so what the examples name.
const exampleImage = "localhost/chartmend:dev"

// offline makes podman build from what is on this machine, and leave no layers behind.
var offline = []string{"--pull=never", "--network=none", "--layers=false", "--force-rm", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"}

// buildImage runs `make image` on the real Dockerfile. The builder is this machine's Go, with its caches.
func buildImage(t *testing.T, arch string) string {
	t.Helper()
	rig.Command(t, "go", "mod", "download").In(rig.Root(t)).Output()
	goEnv := func(name string) string { return strings.TrimSpace(rig.Command(t, "go", "env", name).Output()) }
	flags := append([]string{"--platform=linux/" + arch}, offline...)
	settings := []byte("GOPROXY=off\nGOTOOLCHAIN=local\n")
	for name, mode := range map[string]string{"GOROOT": "ro", "GOMODCACHE": "ro", "GOCACHE": "rw"} {
		settings = fmt.Appendf(settings, "%s=/%[1]s\n", name)
		flags = append(flags, fmt.Sprintf("--volume=%s:/%s:%s", goEnv(name), name, mode))
	}
	builder := rig.Image{
		Programs: map[string]string{"/usr/local/bin/go": filepath.Join(goEnv("GOROOT"), "bin", "go")},
		Files:    rig.Files{"root/.config/go/env": string(settings)},
	}.Build(t)

	image := rig.ImageName(t)
	rig.Command(t, "make", "image", "ENGINE=podman", "VERSION=v1.2.3", "IMAGE="+image,
		"IMAGE_FLAGS=--build-arg=BUILDER="+builder+" "+strings.Join(flags, " ")).In(rig.Root(t)).WithPodman().Output()

	described := strings.Fields(rig.Podman(t, "image", "inspect", "--format={{.Architecture}} {{.Size}}", image).Output())
	assert.Equal(t, arch, described[0])
	size, err := strconv.Atoi(described[1])
	require.NoError(t, err)
	assert.Less(t, size, 56_000_000) // the watcher and its copy in memory must fit in 64Mi
	t.Logf("the %s image holds %d bytes", arch, size)
	return image
}

func confined(t *testing.T, args ...string) *rig.Cmd {
	t.Helper()
	return rig.Podman(t, append([]string{
		"run", "--rm", "--interactive", "--pull=never", "--network=none", "--read-only", "--read-only-tmpfs=false",
		"--cap-drop=all", "--security-opt=no-new-privileges",
	}, args...)...)
}

func TestImage(t *testing.T) {
	t.Parallel()
	image := buildImage(t, runtime.GOARCH)

	t.Run("runs as nobody with no network and a read-only root", func(t *testing.T) {
		crd := rig.Read(t, rig.Root(t, "examples", "charts", "edge", "crds", "shares.yaml"))
		assert.Equal(t, `^[^\x5c]+$`, pattern(t, confined(t, "--user=nobody", image).Stdin(crd).Output()))
	})

	t.Run("reports its version", func(t *testing.T) {
		assert.Contains(t, confined(t, image, "version").Output(), "chartmend v1.2.3 ")
	})

	t.Run("is a kustomize container function", func(t *testing.T) {
		need(t, "kustomize", "helm")
		dir := example(t, "kustomize-container")
		edit(t, dir, "chartmend.yaml", exampleImage, image)
		assertChartRepaired(t, readme(t, dir, 0).OnPath("docker", rig.Tool(t, "podman")).WithPodman().Output(), "edge")
	})

	t.Run("is a kpt container function", func(t *testing.T) {
		needKpt(t)
		dir := example(t, "kpt")
		edit(t, dir, "Kptfile", "exec: chartmend", "image: "+image)
		assertRendersInPlace(t, dir, func() {
			// Newer versions of kpt read KRM_FN_RUNTIME.
			shell(t, dir, "kpt fn render --image-pull-policy=Never").Env("KPT_FN_RUNTIME=podman", "KRM_FN_RUNTIME=podman").
				OnPath("docker", rig.Tool(t, "podman")).WithPodman().Output()
		})
	})

	t.Run("makes an Argo CD sidecar whose command renders an application", func(t *testing.T) {
		base := rig.Image{Programs: map[string]string{"/usr/local/bin/helm": "helm3"}}.Build(t)
		sidecar := rig.ImageName(t)
		rig.Podman(t, append([]string{"build", "--build-arg=BASE=" + base, "--build-arg=CHARTMEND=" + image, "--tag=" + sidecar},
			append(offline, rig.Root(t, "plugins", "argocd"))...)...).Output()
		examples := filepath.Dir(example(t, "argocd"))
		require.NoError(t, os.Chmod(examples, 0o755))

		args := []string{"--tmpfs=/tmp", "--volume=" + examples + ":/repo:ro", "--workdir=/repo/argocd", sidecar}
		assert.Equal(t, "999\n", confined(t, sidecar, "sh", "-c", "test -r /home/argocd/cmp-server/config/plugin.yaml && id -u").Output())
		assertChartRepaired(t, confined(t, append(args, generateCommand(t)...)...).Output(), "edge")

		args[2] = "--workdir=/repo/charts/edge"
		assert.Equal(t, `^[^\x5c]+$`, pattern(t, confined(t, append(args, generateCommand(t)...)...).Output()), "a chart folder")
	})
}

func TestImageBuildsForArm64(t *testing.T) {
	if !*cross {
		t.Skip("needs -cross")
	}
	container, binary := rig.Unique("chartmend-e2e"), filepath.Join(t.TempDir(), "chartmend")
	rig.Podman(t, "create", "--pull=never", "--network=none", "--name="+container, buildImage(t, "arm64")).Output()
	defer rig.Podman(t, "rm", container).Run()
	rig.Podman(t, "cp", container+":/chartmend", binary).Output()

	file, err := elf.Open(binary)
	require.NoError(t, err)
	defer file.Close()
	assert.Equal(t, elf.EM_AARCH64, file.Machine)
}
