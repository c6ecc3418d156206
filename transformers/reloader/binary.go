package reloader

import (
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/watch"
)

const binaryPath = binaryDir + "/chartmend"

// canRunIn reports whether the watcher and the linker can run in the app's image.
func (d *podPlan) canRunIn(m *podContainer) bool { return d.cfg.WatcherImage != "" || m.hasShell() }

// supplyBinary mounts chartmend's binary in c and returns its path, or "" if c is to run a script.
func (d *podPlan) supplyBinary(c *containerSpec, m *podContainer) string {
	if d.cfg.WatcherImage == "" {
		return ""
	}
	isInstaller := func(c containerSpec) bool { return slices.Equal(c.Args, watch.InstallArgs(binaryPath)) }
	if !slices.ContainsFunc(d.inits, isInstaller) {
		d.addInstaller(m)
	}
	binary := d.inits[slices.IndexFunc(d.inits, isInstaller)].VolumeMounts[0]
	binary.ReadOnly = true
	c.VolumeMounts = append(c.VolumeMounts, binary)
	return binaryPath
}

// addInstaller adds the one container that runs in the user's watcher image. It
// sees none of the app's mounts or variables.
func (d *podPlan) addInstaller(m *podContainer) {
	c := containerSpec{
		Name: kube.DNSLabel.Free(d.hasContainer, "install-chartmend"), Image: d.cfg.WatcherImage,
		Args:            watch.InstallArgs(binaryPath),
		Env:             []variable{{Name: appVariable, Value: m.Name()}},
		Resources:       d.resources(m, smallMemory),
		SecurityContext: d.reloaderSecurity(m, nil),
		VolumeMounts:    []mount{d.addScratch(binaryVolume, binaryDir)},
	}
	if !m.Get("securityContext").Has("runAsUser") {
		delete(c.SecurityContext, "runAsUser") // the image's is a number, and OpenShift assigns its own
	}
	d.inits = append(d.inits, c)
	d.step("add init container %s", c.Name)
}
