package reloader

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
)

// requestAnnotation holds auto, a profile, restart or none.
const requestAnnotation = "chartmend.dev/reload"

// A request is what the user wants for one workload.
type request struct {
	// targets is empty under auto. One that is not live stands alone.
	targets   []Target
	annotated bool
	setting   string // the last target's place in the config
}

// named reports whether the user asked for this very workload, and so would
// rather have a failed run than second best.
func (r request) named() bool { return len(r.targets) > 0 }

func (r request) strategy() Strategy {
	if !r.named() {
		return ""
	}
	return r.targets[0].Strategy
}

// targeted returns the entries of the config that apply to each workload.
func targeted(p *rule.Pass, cfg Config) map[*manifest.Object]request {
	requests := map[*manifest.Object]request{}
	for i, t := range cfg.Targets {
		setting := fmt.Sprintf("reload.targets[%d]", i)
		for _, o := range p.Targets(setting+".target", t.Target, "Deployment, StatefulSet, DaemonSet or Rollout (hooks aside)", longRunning) {
			kept := slices.DeleteFunc(requests[o].targets, func(earlier Target) bool { return !t.wantsLive() || !earlier.wantsLive() })
			requests[o] = request{targets: append(kept, t), setting: setting}
		}
	}
	return requests
}

// longRunning reports whether the object keeps pods running and replaces them when its template changes.
func longRunning(o *manifest.Object) bool {
	return slices.Contains([]kube.Kind{kube.DeploymentKind, kube.StatefulSetKind, kube.DaemonSetKind, kube.RolloutKind}, kube.KindOf(o)) &&
		!kube.IsHook(o)
}

// annotationOf looks on the pod template too, since many charts let users annotate only that.
func annotationOf(w kube.Workload) manifest.Value {
	if own := w.Get("metadata", "annotations", requestAnnotation); own.Exists() {
		return own
	}
	return w.Pod().Get("metadata", "annotations", requestAnnotation)
}

// annotated returns the request in the workload's annotation, which may be none.
// It returns false, and says why, if the annotation cannot be read.
func annotated(p *rule.Pass, w kube.Workload, profiles *apps.Set) (request, bool) {
	annotation := annotationOf(w)
	r := request{annotated: annotation.Exists()}
	switch value := annotation.Str(); {
	case !r.annotated, value == "auto":
	case annotation.Unknown():
		p.Report(rule.Finding{Severity: rule.Warning, At: annotation, Message: "left alone: the annotation holds a variable", Remedy: "write its value out"})
		return r, false
	case value == string(StrategyRestart), value == string(StrategyNone):
		r.targets = []Target{{Strategy: Strategy(value)}}
	case ifReloads(profiles.Named(value)) != nil:
		r.targets = []Target{{Profile: value}}
	default:
		words := []string{"auto", string(StrategyRestart), string(StrategyNone)}
		const remedy = "use auto, restart, none or one of the profiles that \"chartmend explain profiles\" lists"
		p.Refuse("", annotation, suggest.Unknown("value", value, append(words, profiles.Reloading()...)).Error(), remedy)
		return r, false
	}
	return r, true
}

// reportStrayAnnotations warns of the annotation on an object without pods. If a
// workload has it too, the chart has merely put it on everything.
func reportStrayAnnotations(p *rule.Pass) {
	if slices.ContainsFunc(p.Workloads(), func(w kube.Workload) bool { return annotationOf(w).Exists() }) {
		return
	}
	for _, o := range p.All() {
		if o.Annotation(requestAnnotation) != "" {
			p.Report(rule.Finding{
				Severity: rule.Warning, At: o.Get("metadata", "annotations", requestAnnotation),
				Message: "the annotation has no effect on a " + o.Kind, Remedy: "put it on the workload that is to reload",
			})
		}
	}
}

// orZero returns what an optional section of the config holds.
func orZero[T any](section *T) T { return *cmp.Or(section, new(T)) }
