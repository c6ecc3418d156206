package reloader

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// An undo records our changes to the chart's own fields, which carry no mark. It is
// stored as JSON in undoAnnotation, so every later release must read it.
type undo struct {
	ShareProcessNamespace bool                      `json:"shareProcessNamespace,omitempty"` // we turned it on
	WasFalse              bool                      `json:"wasFalse,omitempty"`              // and the chart had it off
	Checksums             map[string]string         `json:"checksums,omitempty"`             // the chart's, which we dropped
	Volumes               []string                  `json:"volumes,omitempty"`               // the projections that we added
	Containers            map[string]*containerUndo `json:"containers,omitempty"`
}

type containerUndo struct {
	Flags     []string `json:"flags,omitempty"`     // that we added
	Variable  string   `json:"variable,omitempty"`  // that took the flags
	ImageArgs []string `json:"imageArgs,omitempty"` // the image's CMD, which we spelled out
	// Mounts holds the subPath mounts that a mount of each directory replaced.
	Mounts map[string][]VolumeMount `json:"mounts,omitempty"`
}

func (d *podPlan) undoField() manifest.Value { return d.Get("metadata", "annotations", undoAnnotation) }

// readUndo takes a record that it cannot read for none.
func (d *podPlan) readUndo() {
	if json.Unmarshal([]byte(d.undoField().Str()), &d.undo) != nil {
		d.undo = undo{}
	}
}

func (d *podPlan) undoOf(m *podContainer) *containerUndo {
	if d.undo.Containers == nil {
		d.undo.Containers = map[string]*containerUndo{}
	}
	if d.undo.Containers[m.Name()] == nil {
		d.undo.Containers[m.Name()] = &containerUndo{}
	}
	return d.undo.Containers[m.Name()]
}

// noteReplaced records that the directory's mount stands for the single ones.
func (d *podPlan) noteReplaced(m *podContainer, dir mount, singles []mount) {
	u := d.undoOf(m)
	if u.Mounts == nil {
		u.Mounts = map[string][]VolumeMount{}
	}
	u.Mounts[dir.Path] = nil
	for _, mt := range singles {
		u.Mounts[dir.Path] = append(u.Mounts[dir.Path], VolumeMount{Name: mt.Name, MountPath: mt.Path, SubPath: mt.SubPath, ReadOnly: mt.ReadOnly})
	}
	if dir.Name != singles[0].Name {
		d.undo.Volumes = append(d.undo.Volumes, dir.Name)
	}
}

// undoEdit stores the record. A patch needs none, since removing it undoes it.
func (d *podPlan) undoEdit() manifest.Edit {
	u := d.undo
	shared := d.PodSpec().Get("shareProcessNamespace")
	if d.sharesProcesses && !shared.IsTrue() {
		u.ShareProcessNamespace, u.WasFalse = true, shared.Exists()
	} else if !d.sharesProcesses {
		u.ShareProcessNamespace, u.WasFalse = false, false
	}
	u.Checksums = map[string]string{}
	maps.Copy(u.Checksums, d.undo.Checksums)
	for _, annotation := range d.dropped {
		u.Checksums[annotation.Key()] = annotation.Str()
	}
	if text, _ := json.Marshal(u); string(text) != "{}" && !d.forPatches { // it always marshals
		return d.undoField().Set(string(text))
	}
	return deleteAnnotation(d.undoField())
}

// deleteAnnotation leaves no empty map behind.
func deleteAnnotation(annotation manifest.Value) manifest.Edit {
	if annotation.Exists() && annotation.Parent().Len() == 1 {
		return annotation.Parent().Delete()
	}
	return annotation.Delete()
}

// withdraw serves the strategy none: it gives the workload back as the chart had it.
func (j job) withdraw(d *podPlan) {
	f := rule.Finding{
		Severity: rule.Info, Requested: true, At: d.Pod(),
		Message: "reloading is turned off for this workload", Remedy: "undo what chartmend changed",
	}
	if d.hasOurContainers && !d.undoField().Exists() { // an earlier release kept no record
		f.Remedy = "remove what chartmend added; to get the chart's checksum and other fields back, render it again"
	}
	for _, name := range slices.Sorted(maps.Keys(d.undo.Checksums)) {
		if annotation := d.annotations().Get(name); !annotation.Exists() {
			f.Fix, d.restored = append(f.Fix, annotation.Set(d.undo.Checksums[name])), true
		}
	}
	for _, m := range d.containers {
		if u := d.undo.Containers[m.Name()]; u != nil {
			f.Fix = append(f.Fix, m.removeFlags(u)...)
			d.restoreMounts(m, u)
			if slices.Equal(m.args, u.ImageArgs) {
				m.args = nil
			}
		}
	}
	for _, name := range d.undo.Volumes {
		inUse := func(m *podContainer) bool {
			return slices.ContainsFunc(m.mounts, func(mt mount) bool { return mt.Name == name })
		}
		if !slices.ContainsFunc(d.containers, inUse) {
			d.staleVolumes = append(d.staleVolumes, name)
		}
	}
	d.undo = undo{ShareProcessNamespace: d.undo.ShareProcessNamespace, WasFalse: d.undo.WasFalse}
	f.Fix = append(f.Fix, d.edits()...)
	j.Report(f)
}

// removeFlags takes our flags out of the command line, and returns the edit for those in a variable.
func (m *podContainer) removeFlags(u *containerUndo) []manifest.Edit {
	text := strings.Join(u.Flags, " ")
	if text == "" {
		return nil
	}
	without := func(s string) string { return strings.Replace(s, " "+text, "", 1) }
	for _, item := range m.Get("env").Items() {
		switch value := item.Get("value"); {
		case item.Get("name").Str() != u.Variable:
		case value.Str() != text:
			return []manifest.Edit{value.Set(without(value.Str()))}
		case m.Get("env").Len() == 1:
			return []manifest.Edit{m.Get("env").Delete()}
		default:
			return []manifest.Edit{item.Delete()}
		}
	}
	for i := range m.args {
		if end := i + len(u.Flags); end <= len(m.args) && slices.Equal(m.args[i:end], u.Flags) {
			m.args = slices.Delete(m.args, i, end)
			return nil
		}
	}
	for _, words := range [][]string{m.command, m.args} {
		for i, script := range words {
			words[i] = without(script)
		}
	}
	return nil
}

// restoreMounts leaves a directory's mount alone if the user has since removed a volume that it replaced.
func (d *podPlan) restoreMounts(m *podContainer, u *containerUndo) {
	for _, dir := range slices.Sorted(maps.Keys(u.Mounts)) {
		i := slices.IndexFunc(m.mounts, func(mt mount) bool { return mt.Path == dir })
		if i < 0 || slices.ContainsFunc(u.Mounts[dir], func(spec VolumeMount) bool { return d.volumes[spec.Name] == nil }) {
			continue
		}
		m.mounts = slices.Delete(m.mounts, i, i+1)
		for _, spec := range u.Mounts[dir] {
			m.mounts = append(m.mounts, d.mount(spec))
			if dir == movedDir {
				m.repoint(movedPath(spec.MountPath), spec.MountPath)
			}
		}
	}
}
