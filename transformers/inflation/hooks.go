package inflation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/suggest"
)

// Hooks chooses which of Helm's hooks stay in the output. An entry is an event,
// such as pre-upgrade, or both events of a step, such as upgrade.
type Hooks struct {
	// Keep lists events whose hooks stay, although they are test, delete or rollback hooks.
	Keep []string `json:"keep,omitempty"`

	// Drop lists events whose hooks are removed. A hook stays if any of its events does.
	Drop []string `json:"drop,omitempty"`
}

// Validate refuses an unknown event, and one that is both kept and dropped.
func (h Hooks) Validate() error {
	known := slices.Concat([]string{install, upgrade, uninstall, rollback}, events)
	for i, entry := range h.Keep {
		if !slices.Contains(known, entry) {
			return fmt.Errorf("keep[%d]: %w", i, suggest.Unknown("event", entry, known))
		}
	}
	for i, entry := range h.Drop {
		if !slices.Contains(known, entry) {
			return fmt.Errorf("drop[%d]: %w", i, suggest.Unknown("event", entry, known))
		}
		if slices.Contains(h.Keep, entry) {
			return fmt.Errorf("drop[%d]: %s is also in keep; remove one of the two", i, entry)
		}
	}
	return nil
}

// choice returns what the user wants of an event. Its own name counts before its step's.
func (h Hooks) choice(event string) (keep, drop bool) {
	for _, entry := range []string{event, stepOf(event)} {
		if keep, drop = slices.Contains(h.Keep, entry), slices.Contains(h.Drop, entry); keep || drop {
			break
		}
	}
	return keep, drop
}

const (
	hookKey         = "helm.sh/hook"
	weightKey       = "helm.sh/hook-weight"
	deletePolicyKey = "helm.sh/hook-delete-policy"
)

// The steps of a release.
const (
	install   = "install"
	upgrade   = "upgrade"
	uninstall = "delete"
	rollback  = "rollback"
	test      = "test"
)

var events = []string{
	"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete", "pre-rollback", "post-rollback", test,
}

func stepOf(event string) string { return event[strings.IndexByte(event, '-')+1:] }

// eventsOf returns a hook's events, or nil for any other object. An event that Helm does
// not know makes no hook: Helm prints such an object only from crds/, and then installs it.
func eventsOf(o *manifest.Object) []string {
	named := commaList(strings.ToLower(o.Annotation(hookKey)))
	for i, event := range named {
		if event == "test-success" || event == "test-failure" { // Helm 2's names
			named[i] = test
		} else if !slices.Contains(events, event) {
			return nil
		}
	}
	return named
}

// runsToCompletion reports whether Helm waits for a hook of this kind to finish.
func runsToCompletion(o *manifest.Object) bool {
	kind := kube.KindOf(o)
	return kind == kube.Kind{Group: "batch", Name: "Job"} || kind == kube.Kind{Name: "Pod"}
}
