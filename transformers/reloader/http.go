package reloader

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/transformers/reloader/internal/setup"
)

const (
	reloaderImage = "quay.io/prometheus-operator/prometheus-config-reloader:v0.93.1"
	nobody        = 65534 // the image's user, which it gives only by name

	// watchInterval bounds the cost of a file event that the reloader misses. It is also
	// the deadline of each reload, so it is no shorter than the reloader's --reload-timeout.
	watchInterval = "30s"
)

// configReloader builds prometheus-config-reloader, as prometheus-operator would.
func (d *podPlan) configReloader(m *podContainer, name string, dirs []string, extra []mount) (containerSpec, error) {
	options := orZero(m.app.HTTP)
	c := containerSpec{
		Name: name, Image: cmp.Or(d.cfg.ReloaderImage, reloaderImage),
		Command: []string{"/bin/prometheus-config-reloader"},
		Env: []variable{
			{Name: appVariable, Value: m.Name()},
			{Name: "POD_NAME", ValueFrom: valueOf(map[string]map[string]string{"fieldRef": {"fieldPath": "metadata.name"}})},
		},
		TerminationMessagePolicy: "FallbackToLogsOnError",
	}
	if options.Shard != nil {
		c.setEnv(variable{Name: "SHARD", Value: strconv.Itoa(*options.Shard)})
	}
	if err := d.reloaderMounts(&c, m, dirs, extra); err != nil {
		return c, err
	}
	c.SecurityContext = d.reloaderSecurity(m, c.VolumeMounts)
	if err := d.customize(&c, m, smallMemory); err != nil {
		return c, err
	}
	if options.ExpandTo == "" {
		c.addFlag(inputFlag, options.ConfigFile)
	} else if err := d.expand(&c, m); err != nil {
		return c, err
	}
	if options.LogLevel != "info" {
		c.addFlag("--log-level", options.LogLevel)
	}
	if options.LogFormat != "logfmt" {
		c.addFlag("--log-format", options.LogFormat)
	}
	if options.ExpandTo != "" && (options.RunOnce == nil || *options.RunOnce) {
		d.addRunOnce(c)
	}
	address, err := d.trigger(&c, m)
	if err != nil {
		return c, err
	}
	c.addFlag("--watch-interval", watchInterval)
	for _, dir := range dirs {
		c.addFlag("--watched-dir", dir)
	}
	err = d.listen(&c, m, address)
	return c, err
}

// addFlag adds a flag with the user's text, unless that is empty.
func (c *containerSpec) addFlag(name, value string) {
	if value != "" {
		c.Args = append(c.Args, name+"="+c.literal(value))
	}
}

// reloaderMounts gives the reloader those of the app's mounts that it reads, and no others.
func (d *podPlan) reloaderMounts(c *containerSpec, m *podContainer, dirs []string, extra []mount) error {
	options := orZero(m.app.HTTP)
	available := slices.Concat(m.realMounts(), extra)
	mounts := slices.Clone(extra)
	for _, needed := range append(given(options.ConfigFile, options.WebConfigFile), dirs...) {
		mt, ok := holding(available, path.Clean(needed))
		if !ok {
			return refusal{fmt.Sprintf("no mount holds %q", needed), "correct the path, or add to sidecar.volumeMounts"}
		}
		if mt.Spec.Has("subPathExpr") {
			d.inheritEnv(c, m)
		} else {
			mt = d.mount(VolumeMount{Name: mt.Name, MountPath: mt.Path, SubPath: mt.SubPath, ReadOnly: true})
		}
		mounts = append(mounts, mt)
	}
	c.VolumeMounts = distinct(mounts)
	return nil
}

// reloaderSecurity meets Pod Security's restricted level. It takes the app's user
// where that is known, to read the same files and to be allowed to signal.
func (d *podPlan) reloaderSecurity(m *podContainer, mounts []mount) fields {
	security := fields{}
	security.set("allowPrivilegeEscalation", false)
	security.set("readOnlyRootFilesystem", true)
	security.set("capabilities", map[string][]string{"drop": {"ALL"}})
	if !d.PodSpec().Get("securityContext").Has("seccompProfile") {
		security.set("seccompProfile", map[string]string{"type": "RuntimeDefault"})
	}
	for _, key := range []string{"runAsUser", "runAsGroup", "runAsNonRoot", "seLinuxOptions"} {
		if own := m.Get("securityContext", key); own.Exists() {
			security[key] = own
			d.guards = append(d.guards, own.Require())
		}
	}
	if !d.security(m, "runAsUser").Exists() {
		// With no fsGroup such files are root's alone, so the app must be root.
		rootOnly := !d.security(m, "runAsNonRoot").IsTrue() && !d.PodSpec().Get("securityContext").Has("fsGroup") &&
			slices.ContainsFunc(mounts, func(mt mount) bool { return mt.private() })
		security.set("runAsUser", nobody)
		if rootOnly {
			security.set("runAsUser", 0)
		}
	}
	return security
}

// trigger tells the reloader how to reach the app, and returns the URL.
func (d *podPlan) trigger(c *containerSpec, m *podContainer) (string, error) {
	options, s := orZero(m.app.HTTP), m.app.setup
	flag, setting, address, route := "--reload-url", "http.url", options.URL, s.Reload.Post.Path
	if options.bySignal() {
		if !d.security(m, "runAsUser").Exists() && orZero(m.app.Sidecar).RunAsUser == nil {
			if s.Layout.User == nil {
				return "", errUnknownUID
			}
			c.SecurityContext.set("runAsUser", *s.Layout.User)
		}
		if err := d.shareProcesses(m, "prometheus"); err != nil {
			return "", err
		}
		c.addFlag("--reload-method", "signal")
		flag, setting, address, route = "--runtimeinfo-url", "http.runtimeInfoURL", options.RuntimeInfoURL, "/api/v1/status/runtimeinfo"
	}
	if address != "" {
		c.addFlag(flag, address)
	} else {
		var err error
		if address, err = s.URL(route); err != nil {
			return "", refusal{err.Error(), "in reload.targets, set " + setting}
		}
		if options.bySignal() && strings.HasPrefix(address, "https:") {
			return "", refusal{"Prometheus has TLS, and by signal the reloader verifies its certificate", "remove http.method, or set " + setting + " to a URL that it can verify"}
		}
		if _, ok := setup.HostVariable(address); ok {
			d.inheritEnv(c, m)
		}
		c.Args = append(c.Args, flag+"="+address)
	}
	action := "post to " + redacted(address)
	if options.bySignal() {
		action = "signal Prometheus; set shareProcessNamespace"
	}
	d.step("add sidecar %s to %s", c.Name, action)
	return address, nil
}

// redacted hides a URL's password.
func redacted(address string) string {
	if u, err := url.Parse(address); err == nil && u.User != nil {
		return u.Redacted()
	}
	return address
}
