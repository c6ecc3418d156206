package reloader

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/watch"
)

// link makes subPath files live in a directory whose other files the app needs,
// as Elastic's operator does for Logstash: an init container copies the directory
// into an emptyDir, and puts links to a mount that updates in the files' places.
func (d *podPlan) link(m *podContainer, dir string) {
	if _, covered := holding(m.mounts, dir); covered || !d.canRunIn(m) || d.onWindows() {
		return
	}
	// A file in another mount would hide its link.
	exposed := func(mt mount) bool {
		_, nested := holding(m.mounts, path.Dir(mt.Path))
		return container.Within(mt.Path, dir) && !nested
	}
	if !slices.ContainsFunc(m.mounts, func(mt mount) bool { return exposed(mt) && m.couldBeLive(mt) }) {
		return
	}
	c := d.besideApp(m, kube.DNSLabel.Free(d.hasContainer, "link-config"))
	c.Resources = d.resources(m, smallMemory)
	c.VolumeMounts = []mount{d.addScratch(configVolume, configDir)}
	plan := watch.Link{Binary: d.supplyBinary(&c, m), ImageDir: dir, VolumeDir: configDir}
	var names []string
	slices.SortStableFunc(m.mounts, byPath)
	for i, mt := range m.mounts {
		switch f, single := mt.singleFile(); {
		case !single || !exposed(mt):
		case m.couldBeLive(mt):
			m.mounts[i].via = linked
			name := strings.TrimPrefix(mt.Path, dir+"/")
			names = append(names, name)
			plan.Links = append(plan.Links, watch.Symlink{File: name, Target: path.Join(mt.liveDir(), mt.SubPath)})
		case !f.Source.IsSecret(): // a copy would lose a Secret's owner and mode
			m.mounts[i].via = copied
			c.VolumeMounts = append(c.VolumeMounts, mt)
		}
	}
	m.mounts = append(m.mounts, d.mount(VolumeMount{Name: c.VolumeMounts[0].Name, MountPath: dir}))
	c.Command, c.Args = plan.Command(), c.literals(plan.Args())
	d.inits = append(d.inits, c)
	d.step("symlink %s into %s", enumerate(names), dir)
}

// addLinkTargets mounts each volume that is linked to. If that would show the app
// more than it sees, a projection of the linked keys stands in for the volume.
func (d *podPlan) addLinkTargets(m *podContainer) {
	byVolume := map[string][]mount{}
	for _, mt := range m.mounts {
		if mt.via == linked {
			byVolume[mt.Name] = append(byVolume[mt.Name], mt)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byVolume)) {
		links := byVolume[name]
		target := d.mount(VolumeMount{Name: name, MountPath: links[0].liveDir()})
		if !m.seesAllOf(target) {
			target = d.addProjection(linkedVolume, target.Path, links, func(mt mount) string { return mt.SubPath })
		}
		target.ReadOnly = true
		m.linkTargets = append(m.linkTargets, target)
	}
}

// seesAllOf reports whether the container's mounts already show every file that the mount
// would. A Secret counts only by listed keys, since a controller may add others.
func (m *podContainer) seesAllOf(whole mount) bool {
	seen := map[sourceKey]bool{}
	for _, mt := range m.mounts {
		for _, f := range mt.Files() {
			seen[sourceKey{f.Source, f.Key}] = true
		}
	}
	return !whole.Volume.Mixed && !slices.ContainsFunc(whole.Volume.Files, func(f container.File) bool {
		return f.Key == "" || f.Whole && f.Source.IsSecret() || !seen[sourceKey{f.Source, f.Key}]
	})
}

// unlink gives the app back the mounts that our init container c stands in for.
func (d *podPlan) unlink(m *podContainer, c kube.Container) {
	plan, ok := watch.ParseLink(c.Get("command").Strings(), plain(c.Get("args").Strings()))
	if !ok {
		return
	}
	former := d.mountsOf(c)
	for _, link := range plan.Links {
		name, subPath, _ := strings.Cut(strings.TrimPrefix(link.Target, liveDir+"/"), "/")
		former = append(former, d.mount(VolumeMount{Name: name, MountPath: path.Join(plan.ImageDir, link.File), SubPath: subPath}))
	}
	for _, mt := range former {
		// The user may since have removed the volume, or mounted something else there.
		if mt.Volume.Spec.Exists() && !slices.ContainsFunc(m.mounts, func(own mount) bool { return own.Path == mt.Path }) {
			m.mounts = append(m.mounts, mt)
		}
	}
}

func (m mount) liveDir() string { return path.Join(liveDir, m.Name) }

// realMounts returns the mounts that the container's spec lists.
func (m *podContainer) realMounts() []mount {
	return append(slices.DeleteFunc(slices.Clone(m.mounts), func(mt mount) bool { return mt.via != mounted }), m.linkTargets...)
}

func (m *podContainer) hasMountBelow(dir string) bool {
	return slices.ContainsFunc(m.mounts, func(mt mount) bool {
		return mt.via == mounted && mt.Path != dir && container.Within(mt.Path, dir)
	})
}

// hasShell trusts an unknown image that the user named a profile for, unless they
// also named another image for the sidecar.
func (m *podContainer) hasShell() bool {
	image := m.image()
	lacks := m.app.setup.Layout.NoShell || image.Registry == "cgr.dev" || image.Registry == "dhi.io" ||
		strings.Contains(image.Tag, "distroless") || strings.Contains(image.Tag, "scratch")
	return !lacks && (!m.app.Foreign || orZero(m.app.Sidecar).Image == "")
}

func byPath(a, b mount) int { return strings.Compare(a.Path, b.Path) }

// distinct sorts mounts, which puts a parent first, and keeps the first for each path.
func distinct(mounts []mount) []mount {
	slices.SortStableFunc(mounts, byPath)
	return slices.CompactFunc(mounts, func(a, b mount) bool { return byPath(a, b) == 0 })
}
