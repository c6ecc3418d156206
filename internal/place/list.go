package place

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
)

func listKey(form export.Form) string {
	if form == export.HelmRelease {
		return "postRenderers"
	}
	return "patches"
}

// listedPatches returns all patches of a HelmRelease or a Flux Kustomization, in order.
func listedPatches(o *manifest.Object, form export.Form) []manifest.Value {
	items := o.Get("spec", listKey(form)).Items()
	if form != export.HelmRelease {
		return items
	}
	var patches []manifest.Value
	for _, renderer := range items {
		patches = append(patches, renderer.Get("kustomize", "patches").Items()...)
	}
	return patches
}

func ourPatches(o *manifest.Object, form export.Form) []manifest.Value {
	return slices.DeleteFunc(listedPatches(o, form), func(patch manifest.Value) bool { return !mark.IsPatch(patch.Get("patch").Str()) })
}

func (p *Placer) listPlace(document *manifest.Object, form export.Form) *place {
	return p.placeOf(document, func(pl *place) {
		pl.form, pl.file, pl.document = form, document.File().Name, document
		for _, listed := range ourPatches(document, form) {
			e := export.Entry{Text: listed.Get("patch").Str()}
			_ = listed.Get("target").Decode(&e.Target) // what cannot be read equals no patch, and is replaced
			e.Rules = mark.Read(e.Text).Rules
			pl.store(e)
		}
	})
}

// isLast reports whether nothing of the user's comes after our patches in the document.
func (pl *place) isLast() bool {
	all := listedPatches(pl.document, pl.form)
	first := slices.IndexFunc(all, func(patch manifest.Value) bool { return mark.IsPatch(patch.Get("patch").Str()) })
	if first < 0 || len(pl.stored) == 0 {
		return true
	}
	list := pl.document.Get("spec", listKey(pl.form))
	alone := pl.form != export.HelmRelease || all[first].Path()[len(list.Path())].Index == list.Len()-1 && list.Index(list.Len()-1).Get("kustomize").Len() == 1
	return alone && len(all)-first == len(ourPatches(pl.document, pl.form))
}

// A listEdit makes some patches our only ones in a document, and its last.
type listEdit struct {
	document *manifest.Object
	form     export.Form
	patches  []export.Entry
}

// edited returns a copy of a file with the edits in it.
func (p *Placer) edited(path string, edits []listEdit) (*manifest.File, error) {
	f, err := manifest.Parse(p.repo.Shown(path), p.repo.Data(path))
	if err != nil {
		return nil, err
	}
	copies, position := f.Objects(), map[*manifest.Object]int{}
	for i, o := range p.repo.Objects(path) {
		position[o] = i
	}
	for _, e := range edits {
		if _, err := manifest.Apply(e.on(copies[position[e.document]]), nil); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// A writtenPatch has its target first, where a reader looks for it.
type writtenPatch struct {
	Target *types.Selector `json:"target"`
	Patch  string          `json:"patch"`
}

type writtenRenderer struct {
	Kustomize struct {
		Patches []writtenPatch `json:"patches"`
	} `json:"kustomize"`
}

// entries returns what goes at the end of the list.
func (e listEdit) entries() []any {
	var (
		entries  []any
		renderer writtenRenderer
	)
	for _, p := range e.patches {
		entries = append(entries, writtenPatch{&p.Target, p.Text})
		renderer.Kustomize.Patches = append(renderer.Kustomize.Patches, writtenPatch{&p.Target, p.Text})
	}
	if e.form == export.HelmRelease && len(entries) > 0 {
		return []any{renderer}
	}
	return entries
}

func (e listEdit) on(o *manifest.Object) []manifest.Edit {
	list, entries := o.Get("spec", listKey(e.form)), e.entries()
	var edits []manifest.Edit
	var ours []manifest.Value // the entries that hold nothing of the user's
	for _, item := range list.Items() {
		patches := item.Get("kustomize", "patches").Items()
		marked := slices.DeleteFunc(slices.Clone(patches), func(p manifest.Value) bool { return !mark.IsPatch(p.Get("patch").Str()) })
		if mark.IsPatch(item.Get("patch").Str()) || len(marked) > 0 && len(marked) == len(patches) && item.Get("kustomize").Len() == 1 {
			ours = append(ours, item)
			continue
		}
		for _, patch := range marked {
			edits = append(edits, patch.Delete())
		}
	}
	switch {
	case len(ours) < list.Len():
	case len(entries) > 0:
		return []manifest.Edit{list.Set(entries)}
	case len(ours) > 0:
		return []manifest.Edit{list.Delete()}
	}
	// Entries that are at the end already are rewritten only where they differ.
	for _, item := range ours {
		if fromEnd := list.Len() - item.Path()[len(list.Path())].Index; fromEnd <= len(ours) && len(entries) > 0 {
			edits, entries = append(edits, item.Set(entries[0])), entries[1:]
		} else {
			edits = append(edits, item.Delete())
		}
	}
	for _, entry := range entries {
		edits = append(edits, list.Append(entry))
	}
	return edits
}
