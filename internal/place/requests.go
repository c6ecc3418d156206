package place

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers"
)

// Requests are what flags ask for. A patch says which it was written for, and
// later runs take them over, until the user withdraws one by name.
type Requests struct {
	// Config is the run's, with the requests that were taken over.
	Config transformers.Config
	// Accepted are the suggestions that earlier runs accepted, each on its one object.
	Accepted []engine.Acceptance

	file  transformers.Config // as its file has it
	given func(flag string) bool
	rules []rule.Rule
}

// The rule that --reload and --roll ask for, and what a patch says when no flag asked for it.
const (
	reloadRule = "stale-config"
	byFile     = "--config"
	byRepo     = "the repository's own settings"
)

func isRequest(id string) bool {
	return slices.Contains([]string{reloadRule, "open-port", "websocket-miswired", "pulsar-proxy-websocket-probe"}, id)
}

// Resume adds the requests that patches name to a run's config. The file is that config before any flag.
func Resume(recorded []string, file, cfg transformers.Config, given func(flag string) bool) *Requests {
	r := &Requests{Config: cfg, file: file, given: given, rules: transformers.Rules(cfg)}
	for _, request := range slices.Compact(slices.Sorted(slices.Values(recorded))) {
		var flag, value, kind, name string
		_, _ = fmt.Sscan(request, &flag, &value, new(string), &kind, &name)
		switch flag = strings.TrimPrefix(flag, "--"); {
		case flag == "accept" && !r.withdraws(value):
			var selector types.Selector
			selector.Kind, selector.Name = kind, name
			if target, err := kube.NewTarget(selector); err == nil && name != "" {
				r.Accepted = append(r.Accepted, engine.Acceptance{Rule: value, Target: &target, Optional: true})
			}
		case flag == "enable" && !r.withdraws(value) && config.CheckRuleIDs(value) == nil:
			r.Config.Enable = append(slices.Clip(r.Config.Enable), value)
		case given(flag):
		case flag == "kube-version" && cfg.KubeVersion == "", flag == "for" && cfg.For == "", flag == "namespace" && cfg.Namespace == "":
			if changed := r.Config; config.Set(&changed, strings.Replace(flag, "-v", "V", 1), value) == nil {
				r.Config = changed
			}
		}
	}
	return r
}

// resumeFor lets --reload and --roll stand for a unit that has patches for them. They add sidecars
// and restarts, so they do not spread to the rest of the repository.
func (r *Requests) resumeFor(u *unit) {
	for _, pl := range append(slices.Clip(u.bases), u.place) {
		if pl != nil {
			u.Delivery.Reload = u.Delivery.Reload || pl.requests["--reload"] && !r.given("reload")
			u.Delivery.Roll = u.Delivery.Roll || pl.requests["--roll"] && !r.given("roll")
		}
	}
}

func (r *Requests) withdraws(id string) bool {
	return slices.Contains(r.Config.Disable, id) || id == reloadRule && (r.given("reload") && !r.Config.Reload.Auto || r.given("roll") && !r.Config.Reload.Roll)
}

// needsApplier reports whether a rule repairs only for an applier, which this run does not name.
func (r *Requests) needsApplier(id string) bool { return r.Config.For == "" && r.servesApplier(id) }

func (r *Requests) servesApplier(id string) bool {
	return slices.ContainsFunc(r.rules, func(each rule.Rule) bool { return each.ID == id && each.Substitution })
}

// of returns the requests behind the fixes of each object.
func (r *Requests) of(u *unit, result *engine.Result) map[*manifest.Object][]string {
	all := map[*manifest.Object][]string{}
	for _, f := range slices.Concat(result.Findings, result.Foreign) {
		requests := r.behind(u, f)
		for _, c := range f.Changes {
			for _, request := range requests {
				if c.Op != manifest.Require && !slices.Contains(all[c.Object], request) {
					all[c.Object] = append(all[c.Object], request)
				}
			}
		}
	}
	return all
}

func (r *Requests) behind(u *unit, f engine.Finding) (requests []string) {
	cfg, file := r.Config, r.file
	add := func(applies bool, words ...string) {
		if applies && f.Repaired() {
			requests = append(requests, strings.Join(words, " "))
		}
	}
	add(f.Rule == reloadRule && (u.Delivery.Reload || cfg.Reload.Auto && (!file.Reload.Auto || r.given("reload"))), "--reload")
	add(f.Rule == reloadRule && (u.Delivery.Roll || cfg.Reload.Roll && (!file.Reload.Roll || r.given("roll"))), "--roll")
	add(f.Rule == "removed-api" && cfg.KubeVersion != file.KubeVersion, "--kube-version", cfg.KubeVersion)
	add(f.Rule == "missing-namespace" && cfg.Namespace != file.Namespace, "--namespace", cfg.Namespace)
	add(u.Delivery.Applier == "" && r.servesApplier(f.Rule) && cfg.For != file.For, "--for", cfg.For)
	add(slices.Contains(cfg.Enable, f.Rule) && !slices.Contains(file.Enable, f.Rule), "--enable", f.Rule)
	inFile := slices.ContainsFunc(file.Accept, func(a transformers.Acceptance) bool { return a.Rule == f.Rule && a.Target == nil })
	if f.Accepted && !inFile && (r.given("accept") || slices.ContainsFunc(r.Accepted, func(a engine.Acceptance) bool { return a.Rule == f.Rule })) {
		add(true, "--accept", f.Rule, "for", export.Literal(f.Resource.Kind), export.Literal(f.Resource.Name))
	}
	add(requests == nil && r.given("config") && (f.Accepted || isRequest(f.Rule)), byFile)
	add(requests == nil && f.Rule == reloadRule, byRepo)
	return requests
}

// forgotten returns a keep if a patch may serve a request that this run cannot know of.
func (r *Requests) forgotten(e export.Entry, id string) *keep {
	recorded, reload := mark.Read(e.Text).Requests, r.Config.Reload
	switch {
	case slices.Contains(recorded, byFile) && !r.given("config"):
		return &keep{"its " + id + " patch was made with --config, which this run lacks", "pass that config, or remove the patch with --disable " + id}
	case recorded == nil && id == reloadRule && !reload.Auto && !reload.Roll && reload.Targets == nil:
		return &keep{"its " + id + " patch was made with --reload or --roll, which this run lacks", "pass that flag or set reload in chartmend.yaml; --reload=false removes the patch"}
	}
	return nil
}

// outdates reports whether a patch names a request that has been withdrawn since.
func outdates(stored, wanted []export.Entry) bool {
	var requests []string
	for _, e := range wanted {
		requests = append(requests, mark.Read(e.Text).Requests...)
	}
	return slices.ContainsFunc(stored, func(e export.Entry) bool {
		return slices.ContainsFunc(mark.Read(e.Text).Requests, func(request string) bool {
			return strings.HasPrefix(request, "--r") && !slices.Contains(requests, request)
		})
	})
}
