package gitops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
)

// Flux waits for ever for a dependency that is not there, or that waits for its dependent.
var unmetDependency = rule.Rule{ID: "unmet-dependency", Repository: true, Run: func(p *rule.Pass) {
	o := orderOf(p)
	blocked, told := o.blocked(), map[*manifest.Object]bool{}
	hasVariables := slices.ContainsFunc(o.all, func(each *manifest.Object) bool { return strings.Contains(each.Name+each.Namespace, "${") })
	for _, each := range o.all {
		for _, d := range o.dependencies[each] {
			if d.object == nil && !hasVariables {
				reportMissing(p, each, d)
			} else if d.object != nil && blocked[step{each, false}] && !told[each] {
				reportCycle(p, o, each, d, told)
			}
		}
	}
}}

func reportMissing(p *rule.Pass, o *manifest.Object, d dependency) {
	name, kind := d.Get("name").Str(), kube.KindOf(o)
	f := rule.Finding{
		Severity: rule.Warning, At: d.Get("name"), Remedy: "correct the name, or remove the entry",
		Message: fmt.Sprintf("the cluster has no %s %s/%s, so this one never starts", o.Kind, d.namespace, name),
	}
	other := map[kube.Kind]kube.Kind{kube.FluxKustomizationKind: kube.HelmReleaseKind, kube.HelmReleaseKind: kube.FluxKustomizationKind}[kind]
	var names []string
	for _, candidate := range p.OfKind(kind) {
		if candidate.Namespace == d.namespace && candidate != o {
			names = append(names, candidate.Name)
		}
	}
	if elsewhere := p.Candidates(kind, "", name); len(elsewhere) == 1 && elsewhere[0] != o {
		f.Remedy = "set its namespace to " + elsewhere[0].Namespace
		f.Fix, f.Suggestion = []manifest.Edit{d.Get("namespace").Set(elsewhere[0].Namespace)}, true
	} else if p.Find(other, "", name) != nil {
		f.Remedy = fmt.Sprintf("%s is a %s, and dependsOn can name only a %s; name one of those", name, other.Name, kind.Name)
	} else if near, ok := suggest.Closest(name, names); ok {
		f.Remedy, f.Fix, f.Suggestion = "set the name to "+near, []manifest.Edit{d.Get("name").Set(near)}, true
	}
	p.ReportMissing(d.namespace, f)
}

func reportCycle(p *rule.Pass, o *order, dependent *manifest.Object, d dependency, told map[*manifest.Object]bool) {
	start, end := step{d.object, true}, step{dependent, false}
	from := o.awaited(start)
	if _, isCycle := from[end]; !isCycle {
		return
	}
	names := []string{dependent.Name}
	remedy, severity := "remove one of these dependencies", rule.Error
	for s := end; s != start; s = from[s] {
		if told[s.object], names = true, append(names, from[s].object.Name); from[s].object != s.object && s.ready == from[s].ready {
			// A live cluster may have come up before the cycle was there.
			remedy, severity = "remove this dependency, or the wait of the Kustomization that holds one of them", rule.Warning
		}
	}
	slices.Reverse(names)
	p.Report(rule.Finding{
		Severity: severity, At: d.Get("name"), Remedy: remedy,
		Message: "on a fresh cluster each waits for the next: " + strings.Join(slices.Compact(slices.Insert(names, 0, dependent.Name)), ", "),
	})
}
