//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"sigs.k8s.io/yaml"
)

// chartsEnv names a folder of real charts, each in a folder of its own with its dependencies in charts/.
const chartsEnv = "CHARTMEND_CHARTS"

const (
	fluxSource = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}"
	fluxUnit   = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app#, namespace: flux-system}
spec:
  interval: 1h
  prune: true
  path: ./apps/app#
  targetNamespace: app#
  postBuild: {substitute: {CLUSTER: production}}
  ` + fluxSource + "\n"
	fluxRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app#}
spec:
  interval: 1h
  chart: {spec: {chart: charts/CHART, ` + fluxSource + `}}
  values:
    podAnnotations:
      cluster: ${CLUSTER}
`
)

// smallChart needs a repair, which is the worst case.
var smallChart = strings.NewReplacer("#", "-{{ .Release.Name }}", "    metadata:\n", "    metadata:\n      annotations: {{ toJson .Values.podAnnotations }}\n").
	Replace(workload("web", containerPort("http-web", "8080")) + service("web", "  - {name: http, port: 8080, targetPort: web}\n"))

// plant writes a committed repository of n Kustomizations. Each holds a release of one of the charts, in turn.
func (b *bench) plant(name string, n int, charts []string) (string, error) {
	tree := map[string]string{
		"cluster/apps.yaml": numbered(n, fluxUnit), "charts/small/templates/all.yaml": smallChart,
		"charts/small/Chart.yaml": "apiVersion: v2\nname: small\nversion: 1.0.0\n",
	}
	for i := range n {
		tree[fmt.Sprintf("apps/app%d/kustomization.yaml", i)] = "resources: [release.yaml]\n"
		tree[fmt.Sprintf("apps/app%d/release.yaml", i)] = strings.NewReplacer("#", fmt.Sprint(i), "CHART", filepath.Base(charts[i%len(charts)])).Replace(fluxRelease)
	}
	dir, err := b.writeTree(name, tree)
	for _, chart := range charts {
		if err == nil && filepath.IsAbs(chart) {
			err = os.CopyFS(filepath.Join(dir, "charts", filepath.Base(chart)), os.DirFS(chart))
		}
	}
	if err != nil {
		return "", err
	}
	commit := exec.Command("sh", "-ec", "git init -q; git add -A; git -c user.name=b -c user.email=b@example.com commit -qm first")
	commit.Dir = dir
	return dir, commit.Run()
}

func (b *bench) writeTree(name string, tree map[string]string) (string, error) {
	for path, text := range tree {
		if _, err := b.write(filepath.Join(name, path), []byte(text)); err != nil {
			return "", err
		}
	}
	return filepath.Join(b.dir, name), nil
}

func (b *bench) onRepository(dir string, args ...string) command {
	c := b.chartmend("", append(args, "--repo", dir, "--offline")...)
	c.Timeout = 5 * time.Minute
	return c
}

func (b *bench) releases() error {
	helm, err := exec.LookPath("helm")
	if err != nil {
		b.row("skipped: %v", err)
		return nil
	}
	b.row("check --repo on 100 releases, against helm template for each on all cores; then with one release changed")
	b.row("charts\tms\thelm ms\tratio\tgoal\t--against ms\tratio\tgoal")
	compare := func(name string, goal float64, charts []string) error {
		const n = 100
		dir, err := b.plant(name, n, charts)
		if err != nil {
			return err
		}
		var calls strings.Builder
		for i := range n {
			fmt.Fprintf(&calls, "app%d '%s' --set podAnnotations.cluster=production\n", i, filepath.Join(dir, "charts", filepath.Base(charts[i%len(charts)])))
		}
		list, err := b.write("calls", []byte(calls.String()))
		if err != nil {
			return err
		}
		changed := strings.NewReplacer("#", "0", "CHART", filepath.Base(charts[0])).Replace(fluxRelease) + "      changed: indeed\n"
		if _, err := b.write(filepath.Join(name, "apps/app0/release.yaml"), []byte(changed)); err != nil {
			return err
		}
		each := program("xargs", list, "-L1", "-P", fmt.Sprint(runtime.NumCPU()), helm, "template")
		each.Timeout = 5 * time.Minute
		c, err := measure(3, 10*time.Second, b.onRepository(dir, "check"), each, b.onRepository(dir, "check", "--against", "HEAD"))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		b.row("%s\t%.0f\t%.0f\t%s\t%.1f\t%.0f\t%s\t1.3", name, c[0].Millis, c[1].Millis, atMost(c[0].Millis/c[1].Millis, goal), goal, c[2].Millis, atMost(c[2].Millis/c[0].Millis, 1.3))
		return nil
	}
	if err := compare("small", 0.4, []string{"small"}); err != nil {
		return err
	}
	charts := realChartFolders()
	if len(charts) == 0 {
		b.row("real\tskipped: set " + chartsEnv)
		return nil
	}
	return compare(fmt.Sprint(len(charts), " real"), 0.7, charts)
}

func realChartFolders() (dirs []string) {
	root, _ := filepath.Abs(os.Getenv(chartsEnv))
	found, _ := filepath.Glob(filepath.Join(root, "*", "Chart.yaml"))
	for _, path := range found {
		var chart struct{ Type string }
		if text, err := os.ReadFile(path); os.Getenv(chartsEnv) != "" && err == nil && yaml.Unmarshal(text, &chart) == nil && chart.Type != "library" {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	return dirs
}

func (b *bench) repositories() error {
	b.row("a repository at one size and at ten times that; at most %d times the time and memory, or kustomize's own growth", growthGoal)
	b.row("shape\tms\tten times\tgrowth\tpeak MB\tten times\tgrowth")
	oneKustomization := func(n int, text string) (string, error) {
		return b.writeTree(fmt.Sprint("one-", n, len(text)), map[string]string{
			"cluster/apps.yaml":            numbered(1, strings.Replace(fluxUnit, "  targetNamespace: app#\n", "", 1)),
			"apps/app0/kustomization.yaml": "resources: [all.yaml]\n",
			"apps/app0/all.yaml":           strings.ReplaceAll(numbered(n, text), "metadata: {name:", "metadata: {namespace: apps, name:"),
		})
	}
	repairs := workload("app#", containerPort("http-web", "8080")) + service("app#", "  - {name: http, port: 8080, targetPort: web}\n")
	var commands [3][]command
	for _, scale := range []int{1, 10} {
		releases, err := b.plant(fmt.Sprint("units-", scale), 100*scale, []string{"small"})
		if err != nil {
			return err
		}
		dir, err := oneKustomization(50*scale, repairs)
		if err != nil {
			return err
		}
		for i, c := range []command{b.onRepository(releases, "check"), program("kustomize", "", "build", filepath.Join(dir, "apps", "app0")), b.onRepository(dir, "diff")} {
			commands[i] = append(commands[i], c)
		}
	}
	b.grows("check, 100 releases", growthGoal, commands[0]...)
	own := b.grows("kustomize build, 50 apps", math.Inf(1), commands[1]...)
	b.grows("diff, a repair in each of those", max(growthGoal, own), commands[2]...)
	return nil
}
