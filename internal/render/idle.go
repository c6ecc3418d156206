package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/source"
)

// This file finds the patches and values that change nothing.

// tripwire fails a build if its target matches anything, so kustomize itself says whether a target does.
const tripwire = "- {op: test, path: /kind, value: chartmend-tripwire}"

// A use is one unit's use of a patch. Overlays, Components and a parent's patches give one patch to many units.
type use struct {
	*Unit
	patch   types.Patch
	at      func() source.Location
	matches func() bool
}

// idlePatches returns the patches whose target matches no object in any unit that has them.
func (p *pass) idlePatches() map[*Unit][]source.IdlePatch {
	type key struct {
		target      types.Selector
		patch, path string
	}
	var keys []key
	uses := map[key][]use{}
	for _, c := range p.clusters {
		for _, u := range c.units {
			for _, each := range u.patchUses() {
				if each.patch.Target == nil || mark.IsPatch(each.patch.Patch) {
					continue
				}
				k := key{*each.patch.Target, each.patch.Patch, each.patch.Path}
				if uses[k] = append(uses[k], each); len(uses[k]) == 1 {
					keys = append(keys, k)
				}
			}
		}
	}
	idle := map[*Unit][]source.IdlePatch{}
	for _, k := range keys {
		target, err := kube.NewTarget(k.target)
		mayMatch := func(each use) bool {
			if len(each.Objects()) == 0 || each.Stray || each.Uncertain != "" || each.Revealed != nil {
				return true
			}
			// Post-renderers see objects before they get their namespace.
			return (each.Release == nil || k.target.Namespace == "") && slices.ContainsFunc(each.Objects(), func(o *manifest.Object) bool {
				return target.Matches(o) && (each.Release == nil || !kube.FromCRDs(o.Template()) && (!kube.IsHook(o) || each.Release.HidesHooks == ""))
			})
		}
		if err == nil && !strings.Contains(k.target.String(), "${") && !slices.ContainsFunc(uses[k], mayMatch) && !slices.ContainsFunc(uses[k], func(each use) bool { return each.matches() }) {
			first := uses[k][0]
			idle[first.Unit] = append(idle[first.Unit], source.IdlePatch{Target: k.target, Location: first.at()})
		}
	}
	return idle
}

func (u *Unit) patchUses() (uses []use) {
	inDefinition := func(pointer string, args ...any) func() source.Location {
		return func() source.Location {
			return u.Held.In.Locate(u.Held.Ref, u.Held.Root().AtPointer(fmt.Sprintf(pointer, args...)).Path())
		}
	}
	if r := u.Release; r != nil {
		for i, renderer := range r.Spec.PostRenderers {
			for j, patch := range renderer.Kustomize.Patches {
				uses = append(uses, use{u, patch, inDefinition("/spec/postRenderers/%d/kustomize/patches/%d", i, j), func() bool { return r.trips(i, j) }})
			}
		}
	}
	if u.Build == nil {
		return uses
	}
	for _, k := range u.Build.Inputs.Kustomizations {
		for j, patch := range k.Patches {
			// A patch for every object of a kind is often there for those to come.
			if mark.IsComponent(k.Dir) || patch.Target == nil || patch.Target.Name == "" {
				continue
			}
			own := k.Document.Get("patches").Len()
			at := func() source.Location {
				return source.Location{File: u.Build.pass.Shown(k.Path), Line: k.Document.Get("patches").Index(j).Line()}
			}
			if j >= own && u.Held.Object != nil {
				at = inDefinition("/spec/patches/%d", j-own)
			}
			uses = append(uses, use{u, patch, at, func() bool { return u.Build.trips(k, j) }})
		}
	}
	return uses
}

// trips reports whether the target of a kustomization's patch matches something.
func (b *Build) trips(k *kustomize.Kustomization, patch int) bool {
	disk := b.Disk(b.Kustomization)
	text, _ := disk.ReadFile(k.Path) // it has been built
	changed := kustomize.Decode(k.Path, text)
	if patch >= len(changed.Patches) {
		return true
	}
	changed.Patches[patch] = types.Patch{Target: changed.Patches[patch].Target, Patch: tripwire}
	disk.Set(k.Path, changed.Text())
	_, err := kustomize.Build(b.Kustomization.Dir, b.Options(disk))
	return err != nil
}

// trips reports whether the target of a post-renderer's patch matches something, or may in the cluster.
func (r *Release) trips(renderer, patch int) bool {
	spec := r.Spec
	spec.PostRenderers = slices.Clone(spec.PostRenderers)
	patches := slices.Clone(spec.PostRenderers[renderer].Kustomize.Patches)
	target := patches[patch].Target
	patches[patch], spec.PostRenderers[renderer].Kustomize.Patches = types.Patch{Target: target, Patch: tripwire}, patches
	generous := r.request
	generous.Upgrade, generous.FindsAll = true, true
	generous.APIVersions = slices.Concat(generous.APIVersions, r.request.Chart.APIs())
	for _, request := range []helm.Release{r.request, generous} {
		if _, _, err := r.documents(request, r.values.Values, spec, 0); err != nil {
			return true
		}
	}
	return r.values.Unknown
}

// idleValues returns the keys in a release's values that its chart cannot read.
func (u *Unit) idleValues() (idle []source.IdleValue) {
	r := u.Release
	if r == nil || len(u.Files) == 0 {
		return nil
	}
	reads, err := r.pass.helm.Reads(r.pass.ctx, r.request.Chart)
	if err != nil || r.values.Missing != "" { // those may be templates that read any other
		return nil
	}
	for _, text := range slices.Concat(r.values.Strings(), r.request.Defaults.Strings()) {
		reads.Note([]byte(text)) // tpl may run it
	}
	values := r.values.Values
	if r.values.FromSecret {
		values = r.Spec.Values
	}
	unread := reads.Unread(values)
	if len(unread) == 0 {
		return nil
	}
	// The text of a template does not show every way to a value, so a render without them must agree.
	rest := r.values.Map(func(scalar any) any { return scalar })
	for _, each := range unread {
		rest.Delete(each.Path)
	}
	with, err := r.render(r.request, r.values.Values, 0)
	without, failed := r.render(r.request, rest, 0)
	if err != nil || failed != nil || !slices.EqualFunc(with.Templates, without.Templates, func(a, b helm.File) bool {
		return bytes.Equal(a.Text, b.Text) || r.request.Chart.MayVary() && len(a.Text) == len(b.Text)
	}) {
		return nil
	}
	for _, each := range unread {
		at := u.Entry
		if written := u.Held.Get("spec", "values").Get(each.Path...); written.Exists() {
			at = u.Held.In.Locate(u.Held.Ref, written.Path())
		}
		idle = append(idle, source.IdleValue{Key: strings.Join(each.Path, "."), Likely: each.Likely, Location: at})
	}
	return idle
}

func (u *Unit) noteIdle(patches func() map[*Unit][]source.IdlePatch) {
	u.IdlePatches = func() []source.IdlePatch { return patches()[u] }
	u.IdleValues = sync.OnceValue(u.idleValues)
}
