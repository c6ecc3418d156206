package repo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// A unit is a build's own objects, or the render of one of its releases.
type unit struct {
	name    string
	build   *build
	release *release
	text    []byte
	renders [2][]byte // see source.Delivery
	err     error     // why it is not inspected

	place   *place   // where its repairs are written
	later   int      // how many of an overlay's post-renderers run after ours
	bases   []*place // the Components that reach it through its bases
	variant string   // for a second render, which only tests the first one's repairs: how it differs
	varied  bool     // those have been made

	holds   holds
	rerun   bool // the result is not of the present holds
	result  *engine.Result
	export  *export.Export
	repairs []repair
}

// A repair is all that is written for one object: its patches, or the object itself if it is new.
type repair struct {
	object  *manifest.Object
	patches []types.Patch
}

func (a repair) equal(b repair) bool {
	return slices.EqualFunc(a.patches, b.patches, samePatch) && (len(a.patches) > 0 || a.object.Root().Equal(b.object.Root()))
}

// samePatch allows for what a formatter does to the end of a block of text.
func samePatch(a, b types.Patch) bool {
	return a.Target != nil && b.Target != nil && *a.Target == *b.Target && strings.TrimSpace(a.Patch) == strings.TrimSpace(b.Patch)
}

func (r *repository) makeUnits() {
	for _, c := range r.clusters {
		for _, b := range c.builds {
			u := &unit{name: b.name, build: b, text: b.text, renders: b.renders, err: b.err}
			if b.isFlux() {
				u.name += " in " + c.name
			}
			r.units = append(r.units, u)
			r.placeBuild(u)
			for _, o := range b.objects {
				if isHelmRelease(o) {
					rel, ref, err := r.release(built{o, b})
					u := &unit{name: fmt.Sprint(ref, " in ", c.name), build: b, release: rel, err: err}
					r.units = append(r.units, u)
					r.placeInList(u, rel.built, export.HelmRelease)
				}
			}
		}
	}
	r.sharePlaces()
}

// inspect runs the rules on a unit and exports their repairs. It holds back what
// cannot be exported and tries again, since the other repairs may then differ.
func (r *repository) inspect(u *unit) error {
	for u.rerun = true; u.rerun; {
		u.rerun, u.export, u.repairs = false, nil, nil
		input, cfg, err := r.input(u)
		if err != nil {
			return err
		}
		if u.result, err = runUnit(cfg, input); err != nil || !slices.ContainsFunc(u.result.Findings, engine.Finding.Repaired) {
			return err
		}
		if u.place == nil {
			return errors.New("a repair was not held back") // holds.all is set for such a unit
		}
		u.export, err = export.New(u.result, u.place.form, r.base(u))
		if refusal, ok := errors.AsType[*export.RefusalError](err); ok {
			for _, obstacle := range refusal.Obstacles {
				u.hold(obstacle.Object, r.explain(obstacle.Cause))
			}
		} else if err != nil {
			u.hold(nil, "no patch could be made ("+r.explain(err.Error())+")")
		} else {
			u.collectRepairs()
			r.checkOrder(u)
		}
	}
	return nil
}

// input opens the unit afresh, with the config that the repository gives it.
func (r *repository) input(u *unit) (*source.Unit, transformers.Config, error) {
	cfg := r.config // the same for every form, given the unit's delivery
	var input *source.Unit
	if u.release == nil && u.build.kustomization == nil {
		var err error
		if input, err = source.Paths(u.build.inputs.resources, nil); err != nil {
			return nil, cfg, err
		}
	} else {
		f, err := manifest.Open(u.name, u.text)
		if err != nil {
			return nil, cfg, err
		}
		f.Generated, f.Namespace = true, u.namespace()
		input = source.Of(f)
	}
	input.Hold, input.Destination, input.Delivery.Renders = u.holds.explain, source.Patches, u.renders
	switch {
	case u.release != nil:
		input.Delivery.Applier = source.Helm
	case u.build.isFlux():
		input.Delivery.Repository, input.Delivery.PostBuild, cfg.For = true, u.build.variables.postBuild(), "flux"
	default:
		input.Delivery.Repository = slices.ContainsFunc(u.build.objects, isHelmRelease)
	}
	return input, cfg, nil
}

// base returns the kustomization that a build's patches will be part of.
func (r *repository) base(u *unit) *export.Base {
	if u.release != nil {
		return nil
	}
	k := *u.build.kustomization
	base := &export.Base{Dir: k.dir}
	if u.place.form == export.Component {
		base.Out = export.Folder(u.place.dir)
		if k.listed(u.place.dir) < 0 { // before Flux's own components
			k.Components = append(slices.Clip(k.Components), filepath.Base(u.place.dir))
		}
	}
	base.Options = r.kustomizeOptions(u.build, r.disk(u.build, &k))
	return base
}

func (u *unit) collectRepairs() {
	for _, p := range u.export.Patches() {
		patch := types.Patch{Target: &p.Target, Patch: p.Text}
		if u.place.form != export.Component {
			patch.Patch = marked(p)
		}
		if last := len(u.repairs) - 1; last >= 0 && u.repairs[last].object == p.Object {
			u.repairs[last].patches = append(u.repairs[last].patches, patch)
		} else {
			u.repairs = append(u.repairs, repair{p.Object, []types.Patch{patch}})
		}
		if u.release == nil {
			continue
		}
		if u.release.reveals(p.Text) {
			u.hold(p.Object, "its patch would hold a value from a Secret")
		}
		if kube.IsHook(p.Object) && u.release.spec.PostRenderStrategy == "nohooks" {
			u.hold(p.Object, "postRenderStrategy keeps hooks from post-renderers")
		}
	}
	for _, o := range u.export.Created() {
		u.repairs = append(u.repairs, repair{object: o})
	}
}

// checkOrder holds back the patches that give another result if they do not run
// last, where an overlay appends post-renderers to the list that ours is in.
func (r *repository) checkOrder(u *unit) {
	if u.later == 0 || u.rerun {
		return
	}
	var ours postRenderer
	for _, p := range u.export.Patches() {
		ours.Kustomize.Patches = append(ours.Kustomize.Patches, types.Patch{Target: &p.Target, Patch: p.Text})
	}
	rel := *u.release
	rel.spec.PostRenderers = slices.Insert(slices.Clone(rel.spec.PostRenderers), len(rel.spec.PostRenderers)-u.later, ours)
	got := map[manifest.Ref]manifest.Value{}
	if text, err := r.render(&rel, rel.values.Values); err == nil {
		if f, err := manifest.Parse(u.name, text); err == nil {
			for _, o := range f.Objects() {
				got[o.Ref] = o.Root()
			}
		}
	}
	for _, a := range u.repairs {
		if o := a.object; len(got) == 0 || !o.Removed() && !o.Root().Equal(got[o.Ref]) {
			u.hold(o, "an overlay appends a post-renderer that would run after ours, and give another result")
		}
	}
}

// objects returns those of an inspected unit, with the repairs.
func (u *unit) objects() []*manifest.Object {
	var objects []*manifest.Object
	for _, f := range u.result.Files {
		objects = append(objects, f.AllObjects()...)
	}
	return objects
}

func runUnit(cfg transformers.Config, unit *source.Unit) (*engine.Result, error) {
	result, err := run.Run(context.TODO(), unit.Snapshot(), cfg, run.Options{Preview: true})
	if err != nil {
		return nil, err
	}
	return result.Units[0], nil
}
