package reloader

import (
	"path"
	"slices"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/transformers/reloader/internal/setup"
)

// repairSubPaths delivers the files that the app re-reads through mounts that the
// kubelet updates, where that hides nothing the app needs. The rest stay frozen.
func (d *podPlan) repairSubPaths(m *podContainer) error {
	var dirs []string
	for _, mt := range m.mounts {
		if m.couldBeLive(mt) {
			dirs = append(dirs, path.Dir(mt.Path))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		d.mountDirectory(m, dir)
	}
	for _, dir := range m.app.setup.LinkDirs() {
		d.link(m, dir)
	}
	d.addLinkTargets(m)
	return d.moveConfig(m)
}

// singleFile returns the one file that a subPath mount delivers.
func (m mount) singleFile() (container.File, bool) {
	if m.SubPath == "" {
		return container.File{}, false
	}
	files := m.Files()
	if len(files) != 1 || files[0].Path != m.Path || m.hasVariable() || m.Volume.Spec.Unknown() {
		return container.File{}, false
	}
	f := files[0]
	return f, f.Source.Has(f.Key) || f.Source.Object == nil && !m.Volume.Mixed && !f.Optional
}

// couldBeLive reports whether only its subPath keeps a mount's file from being live.
func (m *podContainer) couldBeLive(mt mount) bool {
	f, ok := mt.singleFile()
	return ok && m.app.rereads(f) && !m.app.setup.Serves(f.Path) && !m.app.setup.RefusesSymlink(f.Path) && !immutable(f.Source) && !generated(f.Source)
}

// mountDirectory replaces the mounts of single files in dir by one mount of dir.
func (d *podPlan) mountDirectory(m *podContainer, dir string) {
	var replaced, kept []mount
	var paths []string
	for _, mt := range m.mounts {
		switch f, single := mt.singleFile(); {
		case single && path.Dir(mt.Path) == dir && !m.app.setup.RefusesSymlink(f.Path):
			replaced, paths = append(replaced, mt), append(paths, mt.Path)
		case container.Within(mt.Path, dir), container.Within(dir, mt.Path):
			return // it would be hidden, or have no place to be mounted on
		default:
			kept = append(kept, mt)
		}
	}
	vouched := slices.ContainsFunc(m.app.ReplaceDirs, func(given string) bool { return path.Clean(given) == dir })
	if !m.app.setup.CanReplace(dir, paths, vouched) {
		return
	}
	m.mounts = slices.Concat(kept, []mount{d.asDirectory(m, dir, replaced)})
	hidden := "the image's files there"
	if hides := m.app.setup.Layout.Hides; hides != "" {
		hidden += ", such as " + hides
	}
	d.step("mount %s as a directory, hiding %s", dir, hidden)
}

// moveConfig mounts a config that is still frozen in a new directory, and points the app there.
func (d *podPlan) moveConfig(m *podContainer) error {
	from := m.app.setup.ConfigFile()
	i := slices.IndexFunc(m.mounts, func(mt mount) bool { return mt.Path == from && mt.via == mounted })
	if _, taken := holding(m.mounts, movedDir); i < 0 || taken || m.hasMountBelow(movedDir) || !m.couldBeLive(m.mounts[i]) || !m.app.setup.CanMove(from) {
		return nil
	}
	moved := &podContainer{command: slices.Clone(m.command), args: slices.Clone(m.args)}
	if len(moved.command)+len(moved.args) == 0 {
		moved.args = slices.Clone(m.app.setup.Layout.DefaultArgs)
	}
	to := movedPath(from)
	if !moved.repoint(from, to) {
		return nil // a variable names it, or nothing does
	}
	if len(m.command)+len(m.args) == 0 {
		d.undoOf(m).ImageArgs = m.app.setup.Layout.DefaultArgs
	}
	m.command, m.args, m.mounts[i] = moved.command, moved.args, d.asDirectory(m, movedDir, m.mounts[i:i+1:i+1])
	d.step("mount %s at %s, and point %s there", from, to, m.Name())
	var err error
	m.app.setup, err = setup.New(m.app.profile, m.view(), m.app.Request, d.configs)
	return err
}

// movedDir is in no image that we know.
const movedDir = "/etc/live-config"

func movedPath(file string) string { return path.Join(movedDir, path.Base(file)) }

// asDirectory returns a mount of dir that shows the files of the single mounts, and
// no others: another key could be read as config, as anything in conf.d is, or be secret.
func (d *podPlan) asDirectory(m *podContainer, dir string, singles []mount) mount {
	whole := d.mount(VolumeMount{Name: singles[0].Name, MountPath: dir, ReadOnly: singles[0].ReadOnly})
	if !sameFiles(whole, singles) {
		whole = d.addProjection("live-config", dir, singles, func(mt mount) string { return path.Base(mt.Path) })
	}
	d.noteReplaced(m, whole, singles)
	return whole
}

// sameFiles reports whether a directory mount shows exactly what the single mounts do.
// A controller may add keys to a Secret.
func sameFiles(whole mount, singles []mount) bool {
	return !whole.Volume.Mixed && len(whole.Volume.Files) == len(singles) &&
		!slices.ContainsFunc(whole.Volume.Files, func(f container.File) bool { return f.Key == "" || f.Whole && f.Source.IsSecret() }) &&
		!slices.ContainsFunc(singles, func(m mount) bool { return m.Name != whole.Name || m.SubPath != path.Base(m.Path) })
}

// addProjection merges the mounts' files into one volume, each with the mode that it had, and returns a mount of it.
func (d *podPlan) addProjection(name, at string, singles []mount, pathOf func(mount) string) mount {
	p, seen := &projection{}, map[string]bool{}
	for _, m := range singles {
		if seen[pathOf(m)] {
			continue
		}
		seen[pathOf(m)] = true
		f, _ := m.singleFile()
		item := keyToPath{Key: f.Key, Path: pathOf(m), Mode: f.Mode}
		if !item.Mode.Exists() {
			item.Mode = m.Volume.DefaultMode
		}
		from := &sourceProjection{Name: f.Source.Name, Items: []keyToPath{item}, Optional: f.Optional}
		if f.Source.IsSecret() {
			p.Sources = append(p.Sources, projectionSource{Secret: from})
		} else {
			p.Sources = append(p.Sources, projectionSource{ConfigMap: from})
		}
		d.guards = append(d.guards, m.Volume.Spec.Require())
	}
	return d.addVolume(volumeSpec{Name: name, Projected: p}, at)
}
