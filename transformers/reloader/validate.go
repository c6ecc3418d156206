package reloader

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/suggest"
)

// Validate reports a profile that is incomplete, or that a target names and nothing defines.
func (c Config) Validate() error {
	if i, err := apps.Check(c.Profiles); err != nil {
		return itemError{err, "profiles", i}
	}
	set := apps.NewSet(c.Profiles)
	for i, t := range c.Targets {
		if t.Profile != "" && ifReloads(set.Named(t.Profile)) == nil {
			return itemError{suggest.Unknown("profile", t.Profile, set.Reloading()), "targets", i}
		}
	}
	return nil
}

// An itemError is a fault in an item of one of the config's lists.
type itemError struct {
	error
	list  string
	index int
}

// Place tells the config's reader which line to name.
func (e itemError) Place(config manifest.Value) manifest.Value {
	return config.Get(e.list).Index(e.index)
}

// Validate reports settings that contradict each other.
func (t Target) Validate() error {
	hidden := given(append([]string{t.LinkDir}, t.ReplaceDirs...)...)
	switch {
	case t.Signal != nil && t.HTTP != nil:
		return errors.New("give signal or http, not both")
	case !t.wantsLive() && (t.Signal != nil || t.HTTP != nil || t.Sidecar != nil || len(t.Watch)+len(hidden) > 0):
		return fmt.Errorf("strategy %s takes none of the settings for a live reload", t.Strategy)
	}
	if i := slices.IndexFunc(hidden, apps.IsSystemDir); i >= 0 {
		return fmt.Errorf("a volume at %q would hide what the container needs to run", hidden[i])
	}
	return absolute("the directory", append(hidden, t.Watch...)...)
}

func (t Target) wantsLive() bool { return t.Strategy == "" || t.Strategy == StrategyLive }

// Validate reports a name that no process can have.
func (s Signal) Validate() error {
	if strings.ContainsAny(s.Process, "/\n") {
		return fmt.Errorf("process %q must be a name, on one line and without its directory", s.Process)
	}
	return nil
}

// Validate reports settings that contradict each other, and malformed URLs and paths.
func (h HTTP) Validate() error {
	switch {
	case h.bySignal() && h.URL != "":
		return errors.New("url has no effect with method signal")
	case !h.bySignal() && h.RuntimeInfoURL != "":
		return errors.New("runtimeInfoURL needs method signal")
	case h.ExpandTo != "" && (h.ConfigFile == "" || path.Dir(h.ExpandTo) == path.Dir(h.ConfigFile)):
		return errors.New("expandTo needs a configFile, in another directory")
	case strings.Contains(h.ExpandTo, "$"):
		return errors.New("expandTo cannot hold a $, which Flux or the kubelet could rewrite")
	case h.ExpandTo == "" && h.RunOnce != nil && *h.RunOnce:
		return errors.New("runOnce needs expandTo")
	}
	for _, address := range given(h.URL, h.RuntimeInfoURL) {
		if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return fmt.Errorf("%q is not an http or https URL", address)
		}
	}
	return absolute("the file", given(h.ConfigFile, h.ExpandTo, h.WebConfigFile)...)
}

func (h HTTP) bySignal() bool { return h.Method == "signal" }

// Validate reports a name that Kubernetes would refuse.
func (s Sidecar) Validate() error {
	if s.Name != "" && !kube.DNSLabel.Valid(s.Name) || len(s.Name) > 55 {
		return fmt.Errorf("name %q must be at most 55 lower-case letters, digits and inner dashes", s.Name)
	}
	return nil
}

// Validate reports an amount that is no Kubernetes quantity.
func (r Resources) Validate() error {
	for _, amounts := range []map[string]string{r.Limits, r.Requests} {
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			if n, ok := kube.ParseQuantity(amounts[name]); !ok || n < 0 || !strings.ContainsAny(amounts[name], "0123456789") {
				return fmt.Errorf("%s: %q is not a quantity such as 50m or 64Mi", name, amounts[name])
			}
		}
	}
	return nil
}

// Validate reports a path that is not absolute.
func (m VolumeMount) Validate() error { return absolute("mountPath", m.MountPath) }

// given returns the settings that are not empty.
func given(settings ...string) []string {
	return slices.DeleteFunc(settings, func(s string) bool { return s == "" })
}

func absolute(what string, paths ...string) error {
	for _, p := range paths {
		if !path.IsAbs(p) {
			return fmt.Errorf("%s %q must be an absolute path", what, p)
		}
	}
	return nil
}
