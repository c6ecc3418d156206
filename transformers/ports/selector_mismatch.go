package ports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// manyLabels bounds the work, which is a search for each label of a selector.
const manyLabels = 32

// Many Services select nothing in the input, since an operator makes their pods or
// labels them later. One is suspect only beside a workload that it plainly belongs to.
var selectorMismatch = rule.Rule{
	ID: "selector-mismatch",
	Run: func(p *rule.Pass) {
		for _, s := range p.Services() {
			selector := s.Get("spec", "selector")
			if len(p.Backends(s)) > 0 || s.Type() == "ExternalName" || selector.Unknown() || selector.Len() > manyLabels {
				continue
			}
			var found []rule.Finding
			for key, label := range selector.Fields() {
				if w, ok := nearlySelected(viewOf(p), s, key); ok && p.UnseenPods(s.Object) == "" {
					found = append(found, labelMismatch(label, w))
				}
			}
			if len(found) == 1 {
				p.ReportMissing(s.Namespace, found[0])
			}
		}
	},
}

// nearlySelected returns the one workload that differs from the Service's selector
// only in a key, has its ports, and has its name or no Service at all.
func nearlySelected(v *view, s kube.Service, key string) (*pod, bool) {
	near, alone := v.namesakes(s), s.Get("spec", "selector").Len() == 1
	if !alone {
		near = v.SelectionWithout(s, key).Workloads
	}
	if len(near) > few || isSetAtRuntime(key) {
		return nil, false
	}
	if near = slices.DeleteFunc(slices.Clone(near), func(w kube.Workload) bool { return !v.pod(w).serves() }); len(near) != 1 {
		return nil, false
	}
	pod, namesake := v.pod(near[0]), near[0].Name == s.Name
	label := pod.Pod().Get("metadata", "labels", key)
	// Another value may well mean another component, whose pods are made elsewhere.
	if label.Unknown() || !namesake && (label.Exists() || len(v.ServiceSelectionsOf(pod.Workload)) > 0) {
		return nil, false
	}
	return pod, !slices.ContainsFunc(s.Ports(), func(port kube.ServicePort) bool {
		_, declared := pod.ports.lookup(port.Target(), port.Protocol())
		return !declared && (!namesake || port.Target().Number() == 0)
	})
}

// namesakes returns the workloads that have the Service's name.
func (v *view) namesakes(s kube.Service) []kube.Workload {
	var found []kube.Workload
	for _, kind := range []kube.Kind{kube.DeploymentKind, kube.StatefulSetKind, kube.DaemonSetKind, kube.RolloutKind, {Name: "Pod"}} {
		if o := v.Find(kind, s.Namespace, s.Name); o != nil {
			found = append(found, kube.Workload{Object: o})
		}
	}
	return found
}

// isSetAtRuntime reports whether a controller, or the app's own leader election, is likely to add the label.
func isSetAtRuntime(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc([]string{
		"pod-name", "pod-index", "hash", "job-name", "controller-uid",
		"role", "leader", "active", "master", "primary", "sealed", "ready",
	}, func(word string) bool { return strings.Contains(key, word) })
}

func labelMismatch(wanted manifest.Value, pod *pod) rule.Finding {
	f := rule.Finding{
		Severity: rule.Warning, At: wanted, Suggestion: true,
		RestsOn: rule.AllPods, Evidence: []*manifest.Object{pod.Object},
		Message: fmt.Sprintf("the Service selects no pod in the input; those of %s lack only the label %s", pod, wanted.Key()),
		Remedy:  "remove that label from the selector",
		Fix:     []manifest.Edit{wanted.Delete()},
	}
	if has := pod.Pod().Get("metadata", "labels", wanted.Key()); has.Exists() {
		f.Message = fmt.Sprintf("the Service selects no pod in the input; those of %s differ only in the label %s, which is %q", pod, wanted.Key(), has.Str())
		f.Remedy, f.Fix = fmt.Sprintf("select %q", has.Str()), []manifest.Edit{wanted.Set(has.Str()), has.Require()}
	} else if wanted.Parent().Len() == 1 {
		f.Remedy, f.Fix, f.Suggestion = "select a label that they have", nil, false
	}
	return f
}
