package reloader

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
)

const (
	inputFlag  = "--config-file"
	outputFlag = "--config-envsubst-file"
)

// expand has the reloader write the config with its variables filled in, and the app read that.
func (d *podPlan) expand(c *containerSpec, m *podContainer) error {
	input, output := path.Clean(m.app.HTTP.ConfigFile), path.Clean(m.app.HTTP.ExpandTo)
	d.inheritEnv(c, m)
	dir := path.Dir(output)
	shared, ok := holding(m.mounts, dir)
	switch {
	case ok && shared.Path == dir && shared.Volume.Spec.Has("emptyDir"):
		shared = d.mount(VolumeMount{Name: shared.Name, MountPath: dir, SubPath: shared.SubPath})
	case ok || m.hasMountBelow(dir) || apps.IsSystemDir(dir):
		return refusal{fmt.Sprintf("%q is no place for a writable volume", dir), "set http.expandTo to a file in a new directory, or in an emptyDir"}
	default:
		shared = d.addScratch(expandedVolume, dir)
		m.mounts = append(m.mounts, shared)
	}
	c.VolumeMounts = distinct(append([]mount{shared}, c.VolumeMounts...))
	c.addFlag(inputFlag, input)
	c.addFlag(outputFlag, output)

	m.repoint(input, output)
	reads := func(word string) bool { return strings.Contains(word, dir) }
	if m.app.setup.ConfigFile() != "" && !slices.ContainsFunc(slices.Concat(m.command, m.args), reads) {
		return refusal{fmt.Sprintf("its arguments name neither %q nor %q", input, output), "correct http.configFile"}
	}
	d.step("have %s read the expanded %s", m.Name(), output)
	return nil
}

// addRunOnce adds the reloader as an init container that writes the expanded file and ends.
func (d *podPlan) addRunOnce(c containerSpec) {
	c.Name = kube.DNSLabel.Free(d.hasContainer, "init-"+c.Name)
	c.Args, c.Env = append([]string{"--watch-interval=0"}, c.Args...), slices.Clone(c.Env)
	d.inits = append(d.inits, c)
}

// unexpand points the app back at the file that our container c expands.
func (m *podContainer) unexpand(c kube.Container) {
	args := plain(c.Get("args").Strings())
	if input, output := container.Flags(args).Value(inputFlag), container.Flags(args).Value(outputFlag); output != "" {
		m.repoint(output, input)
	}
}

// repoint replaces a path that is an argument, or a flag's value, and reports whether there was one.
func (m *podContainer) repoint(from, to string) (found bool) {
	for _, words := range [][]string{m.command, m.args} {
		for i, word := range words {
			if flag, ok := strings.CutSuffix(word, from); ok && (flag == "" || strings.HasSuffix(flag, "=")) {
				words[i], found = flag+to, true
			}
		}
	}
	return found
}
