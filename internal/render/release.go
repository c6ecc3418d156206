package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/internal/source"
)

// A Release is how a unit is made from a chart.
type Release struct {
	Spec       flux.HelmRelease
	HidesHooks string // why post-renderers do not get its hooks

	MayHideHooks bool // the repository does not show whether they do

	// ChartComesFirst says that the chart has changed since the previous state through its source, and not the HelmRelease.
	// Unless the release was suspended, helm-controller may upgrade to it while the HelmRelease still lacks its NewPatches.
	ChartComesFirst bool
	NewPatches      []types.Patch

	pass      *pass
	namespace string // empty if the repository does not say
	source    chartSource
	request   helm.Release // with no values; its chart is filled in by the first render

	// For Argo CD, which only runs helm template. Its values may be in files of the chart.
	template    *argocd.Helm
	mergeValues func(*helm.Chart) (helm.Values, error)
	valueTexts  [][]byte

	values         flux.Values
	disguised      []helm.Values // with other values in its Secrets
	otherVariables helm.Values   // with other values in its variables, if it has any

	inputs digest // of all that its render depends on
	result
	err     error
	rotated string
}

// A result is a release's objects, as streams.
type result struct {
	text     []byte // with placeholders
	revealed []byte
}

// renderAll renders releases at once. A chart may ask for an API that another brings,
// so those that then find more are rendered again.
func (p *pass) renderAll(units []*Unit) []*Unit {
	units = slices.DeleteFunc(units, func(u *Unit) bool {
		// A destination gets its name later, and any chart may hold Applications for it.
		return p.Cluster != "" && u.cluster.destination == nil && u.Release.template == nil && !strings.HasPrefix(p.Cluster, u.ID.Cluster)
	})
	inParallel(units, func(u *Unit) {
		r := u.Release
		if r.request.Chart, r.request.Defaults, r.err = r.source.get(p); r.err == nil && r.template != nil {
			if r.values.Values, r.err = r.mergeValues(r.request.Chart); r.err != nil {
				r.request.Chart = nil
			}
		}
	})
	var done atomic.Int32
	for range 2 {
		changed := slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return u.Release.request.Chart == nil || !u.prepare() })
		inParallel(changed, func(u *Unit) {
			r := u.Release
			if before := p.previous()[u.ID]; u.isAsBefore(before) {
				r.result, r.err, u.Files = before.Release.result, nil, before.Files
				return
			}
			if u.Files, u.Fault = nil, nil; p.ctx.Err() == nil {
				r.result, r.err = r.produce(r.request, r.values.Values, r.Spec, 0)
			}
			if r.err == nil {
				u.hold(r.text, r.namespace)
			}
			if r.err == nil && (r.request.Upgrade || r.template != nil) && r.request.Chart.MayVary() { // only a second render shows what is random
				again, _ := r.produce(r.request, r.values.Values, r.Spec, 1)
				u.Delivery.Renders = [2][]byte{r.text, again.text}
			}
			p.progress(fmt.Sprintf("rendered %d of %d: %s", min(int(done.Add(1)), len(units)), len(units), u.ID))
		})
		for _, u := range changed {
			for _, o := range u.Objects() {
				u.cluster.apis.note(o, u)
			}
		}
	}
	for _, u := range units {
		if r := u.Release; r.err != nil {
			u.fail(r.err)
		} else if u.Uncertain = r.values.Missing; string(r.revealed) != string(r.text) {
			u.Revealed = r.revealed
		}
	}
	return units
}

// isAsBefore reports whether a release has just the objects that it had in the previous state.
func (u *Unit) isAsBefore(before *Unit) bool {
	if before == nil || before.Release == nil || len(before.Files) == 0 {
		return false
	}
	r, b := u.Release, before.Release
	return r.inputs == b.inputs && r.HidesHooks == b.HidesHooks && r.values.FromSecret == b.values.FromSecret &&
		(!r.values.Unknown || r.pass.AsItStands) && reflect.DeepEqual(r.Spec, b.Spec) && u.Delivery.Applier == source.Helm
}

// inParallel leaves it to Helm's client to bound its processes.
func inParallel(units []*Unit, work func(*Unit)) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, 16)
	for _, u := range units {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			work(u)
		})
	}
	wg.Wait()
}

// prepare completes a release's request from what is known of its cluster, and reports whether that changed it.
func (u *Unit) prepare() bool {
	r, p := u.Release, u.Release.pass
	if p.builtIn == nil {
		p.builtIn = append(builtInAPIs(p.options.KubeVersion), p.options.APIVersions...)
	}
	request := &r.request
	request.Version, request.KubeVersion = r.source.suffix.Version(request.Chart.Version), cmp.Or(r.kubeVersion(), schema.Version())
	request.APIVersions = u.cluster.apis.seenBy(u, slices.Concat(request.Chart.APIs(), helm.APIsIn(strings.Join(r.values.Strings(), " "))))
	if r.template != nil {
		request.APIVersions = append(request.APIVersions, r.template.APIVersions...)
	}
	request.NoSchema = request.NoSchema || r.values.Unknown || r.values.Missing != ""

	install := *request
	install.Upgrade, install.Live = false, nil
	inputs := digestOf(install, r.values.Values, 0)
	changed := inputs != r.inputs
	r.inputs = inputs
	// Helm renders anew only what has changed, and then against the objects that are there.
	if before := p.previous()[u.ID]; before != nil && before.Release != nil && u.Delivery.Applier == source.Helm {
		same := before.Release.inputs == inputs && before.Definition.Get("spec", "postRenderers").Equal(u.Definition.Get("spec", "postRenderers"))
		if request.Upgrade, request.Live = !same, nil; !same {
			request.Live = before.Release.text // with placeholders, or lookup would carry a Secret's value past them
		}
		old, applied := before.Release.request.Chart, before.Release.Spec.Patches()
		r.ChartComesFirst = old != nil && old.Digest() != request.Chart.Digest() && r.Spec.HasChartOf(before.Release.Spec) && !before.Release.Spec.Suspend
		r.NewPatches = slices.DeleteFunc(r.Spec.Patches(), func(p types.Patch) bool { return slices.ContainsFunc(applied, p.Equals) })
	}
	return changed
}

// kubeVersion is empty if nobody has said.
func (r *Release) kubeVersion() string {
	if r.template != nil && r.template.KubeVersion != "" {
		return r.template.KubeVersion
	}
	return r.pass.options.KubeVersion
}

// digestOf covers all that Helm's output depends on. The attempt tells renders of the same inputs apart.
func digestOf(request helm.Release, values helm.Values, attempt int) digest {
	chart := request.Chart.Digest()
	request.Chart, request.Values = nil, values
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{chart, request, attempt}) // it holds only what was read from YAML
	return digest(hash.Sum(nil))
}

// render runs Helm. Clusters and revisions that agree on all inputs share the output.
func (r *Release) render(request helm.Release, values helm.Values, attempt int) (*helm.Rendered, error) {
	once, _ := r.pass.renders.LoadOrStore(digestOf(request, values, attempt), sync.OnceValues(func() (*helm.Rendered, error) {
		request.Values, request.APIVersions = values, slices.Concat(r.pass.builtIn, request.APIVersions)
		return r.pass.helm.Render(r.pass.ctx, request)
	}))
	return once.(func() (*helm.Rendered, error))()
}
