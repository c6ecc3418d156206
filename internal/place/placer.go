// Package place decides where in a repository each repair is written, and holds back what
// could not be written safely. Rules see the repository without our earlier patches. What
// would be written now is compared with what is there, so patches are updated and removed too.
package place

import (
	"context"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

// A Placer serves one run over a repository, as its run.Placer.
type Placer struct {
	// Broken, if set, returns the units that fail with the patches as they stand. That takes a render.
	Broken func() map[source.ID]bool

	repo     *render.Repository
	requests *Requests
	units    []*unit
	unitOf   map[*source.Unit]*unit
	lost     *unit // that could not be built, and may be meant for files that now seem applied by nothing
	places   []*place
	placed   map[any]*place // by document, or by kustomization file
	plain    []*plainFile
	changes  []Change // once the run is over
}

// New finds the place of each unit, and the patches that are there.
func New(ctx context.Context, repo *render.Repository, requests *Requests) *Placer {
	p := &Placer{repo: repo, requests: requests, unitOf: map[*source.Unit]*unit{}, placed: map[any]*place{}}
	for _, rendered := range repo.Units {
		u := &unit{Unit: rendered}
		p.units, p.unitOf[rendered.Unit], u.Hold = append(p.units, u), u, u.explain
		if p.choose(ctx, u); u.Release == nil && len(u.Files) == 0 && u.Definition != nil && (u.Status() == source.Broken || strings.Contains(u.Definition.Get("spec", "path").Str(), "${")) {
			p.lost = u
		}
	}
	p.share()
	p.findPlainFiles()
	for _, u := range p.units {
		requests.resumeFor(u)
	}
	return p
}

// Settle has the clusters judged until each place has only repairs that hold in all the units
// that it serves. Every round but the last holds back at least one more.
func (p *Placer) Settle(ctx context.Context, clusters [][]*source.Unit, judge run.Judge) ([][]*engine.Result, error) {
	results := make([][]*engine.Result, len(clusters))
	isDirty := func(cluster []*source.Unit) bool {
		return slices.ContainsFunc(cluster, func(u *source.Unit) bool { return p.unitOf[u].dirty })
	}
	for first := true; first || slices.ContainsFunc(clusters, isDirty); first = false {
		for i, cluster := range clusters {
			for again := first || isDirty(cluster); again; again = isDirty(cluster) {
				var err error
				if results[i], err = judge(cluster); err != nil {
					return nil, err
				}
				for _, result := range results[i] {
					p.export(p.unitOf[result.Unit], result)
				}
			}
		}
		for _, pl := range p.places {
			p.reconcile(pl)
		}
		for _, f := range p.plain {
			p.agreeOn(f)
		}
		if slices.ContainsFunc(clusters, isDirty) {
			continue
		}
		for _, cluster := range clusters {
			if err := p.vary(ctx, cluster, judge); err != nil {
				return nil, err
			}
		}
	}
	return results, ctx.Err()
}
