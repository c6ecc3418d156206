package reloader

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// liveOnce is live, but plans only once for workloads whose pods are alike. A plan
// reads every key of the pod's config, and many pods may share a source of many keys.
func (j job) liveOnce(d *podPlan, known map[string]app) {
	if slices.ContainsFunc(j.targets, func(t Target) bool { return t.HTTP != nil }) { // its port depends on the pod's Services
		j.live(known)
		return
	}
	key := j.twinKey(d)
	findings, planned := d.twins[key]
	if !planned {
		recorder, pass := j, *j.Pass
		recorder.Pass, pass.Report = &pass, func(f rule.Finding) { findings = append(findings, f) }
		recorder.live(known)
		d.twins[key] = findings
	}
	for _, f := range findings {
		f.At, f.Fix = d.Root().At(f.At.Path()), slices.Clone(f.Fix)
		for i, edit := range f.Fix {
			f.Fix[i] = edit.In(d.Object)
		}
		j.Report(f)
	}
}

// twinKey holds all that live reads of a workload.
func (j job) twinKey(d *podPlan) string {
	key := fmt.Append(nil, d.Kind, " ", d.Namespace, d.forPatches, j.request, d.Get("metadata", "annotations").Len())
	for _, v := range []manifest.Value{d.PodSpec(), d.annotations(), d.undoField(), d.Get("spec", "updateStrategy")} {
		text, _ := v.MarshalJSON() // it cannot fail
		key = append(key, text...)
	}
	for name := range d.annotations().Fields() {
		subject, _ := checksumSubject(name)
		for _, word := range subject {
			key = fmt.Append(key, d.isCalled(word))
		}
	}
	return string(key)
}
