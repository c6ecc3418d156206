package render

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/helm"
)

// A Variation is a way in which the cluster's render of a release may differ from ours.
type Variation int

// The variations.
const (
	Again     Variation = iota // another install, with other random values
	Upgrade                    // the upgrade that a new patch causes, at the source's next revision
	Found                      // that upgrade, in a cluster that has whatever the chart looks up
	Variables                  // after an edit to its variables
)

// An Other is a render that differs from ours, or the error of one.
type Other struct {
	Variation Variation
	Text      []byte
	Err       error
}

// Vary renders each of some releases in the other ways.
func Vary(releases []*Unit) [][]Other {
	others, position := make([][]Other, len(releases)), map[*Unit]int{}
	for i, u := range releases {
		position[u] = i
	}
	inParallel(releases, func(u *Unit) {
		for _, v := range []Variation{Again, Upgrade, Found, Variables} {
			if text, err := u.Release.vary(v); text != nil || err != nil {
				others[position[u]] = append(others[position[u]], Other{v, text, err})
			}
		}
		u.Release.rotated = u.Release.rotatedSecret()
	})
	return others
}

// vary returns nil if the variation makes no difference.
func (r *Release) vary(v Variation) ([]byte, error) {
	request, values, chart := r.request, r.values.Values, r.request.Chart
	next := r.source.suffix.Next().Version(chart.Version)
	switch {
	case v == Again && (chart.MayVary() || request.Upgrade && chart.ReadsCluster()):
		request.Upgrade, request.Live = false, nil
	case v == Upgrade && (chart.ReadsCluster() || next != request.Version):
		request.Upgrade, request.Live, request.Version = true, r.text, next
	case v == Found && chart.ReadsCluster():
		request.Upgrade, request.Live, request.FindsAll = true, r.text, true
	case v == Variables && r.otherVariables != nil:
		values, request.NoSchema = r.otherVariables, true
	default:
		return nil, nil
	}
	out, err := r.produce(request, values, r.Spec, 1)
	if err != nil || bytes.Equal(out.text, r.text) {
		return nil, err
	}
	return out.text, nil
}

// Patched returns the release's objects with a post-renderer of these patches, before the last few of its own.
func (r *Release) Patched(patches []types.Patch, later int) ([]byte, error) {
	var ours flux.PostRenderer
	ours.Kustomize.Patches = patches
	spec := r.Spec
	spec.PostRenderers = slices.Insert(slices.Clone(spec.PostRenderers), len(spec.PostRenderers)-later, ours)
	documents, _, err := r.documents(r.request, r.values.Values, spec, 0)
	if err != nil {
		return nil, err
	}
	return helm.Stream(documents)
}

// KeepsOlderChart reports whether the chart has changed in git since its version did, so that Flux has an older copy.
func (r *Release) KeepsOlderChart(ctx context.Context) bool {
	const versionLine = "^version:"
	g, dir := r.pass.Git, r.source.path
	if g == nil || !r.source.byVersion || !isDir(dir) || !within(g.Root, dir) {
		return false
	}
	older, _ := r.pass.olderCharts.LoadOrStore(dir, sync.OnceValue(func() bool {
		metadata := filepath.Join(dir, "Chart.yaml")
		bumped := g.LastChange(ctx, metadata, versionLine)
		return bumped != "" && g.Differs(ctx, bumped, dir, "") && !g.Differs(ctx, bumped, metadata, versionLine)
	}))
	return older.(func() bool)()
}
