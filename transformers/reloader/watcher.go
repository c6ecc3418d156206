package reloader

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/watch"
)

const pollInterval = 2 * time.Second

var errUnknownUID = refusal{"a signal needs the app's UID, which only its own image knows", "set sidecar.runAsUser"}

// watcher builds the sidecar that signals the app. It runs in the app's own image,
// so the UID matches, nothing new is pulled and the app's validator is at hand.
func (d *podPlan) watcher(m *podContainer, name string, dirs []string, extra []mount) (containerSpec, error) {
	s, options := m.app.setup, orZero(m.app.Sidecar)
	if err := d.canSignal(m); err != nil {
		return containerSpec{}, err
	}
	if err := d.shareProcesses(m, s.ProcessName()); err != nil {
		return containerSpec{}, err
	}
	w := watch.Watch{
		Process: s.ProcessName(), Signal: cmp.Or(s.Reload.Signal.Name, "HUP"), Interval: pollInterval,
		StateDir: stateDir, Dirs: dirs, Check: orZero(m.app.Signal).Check,
	}
	var ownCheck []string
	if len(w.Check) == 0 && options.Image == "" {
		ownCheck = s.CheckCommand()
		w.Force = s.Reload.Signal.KeepsOldConfig
	}
	c := d.besideApp(m, name)
	mounts := m.watcherMounts(dirs, slices.Concat(w.Check, ownCheck))
	if len(w.Check)+len(ownCheck) > 0 || slices.ContainsFunc(mounts, func(mt mount) bool { return mt.Spec.Has("subPathExpr") }) {
		c.WorkingDir = m.Get("workingDir").Str()
		d.inheritEnv(&c, m)
	}
	c.VolumeMounts = append(distinct(slices.Concat(extra, mounts)), d.addScratch(stateVolume, stateDir))
	w.Binary = d.supplyBinary(&c, m)
	// The profile's check is made of the app's arguments, and must expand as they do.
	c.Command, c.Args = w.Command(), append(c.literals(w.Args()), ownCheck...)

	memory := smallMemory
	if len(w.Check)+len(ownCheck) > 0 {
		memory = checkMemory
	}
	d.step("add sidecar %s to send %s to %s; set shareProcessNamespace", name, w.Signal, w.Process)
	err := d.customize(&c, m, memory)
	return c, err
}

// watcherMounts returns those of the app's mounts that hold the watched directories
// or that the check needs. Only the check may write, and never to config.
func (m *podContainer) watcherMounts(dirs, check []string) []mount {
	checkNeeds := func(container.Mount) bool { return false }
	if len(check) > 0 {
		checkNeeds = m.app.setup.CheckNeeds(check)
	}
	all := m.realMounts()
	watched := map[string]bool{}
	for _, dir := range dirs {
		if mt, ok := holding(all, dir); ok {
			watched[mt.Path] = true
		}
	}
	var mounts []mount
	for _, mt := range all {
		checked := checkNeeds(mt.Mount)
		if (!checked || len(mt.Volume.Files) > 0 || isOwnVolume(mt.Name)) && !mt.Spec.Has("subPathExpr") {
			mt.Spec, mt.ReadOnly = manifest.Value{}, true
		}
		if checked || watched[mt.Path] {
			mounts = append(mounts, mt)
		}
	}
	return mounts
}

// canSignal checks that the watcher will start, and be allowed to signal the app.
func (d *podPlan) canSignal(m *podContainer) error {
	options := orZero(m.app.Sidecar)
	uid, hasUID := d.security(m, "runAsUser").Int()
	switch {
	case options.Image == "" && !d.canRunIn(m):
		return refusal{"its image has no shell to run the watcher in", "set reload.watcherImage, or sidecar.image and sidecar.runAsUser in reload.targets"}
	case options.Image != "" && options.RunAsUser == nil && !hasUID:
		return errUnknownUID
	case options.RunAsUser != nil && hasUID && *options.RunAsUser != uid && *options.RunAsUser != 0:
		return refusal{fmt.Sprintf("it runs as UID %d, which UID %d cannot signal", uid, *options.RunAsUser), "remove sidecar.runAsUser"}
	case m.app.setup.Reload.Signal.LeavesRoot && uid == 0 && options.RunAsUser == nil && !d.security(m, "runAsNonRoot").IsTrue() && !m.mayKill():
		return refusal{"it starts as root and changes its user, so a signal needs the KILL capability", "run it as its own user"}
	}
	return nil
}

func (m *podContainer) mayKill() bool {
	lists := func(field string) bool {
		names := m.Get("securityContext", "capabilities", field).Strings()
		return slices.Contains(names, "KILL") || slices.Contains(names, "ALL") || slices.Contains(names, "all")
	}
	return lists("add") || !lists("drop")
}
