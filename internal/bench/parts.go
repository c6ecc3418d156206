//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const noCorpus = "skipped: set " + corpusEnv

// largeCharts returns the charts that were named, or else the corpus's kube-prometheus-stack.
func (b *bench) largeCharts() []string {
	if len(b.charts) > 0 {
		return b.charts
	}
	return corpus("charts/*kube-prometheus-stack.yaml")
}

func chartName(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), ".yaml")
	if _, chart, ok := strings.Cut(name, "--"); ok {
		return chart
	}
	return name
}

func (b *bench) baseline() error {
	b.row("against a function that does nothing; on kube-prometheus-stack, 5 times as fast in 0.3 of its memory")
	b.row("input\tMB\tms\tits ms\ttimes as fast\tpeak MB\tits MB\tshare")
	compare := func(name string, list []byte) error {
		path, err := b.write("input.yaml", list)
		if err != nil {
			return err
		}
		c, err := measure(3, 10*time.Second, b.chartmend(path), program(filepath.Join(b.dir, "baseline"), path))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		speed, share, noGoal := c[1].Millis/c[0].Millis, c[0].Megabytes/c[1].Megabytes, name != "kube-prometheus-stack"
		b.row("%s\t%.2f\t%.0f\t%.0f\t%s\t%.0f\t%.0f\t%s", name, float64(len(list))/1e6,
			c[0].Millis, c[1].Millis, ratio(speed, noGoal || speed >= 5), c[0].Megabytes, c[1].Megabytes, ratio(share, noGoal || share <= 0.3))
		return nil
	}
	for _, file := range b.largeCharts() {
		data, err := os.ReadFile(file)
		if err == nil {
			data, err = asResourceList(data)
		}
		if err == nil {
			err = compare(chartName(file), data)
		}
		if err != nil {
			return err
		}
	}
	if len(b.charts) > 0 {
		return nil
	}
	if len(b.largeCharts()) == 0 {
		b.row("kube-prometheus-stack\t" + noCorpus)
	}
	return compare("5,000 generated objects", []byte(resourceList(5000)))
}

func (b *bench) growth() error {
	verb := cmp.Or(b.verb, "fix")
	b.row("%s at sizes %d and %d; at most %d times the time and memory", verb, b.size, 10*b.size, growthGoal)
	b.row("shape\tms\tten times\tgrowth\tpeak MB\tten times\tgrowth")
	for _, s := range shapes {
		if !b.wants(s.name) {
			continue
		}
		var commands []command
		for _, n := range []int{b.size, 10 * b.size} {
			path, err := b.write(fmt.Sprintf("shape-%d.yaml", n), []byte(s.generate(n)))
			if err != nil {
				return err
			}
			commands = append(commands, b.chartmend(path, append(arguments(verb), shapeFlags[s.name]...)...))
		}
		b.grows(s.name, growthGoal, commands...)
	}
	return nil
}

const growthGoal = 12

// grows compares a command on an input with one on ten times as much.
// It returns the growth in time.
func (b *bench) grows(name string, goal float64, commands ...command) float64 {
	c, err := measure(1, 4*time.Second, commands...)
	if err != nil {
		b.row("%s\t! %v", name, err)
		return 0
	}
	b.row("%s\t%.0f\t%.0f\t%s\t%.0f\t%.0f\t%s", name, c[0].Millis, c[1].Millis, atMost(c[1].Millis/c[0].Millis, goal),
		c[0].Megabytes, c[1].Megabytes, atMost(c[1].Megabytes/c[0].Megabytes, growthGoal))
	return c[1].Millis / c[0].Millis
}

func (b *bench) memory() error {
	b.row("peak memory against the size of the input")
	b.row("input\tMB\tms\tpeak MB\ttimes the input\tgoal")
	for _, test := range []struct {
		name  string
		goal  float64
		input func() ([]byte, error)
	}{
		{"apps at 25,000", 20, func() ([]byte, error) { return generate("apps", 25_000) }},
		{"tiny at 100,000", 40, func() ([]byte, error) { return generate("tiny", 100_000) }},
		{"real charts", 8, func() ([]byte, error) { return realCharts(40e6) }},
	} {
		path, size, err := b.stage(test.name, test.input)
		if err != nil {
			return err
		}
		if size == 0 {
			continue
		}
		c, err := measure(1, 5*time.Second, b.chartmend(path, "fix"))
		if err != nil {
			b.row("%s\t! %v", test.name, err)
			continue
		}
		b.row("%s\t%.1f\t%.0f\t%.0f\t%s\t%.0f", test.name, size, c[0].Millis, c[0].Megabytes, atMost(c[0].Megabytes/size, test.goal), test.goal)
	}
	return nil
}

func (b *bench) export() error {
	kustomize, err := exec.LookPath("kustomize")
	if err != nil {
		b.row("skipped: %v", err)
		return nil
	}
	b.row("export -k against kustomize build; at most 2.5 times the time")
	b.row("input\tms\tkustomize ms\tratio")
	compare := func(name string, chart []byte) error {
		path, err := b.write("base/chart.yaml", chart)
		if err != nil {
			return err
		}
		if _, err := b.write("base/kustomization.yaml", []byte("resources: [chart.yaml]\n")); err != nil {
			return err
		}
		dir := filepath.Dir(path)
		c, err := measure(1, 8*time.Second, b.chartmend("", "export", "-k", dir, "--as", "kustomization"), program(kustomize, "", "build", dir))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		b.row("%s\t%.0f\t%.0f\t%s", name, c[0].Millis, c[1].Millis, atMost(c[0].Millis/c[1].Millis, 2.5))
		return nil
	}
	for _, file := range b.largeCharts() {
		data, err := os.ReadFile(file)
		if err == nil {
			err = compare(chartName(file), data)
		}
		if err != nil {
			return err
		}
	}
	// Each of these needs a patch, on evidence that a partial view has too.
	return compare("100 apps with a repair each", []byte(numbered(100, workload("app#", containerPort("http", `"8080"`))+service("app#", servicePort("http")))))
}

func (b *bench) startup() error {
	if b.earlier == "" {
		b.row("skipped: name a binary with -earlier")
		return nil
	}
	b.row("a small chart against an earlier binary; at most 1.2 times the time")
	b.row("input\tms\tearlier ms\tratio")
	path, err := b.write("input.yaml", []byte(resourceList(10)))
	if err != nil {
		return err
	}
	inputs := [][2]string{{"10 generated objects", path}}
	for _, file := range corpus("charts/bitnami*--redmine.yaml") {
		inputs = append(inputs, [2]string{chartName(file), file})
	}
	for _, input := range inputs {
		c, err := measure(5, 4*time.Second, b.chartmend(input[1]), program(b.earlier, input[1]))
		if err != nil {
			return err
		}
		b.row("%s\t%.1f\t%.1f\t%s", input[0], c[0].Millis, c[1].Millis, atMost(c[0].Millis/c[1].Millis, 1.2))
	}
	return nil
}
