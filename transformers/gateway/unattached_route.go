package gateway

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
)

// The API server takes a route that no listener accepts. Only its status tells.
var unattachedRoute = rule.Rule{
	ID: "unattached-route",
	Run: func(p *rule.Pass) {
		for _, route := range p.Routes() {
			for _, ref := range kube.ParentRefs(route) {
				parent := p.ParentOf(ref)
				if parent == nil || parent.Get("spec", "listeners").Len() == 0 {
					continue
				}
				if f, ok := checkAttachment(p, ref, parent); ok {
					f.Severity, f.RestsOn, f.Evidence = rule.Warning, rule.Absence, []*manifest.Object{parent}
					p.Report(f)
				}
			}
		}
	},
}

// checkAttachment reports the listener that came nearest to accepting the route, if none does.
func checkAttachment(p *rule.Pass, ref kube.ParentRef, parent *manifest.Object) (rule.Finding, bool) {
	var nearest *refusal
	var by kube.Listener
	selected := 0
	for _, l := range kube.Listeners(parent) {
		if !ref.Selects(l) {
			continue
		}
		r := refusalOf(p.Index, l, ref)
		if r == nil {
			return rule.Finding{}, false
		}
		if selected++; nearest == nil || r.check > nearest.check {
			nearest, by = r, l
		}
	}
	if nearest == nil {
		return noSuchListener(p, ref, parent), true
	}
	message := fmt.Sprintf("listener %q of %s %s", by.Name(), parent, nearest.reason)
	if selected > 1 {
		message = fmt.Sprintf("no listener of %s accepts the route: %q %s", parent, by.Name(), nearest.reason)
	}
	return rule.Finding{At: ref.Value, Message: message, Remedy: nearest.remedy}, true
}

func noSuchListener(p *rule.Pass, ref kube.ParentRef, parent *manifest.Object) rule.Finding {
	section, port := ref.Get("sectionName"), ref.Get("port")
	f := rule.Finding{At: port, Message: parent.String() + " has no listener"}
	if section.Str() != "" {
		f.At, f.Message = section, f.Message+fmt.Sprintf(" named %q", section.Str())
	}
	if port.Exists() {
		f.Message += " on port " + port.Str()
	}
	if set := setWithListener(p, parent, section.Str()); set != nil {
		f.Message += fmt.Sprintf("; %s has, but a route to the Gateway does not reach it", set)
		f.Remedy = "make the ListenerSet the route's parent"
		return f
	}
	meant, ok := likelyListener(p, ref, parent)
	if !ok {
		f.Remedy = "use one that it has: " + kube.DescribeAll(kube.Listeners(parent))
		return f
	}
	f.Remedy, f.Suggestion = "attach to its listener "+kube.Describe(meant), true
	if section.Str() != "" {
		f.Fix = append(f.Fix, section.Set(meant.Name()))
	}
	if port.Exists() {
		f.Fix = append(f.Fix, port.Set(meant.Number()))
	}
	return f
}

// likelyListener chooses among the listeners that would accept the route, and that it does not name already.
func likelyListener(p *rule.Pass, ref kube.ParentRef, parent *manifest.Object) (kube.Listener, bool) {
	section := ref.Get("sectionName").Str()
	open := slices.DeleteFunc(kube.Listeners(parent), func(l kube.Listener) bool {
		return l.Number() == 0 || l.Name() == "" || kube.IsUnsettled(l.Get("name")) || refusalOf(p.Index, l, ref) != nil ||
			slices.ContainsFunc(kube.ParentRefs(ref.Object()), func(other kube.ParentRef) bool { return other.Selects(l) && p.ParentOf(other) == parent })
	})
	var names []string
	for _, l := range open {
		names = append(names, l.Name())
	}
	closest, _ := suggest.Closest(section, names)
	for _, likely := range []func(kube.Listener) bool{
		func(l kube.Listener) bool { return l.Name() == section },
		func(l kube.Listener) bool { return l.Get("port").Str() == ref.Get("port").Str() },
		func(l kube.Listener) bool { return strings.EqualFold(l.Protocol(), section) },
		func(l kube.Listener) bool { return section != "" && l.Name() == closest },
		func(kube.Listener) bool { return true },
	} {
		if found := slices.DeleteFunc(slices.Clone(open), func(l kube.Listener) bool { return !likely(l) }); len(found) > 0 {
			// A route that asked for TLS is never sent to a listener without it.
			downgrade := found[0].Protocol() == "HTTP" && (strings.Contains(section, "https") || ref.Get("port").Str() == "443")
			return found[0], len(found) == 1 && !downgrade
		}
	}
	return kube.Listener{}, false
}

type addedListener struct {
	gateway *manifest.Object
	name    string
}

// setWithListener returns a ListenerSet that adds a listener of that name to the Gateway, or nil.
func setWithListener(p *rule.Pass, gateway *manifest.Object, name string) *manifest.Object {
	return rule.Shared(p, func() map[addedListener]*manifest.Object {
		sets := map[addedListener]*manifest.Object{}
		for _, set := range p.OfKind(kube.ListenerSetKind) {
			for _, l := range kube.Listeners(set) {
				sets[addedListener{p.ParentOf(kube.ParentRefs(set)[0]), l.Name()}] = set
			}
		}
		return sets
	})[addedListener{gateway, name}]
}
