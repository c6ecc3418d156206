package reloader

import (
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// edits returns what turns the workload into the podPlan. Additions come before
// removals, so that no list or map is empty on the way.
func (d *podPlan) edits() []manifest.Edit {
	edits := append(slices.Clone(d.guards), d.undoEdit())
	switch own := d.annotations().Get(checksumAnnotation); {
	case d.checksum != "":
		edits = append(edits, own.Set(d.checksum))
	case d.restored:
		edits = append(edits, own.Delete())
	default:
		edits = append(edits, deleteAnnotation(own))
	}
	for _, annotation := range d.dropped {
		// Its value follows the live config, which is free to change.
		edits = append(edits, annotation.Delete().Unguarded())
	}
	spec := d.PodSpec()
	switch shared := spec.Get("shareProcessNamespace"); {
	case d.sharesProcesses:
		edits = append(edits, shared.Set(true))
	case d.undo.WasFalse:
		edits = append(edits, shared.Set(false))
	case d.undo.ShareProcessNamespace:
		edits = append(edits, shared.Delete())
	}
	isOurVolume := func(v manifest.Value) bool {
		return isOwnVolume(v.Get("name").Str()) || slices.Contains(d.staleVolumes, v.Get("name").Str())
	}
	for _, m := range d.containers {
		edits = slices.Concat(edits, m.syncStart(), m.syncMounts())
	}
	isOurs := func(c manifest.Value) bool { return servedBy(kube.Container{Value: c}) != "" }
	nameOf := func(c containerSpec) string { return c.Name }
	return slices.Concat(edits,
		syncNamed(spec.Get("initContainers"), isOurs, d.inits, nameOf),
		syncNamed(spec.Get("containers"), isOurs, d.sidecars, nameOf),
		syncNamed(spec.Get("volumes"), isOurVolume, d.newVolumes, func(v manifest.Value) string { return v.Get("name").Str() }),
	)
}

// syncStart gives the container its command line, and the variable that holds its flags.
func (m *podContainer) syncStart() []manifest.Edit {
	edits := slices.Concat(syncWords(m.Get("command"), m.command), syncWords(m.Get("args"), m.args))
	if m.variable.Name == "" {
		return edits
	}
	for _, item := range slices.Backward(m.Get("env").Items()) {
		if item.Get("name").Str() == m.variable.Name {
			return append(edits, item.Get("value").Set(m.variable.Value))
		}
	}
	return append(edits, m.Get("env").Append(m.variable))
}

// syncWords makes a command line the given words.
func syncWords(list manifest.Value, words []string) []manifest.Edit {
	if len(words) == 0 && list.Len() > 0 {
		return []manifest.Edit{list.Delete()}
	}
	var edits []manifest.Edit
	for _, item := range list.Items()[min(len(words), list.Len()):] {
		edits = append(edits, item.Delete().OverVariable())
	}
	for i, word := range words {
		if i >= list.Len() {
			edits = append(edits, list.Append(word))
		} else if item := list.Index(i); item.Str() != word {
			edits = append(edits, item.Set(word).OverVariable()) // a script keeps its variables
		}
	}
	return edits
}

// syncNamed makes our items of a list the wanted ones, and leaves the others alone.
func syncNamed[T any](list manifest.Value, isOurs func(manifest.Value) bool, wanted []T, nameOf func(T) string) []manifest.Edit {
	var edits []manifest.Edit
	stale := slices.DeleteFunc(list.Items(), func(item manifest.Value) bool { return !isOurs(item) })
	if len(wanted) == 0 && len(stale) > 0 && len(stale) == list.Len() {
		return []manifest.Edit{list.Delete()}
	}
	inserted := 0
	for n, want := range wanted {
		if i := slices.IndexFunc(stale, func(item manifest.Value) bool { return item.Get("name").Str() == nameOf(want) }); i >= 0 {
			if !sameButForNulls(stale[i], valueOf(want)) {
				edits = append(edits, stale[i].Set(want))
			}
			stale = slices.Delete(stale, i, i+1)
		} else if next := slices.IndexFunc(list.Items(), func(item manifest.Value) bool {
			return slices.ContainsFunc(wanted[n+1:], func(later T) bool { return item.Get("name").Str() == nameOf(later) })
		}); next >= 0 { // init containers run in their order
			edits = append(edits, list.Insert(next+inserted, want))
			inserted++
		} else {
			edits = append(edits, list.Append(want))
		}
	}
	for _, item := range stale {
		edits = append(edits, item.Delete())
	}
	return edits
}

// sameButForNulls compares as Kubernetes does, to which a null field is a missing one.
func sameButForNulls(a, b manifest.Value) bool {
	switch {
	case a.Type() != b.Type():
		return false
	case a.Type() == manifest.List:
		return slices.EqualFunc(a.Items(), b.Items(), sameButForNulls)
	case a.Type() != manifest.Map:
		return !a.Exists() || a.Equal(b)
	}
	for key, field := range a.Fields() {
		if !sameButForNulls(field, b.Get(key)) {
			return false
		}
	}
	for key, field := range b.Fields() {
		if field.Exists() && !a.Has(key) {
			return false
		}
	}
	return true
}

func (m *podContainer) syncMounts() []manifest.Edit {
	var edits []manifest.Edit
	list := m.Get("volumeMounts")
	stale := list.Items()
	for _, want := range m.realMounts() {
		i := slices.IndexFunc(stale, func(item manifest.Value) bool {
			return mountPath(item) == want.Path && item.Get("name").Str() == want.Name
		})
		switch {
		case i >= 0:
			stale = slices.Delete(stale, i, i+1)
		case m.hasMountBelow(want.Path): // not every runtime sorts them
			edits = append(edits, list.Insert(0, want))
		default:
			edits = append(edits, list.Append(want))
		}
	}
	for _, item := range stale {
		edits = append(edits, item.Delete())
	}
	return edits
}
