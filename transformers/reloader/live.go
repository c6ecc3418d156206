package reloader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
)

// live makes as many of the apps reload in place as can, and rolls the pod for the rest.
func (j job) live(known map[string]app) {
	var reasons []string
	for {
		d := j.fresh()
		all, failed, err := d.makeLive(known)
		if err == nil {
			j.reportLive(d, all, reasons)
			return
		}
		a := known[failed.Name()]
		reason := fmt.Sprintf("container %s cannot reload: %v", failed.Name(), err)
		if a.Named && (a.Strategy == StrategyLive || a.profile.Reload.By != apps.ByRestart) {
			j.decline(failed.Value, reason, remedyFor(err, "change that, or set strategy: restart to restart the pods instead"))
			return
		}
		if remedy := remedyFor(err, ""); remedy != "" {
			reason += " (" + remedy + ")"
		}
		if !d.rollOnly {
			reasons = append(reasons, reason)
		}
		if delete(known, failed.Name()); len(known) == 0 {
			d = j.fresh()
			j.restart(d, d.usage(), failed.Value, strings.Join(reasons, "; "))
			return
		}
	}
}

// makeLive plans the reloading of the apps, or returns the first that cannot have it.
func (d *podPlan) makeLive(known map[string]app) (usage, *podContainer, error) {
	for _, m := range d.containers {
		if a, ok := known[m.Name()]; ok && m.canBeApp() {
			if err := d.prepare(m, a); err != nil {
				return usage{}, m, err
			}
		}
	}
	all := d.usage()
	for _, m := range d.reloading() {
		err := all.requireLive(m)
		if err == nil {
			err = d.addSidecar(m)
		}
		if err != nil {
			return all, m, err
		}
	}
	return all, nil, nil
}

// reloading returns the containers that reload in place.
func (d *podPlan) reloading() []*podContainer {
	return slices.DeleteFunc(slices.Clone(d.containers), func(m *podContainer) bool { return m.app == nil })
}

func (j job) reportLive(d *podPlan, all usage, reasons []string) {
	if d.rollOnly {
		j.restart(d, all, d.Pod(), "")
		return
	}
	kept, warnings := d.dropChecksums(all)
	d.hashFrozen(all, kept)
	var faults, notes []string
	for _, m := range d.reloading() {
		config := sourcesOf(all.uses, func(u use) bool { return u.by == m && all.isLive(u) })
		if len(config) == 0 {
			config = m.app.Watch
		}
		faults = append(faults, fmt.Sprintf("container %s does not reload %s", m.Name(), enumerate(config)))
		if note := m.app.setup.Reload.Note; note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
			d.note(note)
		}
	}
	j.fix(d, d.reloading()[0].Value, strings.Join(append(faults, reasons...), "; "))
	for _, warning := range warnings {
		j.Report(warning)
	}
}
