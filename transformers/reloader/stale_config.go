package reloader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// Kubernetes updates a mounted ConfigMap, but tells nobody.
func staleConfig(cfg Config, fluxVariables []string) rule.Rule {
	return rule.Rule{ID: "stale-config", Phase: rule.Request, Run: func(p *rule.Pass) {
		shared := newCatalog(p.Index, apps.NewSet(cfg.Profiles), newContents(p, fluxVariables))
		requests := targeted(p, cfg)
		reportStrayAnnotations(p)
		var summary summary
		for _, w := range p.Workloads() {
			cfg, standing := cfg, p.UnitOf(w.Object).Delivery
			cfg.Auto, cfg.Roll = cfg.Auto || standing.Reload, cfg.Roll || standing.Roll
			r, ok := requests[w.Object], true
			if !r.named() {
				r, ok = annotated(p, w, shared.profiles)
			}
			if ok && (cfg.Auto || cfg.Roll || r.named() || r.annotated) && !p.Excluded(w.Object) {
				job{p, r, &summary, func() *podPlan {
					d := newPlan(w, shared, cfg, r)
					d.forPatches = p.UnitOf(w.Object).Destination == source.Patches
					return d
				}}.run()
			}
		}
		if cfg.Auto {
			summary.report(p, cfg)
		}
	}}
}

// A job serves the request for one workload.
type job struct {
	*rule.Pass
	request
	summary *summary
	fresh   func() *podPlan
}

func (j job) run() {
	d := j.fresh()
	if j.strategy() == StrategyNone {
		j.summary.concerned = true
		if d.marked {
			j.withdraw(d)
		}
		return
	}
	var known map[string]app
	var err error
	if j.strategy() != StrategyRestart {
		known, err = d.apps(j.request)
	}
	wanted := j.named() || j.annotated || len(known) > 0 && !d.rollOnly
	j.summary.concerned = j.summary.concerned || wanted || d.marked
	switch other := d.otherReloader(known); {
	case !longRunning(d.Object):
		if j.named() || j.annotated || wanted && slices.ContainsFunc(d.containers, (*podContainer).mountsConfig) ||
			d.cfg.Roll && !finishes(d.Object) && d.usage().inInput() {
			j.decline(d.Root(), "only Deployments, StatefulSets, DaemonSets and Rollouts are reloaded, and no Helm hook", "remove the annotation")
		}
	case len(d.containers) == 0:
		if wanted {
			j.decline(d.Pod(), "the workload has no containers of its own", "name the workload that holds the pod template")
		}
	case other.name != "":
		j.besideReloader(d, other, known, wanted)
	case err != nil:
		j.decline(d.Pod(), err.Error(), remedyFor(err, ""))
	case j.strategy() == StrategyRestart:
		j.restart(d, d.usage(), d.Pod(), "")
	case len(known) > 0:
		j.liveOnce(d, known)
	default:
		j.unknown(d)
	}
}

// finishes reports whether the object's pods run once, and so start with the newest config.
func finishes(o *manifest.Object) bool {
	return o.Kind == "Job" || o.Kind == "CronJob" || o.Kind == "Pod" && kube.IsHook(o)
}

// decline says why nothing is done. That fails the run if the user named the workload.
func (j job) decline(at manifest.Value, reason, remedy string) {
	if j.named() {
		j.Refuse(j.setting, at, reason, remedy)
	} else {
		j.leave(at, reason, "")
	}
}

func (j job) leave(at manifest.Value, reason, remedy string) {
	j.Report(rule.Finding{Severity: rule.Info, At: at, Message: "left alone: " + reason, Remedy: remedy})
}

// unknown deals with a pod in which no app is recognised.
func (j job) unknown(d *podPlan) {
	hinted := !d.rollOnly && j.hintAtProfile(d)
	if j.annotated && !hinted {
		j.Report(rule.Finding{
			Severity: rule.Warning, At: annotationOf(d.Workload), Message: "no container runs an app that chartmend knows",
			Remedy: "name a profile in the annotation " + requestAnnotation + ", or describe the app in reload.targets",
		})
	}
	all := d.usage()
	if d.marked || d.cfg.Roll { // if marked, the chart's own checksum may be gone
		j.restart(d, all, d.Pod(), "")
	}
	if d.checksum == "" && !hinted && !j.annotated && all.inInput() {
		j.summary.add(d, all)
	}
}

// hintAtProfile reports an image that has the name of a known one, and returns whether there is one.
func (j job) hintAtProfile(d *podPlan) bool {
	for _, m := range d.containers {
		if p := d.resembles(m); p != nil && m.canBeApp() && m.mountsConfig() {
			j.summary.concerned = true
			j.Report(rule.Finding{
				Severity: rule.Info, At: m.Get("image"),
				Message: fmt.Sprintf("not reloaded: %s is named like %s, but is not an image that chartmend knows", m.Image(), p.Name),
				Remedy:  fmt.Sprintf("if it is that app, annotate the workload with %s: %s", requestAnnotation, p.Name),
			})
			return true
		}
	}
	return false
}

func (j job) fix(d *podPlan, at manifest.Value, fault string) {
	if len(d.unhashed) > 0 {
		d.note("no checksum covers " + enumerate(d.unhashed) + " without reload.hashSecrets")
	}
	if len(d.steps) == 0 {
		d.step("remove what is no longer needed")
	}
	if d.marked {
		fault = "the earlier repair is out of date: " + fault
	}
	j.Report(rule.Finding{
		Severity: rule.Info, Requested: j.named(), At: at,
		Message: d.withNotes(fault), Remedy: strings.Join(d.steps, "; "), Fix: d.edits(),
	})
	if len(d.unfilled) > 0 {
		j.Report(rule.Finding{
			Severity: rule.Warning, At: d.annotations().Get(checksumAnnotation),
			Message: "the checksum cannot cover a variable or a secret value that is filled into " + enumerate(d.unfilled) + " later",
			Remedy:  "restart the pods yourself when that value changes",
		})
	}
}

// enumerate joins a few words as a sentence does, and counts the rest.
func enumerate(words []string) string { return phrase.ListUpTo(4, words) }
