package place

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/secret"
)

// A unit is a rendered one, and what is to be written for it.
type unit struct {
	*render.Unit

	place   *place        // where its repairs are written
	later   int           // how many of an overlay's post-renderers run after ours
	bases   []*place      // the Components that reach it through its bases
	ignored func() string // why its Component would not reach the cluster

	holds  holds
	dirty  bool // the result is not of the present holds
	varied bool // its repairs have been tried on other renders

	result *engine.Result
	repairs
	exported string // the fixes that the repairs were made from
}

// A repair is all that is written for one object: its patches, or the object itself if it is new.
type repair struct {
	ref           manifest.Ref
	before, after manifest.Value
	patches       []export.Entry
	evidence      bool // its patch only tests what the repair of another object rests on
}

func (a *repair) target() types.Selector { return a.patches[0].Target }

// A repairKey is the same for repairs that cannot stand in one place together.
type repairKey struct {
	target  types.Selector
	created manifest.Ref
}

func (a *repair) key() repairKey {
	if a.patches == nil {
		return repairKey{created: a.ref}
	}
	return repairKey{target: a.target()}
}

// madeBy reports whether some patches, which may be another unit's, make the repair.
func (a *repair) madeBy(patches []export.Entry) bool {
	return len(patches) > 0 && (slices.EqualFunc(patches, a.patches, export.Entry.Same) || a.after.Exists() && export.Gives(patches, a.before, a.after) == nil)
}

// serves reports whether writing a repair makes another, which may be missing.
func (a *repair) serves(other *repair) bool {
	return other != nil && (other.madeBy(a.patches) || a.patches == nil && a.after.Equal(other.after))
}

type repairs struct {
	list  []*repair
	byKey map[repairKey]*repair
}

// export turns a unit's fixes into patches. It holds back what cannot be
// exported, and the rules must then run again, since the other repairs may differ.
func (p *Placer) export(u *unit, result *engine.Result) {
	if u.result, u.dirty = result, false; u.InFiles() {
		return
	}
	var fixes strings.Builder
	for _, f := range slices.Concat(result.Findings, result.Foreign) {
		if f.Repaired() && slices.ContainsFunc(f.Changes, u.isChangedBy) {
			fixes.WriteString(fixKey(f.Rule, f.Changes))
		}
	}
	if fixes.String() == u.exported {
		return
	}
	if u.exported, u.repairs = fixes.String(), (repairs{}); u.exported == "" {
		return
	}
	var err error
	u.repairs, err = p.repairsOf(u, result)
	if refusal, ok := errors.AsType[*export.RefusalError](err); ok {
		for _, obstacle := range refusal.Obstacles {
			u.holdObject(refOf(obstacle.Object), p.repo.Explain(obstacle.Cause))
		}
	} else if err != nil {
		u.holdObject(manifest.Ref{}, "no patch could be made ("+p.repo.Explain(err.Error())+")")
	}
	for _, a := range u.list {
		if text, _ := a.after.MarshalJSON(); a.patches == nil && bytes.Contains(text, []byte(secret.Placeholder)) || slices.ContainsFunc(a.patches, holdsPlaceholder) {
			u.holdObject(a.ref, "its patch would hold a value that comes from a Secret, or is not in the repository")
		}
	}
	if !u.dirty {
		u.checkOnRelease()
	}
	if u.dirty {
		u.exported, u.repairs = "?", repairs{}
	}
}

func holdsPlaceholder(e export.Entry) bool { return strings.Contains(e.Text, secret.Placeholder[1:]) } // $ may be escaped

func (u *unit) isChangedBy(c manifest.Change) bool {
	return c.Op != manifest.Require && slices.Contains(u.Files, c.Object.File())
}

func (p *Placer) repairsOf(u *unit, result *engine.Result) (repairs, error) {
	all := repairs{byKey: map[repairKey]*repair{}}
	exported, err := export.New(result, u.place.form, u.base())
	if err != nil {
		return all, err
	}
	requests := p.requests.of(u, result)
	for _, patch := range exported.Patches() {
		entry, o := patch.Entry, patch.Object
		header := mark.Header{Rules: entry.Rules, Lasting: patch.Lasting}
		if !patch.Lasting {
			header.Requests = requests[o]
		}
		if u.place.form != export.Component || header.Lasting || header.Requests != nil {
			entry.Text = header.String() + entry.Text
		}
		if last := len(all.list) - 1; last < 0 || all.list[last].ref != o.OriginalRef() {
			all.list = append(all.list, &repair{ref: o.OriginalRef(), before: o.Original(), evidence: !o.Changed()})
		}
		a := all.list[len(all.list)-1]
		if a.patches = append(a.patches, entry); !o.Removed() {
			a.after = o.Root()
		}
	}
	for _, o := range exported.Created() {
		all.list = append(all.list, &repair{ref: o.Ref, after: o.Root()})
	}
	for _, a := range all.list {
		all.byKey[a.key()] = a
	}
	return all, nil
}

// base returns the kustomization that a build's patches will be part of.
func (u *unit) base() *export.Base {
	if u.Build == nil {
		return nil
	}
	k := *u.Build.Kustomization
	base := &export.Base{Dir: k.Dir}
	if u.place.form == export.Component {
		base.Out, base.Lasting = export.Folder(u.place.dir), u.place.lasting
		if listed(&k, u.place.dir) < 0 { // before Flux's own components
			k.Components = append(slices.Clip(k.Components), filepath.Base(u.place.dir))
		}
	}
	base.Options = u.Build.Options(u.Build.Disk(&k))
	for _, input := range u.Build.Inputs.Kustomizations {
		if !mark.IsComponent(input.Dir) {
			base.Note(input.Kustomization)
		}
	}
	return base
}

// checkOnRelease runs the patches on the chart's output where they may not find it as the rules did:
// before a later post-renderer, before namespaces are filled in, or with values that were masked.
func (u *unit) checkOnRelease() {
	var patches []types.Patch
	byNamespace := false
	for _, a := range u.list {
		for _, e := range a.patches {
			patches, byNamespace = append(patches, e.Patch()), byNamespace || e.Target.Namespace != ""
		}
	}
	if u.Release == nil || u.later == 0 && u.Revealed == nil && !byNamespace {
		return
	}
	reason := "its patch does not apply to the chart's own output"
	if u.later > 0 {
		reason = "an overlay appends a post-renderer that would run after ours, and give another result"
	}
	text, err := u.Release.Patched(patches, u.later)
	f, unreadable := manifest.Parse("", text)
	if err != nil || unreadable != nil {
		u.holdObject(manifest.Ref{}, reason)
		return
	}
	got := map[string]manifest.Value{}
	for _, o := range f.Objects() {
		got[o.String()] = o.Root()
	}
	for _, a := range u.list {
		name := manifest.Ref{Kind: a.ref.Kind, Namespace: a.ref.Namespace, Name: a.after.Get("metadata", "name").Str()}
		if a.after.Exists() && slices.ContainsFunc(compare.Values(a.after, got[fmt.Sprint(name)]), func(d compare.Difference) bool {
			return !d.Before.Unknown() || !got[fmt.Sprint(name)].Exists()
		}) {
			u.holdObject(a.ref, reason)
		}
	}
}
