package reloader

import (
	"path"
	"slices"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A podPlan is a pod as it should be. It starts as the pod without anything that an
// earlier run added, so that a first run and an update are the same work; edits
// then gives the difference from the pod as it is.
type podPlan struct {
	kube.Workload
	catalog
	cfg Config
	// named says that the user asked for this very workload, and rollOnly that they asked only for roll.
	named, rollOnly bool
	// forPatches says that our checksum will be a constant, so a chart's own stays wherever it may cover what does not reload.
	forPatches bool

	volumes    map[string]*container.Volume
	containers []*podContainer
	// marked says that an earlier run left something, and hasOurContainers that this includes a container.
	marked, hasOurContainers bool
	undo                     undo

	sidecars, inits []containerSpec
	newVolumes      []manifest.Value
	staleVolumes    []string // projections of ours that are to go
	sharesProcesses bool
	restored        bool // the chart's checksums come back
	checksum        string
	unhashed        []string         // the frozen Secrets that only the setting keeps out of it
	unfilled        []string         // the sources with variables whose values it cannot cover
	dropped         []manifest.Value // the chart's checksums
	guards          []manifest.Edit  // what an exported patch must check
	steps, notes    []string         // the changes, in the user's words
}

// A podContainer is one of the pod's own containers.
type podContainer struct {
	container.Container
	init          bool
	command, args []string
	variable      variable // one that it is to get
	mounts        []mount
	linkTargets   []mount // where its linked mounts lead
	app           *app    // set if it reloads in place
}

func newPlan(w kube.Workload, sources catalog, cfg Config, r request) *podPlan {
	d := &podPlan{Workload: w, catalog: sources, cfg: cfg, named: r.named(), volumes: map[string]*container.Volume{}}
	d.marked = d.annotations().Has(checksumAnnotation) || d.undoField().Exists()
	d.readUndo()
	for _, spec := range w.PodSpec().Get("volumes").Items() {
		if name := spec.Get("name").Str(); !isOwnVolume(name) {
			d.volumes[name] = sources.Volume(w.Namespace, spec)
		}
	}
	var ours []kube.Container
	ordinary := w.Containers()
	for i, c := range slices.Concat(ordinary, w.InitContainers()) {
		if servedBy(c) != "" {
			ours, d.marked = append(ours, c), true
			continue
		}
		d.containers = append(d.containers, &podContainer{
			Container: sources.Read(c), init: i >= len(ordinary), mounts: d.mountsOf(c),
			command: c.Get("command").Strings(), args: c.Get("args").Strings(),
		})
	}
	d.hasOurContainers = len(ours) > 0
	d.rollOnly = !cfg.Auto && !r.named() && !r.annotated && !d.hasOurContainers
	for _, c := range ours {
		for _, m := range d.containers {
			if m.Name() == servedBy(c) || m.hasMountOf(c) {
				d.unlink(m, c)
				m.unexpand(c)
			}
		}
	}
	return d
}

// hasMountOf finds the app of an added container after the user has renamed the app.
func (m *podContainer) hasMountOf(ours kube.Container) bool {
	return slices.ContainsFunc(ours.Get("volumeMounts").Items(), func(item manifest.Value) bool {
		name := item.Get("name").Str()
		_, shared := kube.Named(m.Get("volumeMounts"), name)
		return shared && isOwnVolume(name)
	})
}

func (d *podPlan) annotations() manifest.Value { return d.Pod().Get("metadata", "annotations") }

// mountsOf returns the container's mounts, without ours.
func (d *podPlan) mountsOf(c kube.Container) []mount {
	var mounts []mount
	for _, item := range c.Get("volumeMounts").Items() {
		m := d.mount(VolumeMount{
			Name: item.Get("name").Str(), MountPath: mountPath(item),
			SubPath: item.Get("subPath").Str(), ReadOnly: item.Get("readOnly").IsTrue(),
		})
		m.Spec = item
		if !isOwnVolume(m.Name) && !container.Within(m.Path, ownDir) {
			mounts = append(mounts, m)
		}
	}
	return mounts
}

func mountPath(item manifest.Value) string { return path.Join("/", item.Get("mountPath").Str()) }

func (d *podPlan) mount(spec VolumeMount) mount {
	return mount{Mount: container.NewMount(d.volumes[spec.Name], spec.MountPath, spec.SubPath), Name: spec.Name, ReadOnly: spec.ReadOnly}
}

// addVolume adds a volume under the name, or a numbered one, and returns a mount of it.
func (d *podPlan) addVolume(spec volumeSpec, at string) mount {
	spec.Name = kube.DNSLabel.Free(func(name string) bool { return d.volumes[name] != nil }, spec.Name)
	value := valueOf(spec)
	d.newVolumes = append(d.newVolumes, value)
	d.volumes[spec.Name] = d.Volume(d.Namespace, value)
	return d.mount(VolumeMount{Name: spec.Name, MountPath: at})
}

// addScratch adds an emptyDir in memory: one on disk would keep the cluster
// autoscaler from draining the node.
func (d *podPlan) addScratch(name, at string) mount {
	return d.addVolume(volumeSpec{Name: name, EmptyDir: &emptyDir{Medium: "Memory"}}, at)
}

// running returns the containers that run for the pod's whole life.
func (d *podPlan) running() []*podContainer {
	return slices.DeleteFunc(slices.Clone(d.containers), func(m *podContainer) bool { return !m.keepsRunning() })
}

func (d *podPlan) hasContainer(name string) bool {
	return slices.ContainsFunc(d.containers, func(m *podContainer) bool { return m.Name() == name }) ||
		slices.ContainsFunc(slices.Concat(d.sidecars, d.inits), func(c containerSpec) bool { return c.Name == name })
}
