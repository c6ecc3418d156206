package references

import (
	"slices"
	"strings"
	"unicode"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// isMentioned reports whether a name stands where a program may take it to create or read an
// object: in a command line, a variable, a Role's resourceNames, or a custom resource.
func (v *view) isMentioned(name string) bool {
	if v.mentions == nil {
		v.mentions = map[string]bool{}
		for _, o := range v.All() {
			v.noteMentions(o)
		}
	}
	return v.mentions[name]
}

func (v *view) noteMentions(o *manifest.Object) {
	switch w, isWorkload := kube.AsWorkload(o); {
	case isWorkload:
		for _, c := range slices.Concat(w.InitContainers(), w.Containers()) {
			v.noteWords(c.Get("command"))
			v.noteWords(c.Get("args"))
			for _, variable := range c.Get("env").All {
				v.noteWords(variable.Get("value"))
			}
		}
	case o.Kind == "Role" || o.Kind == "ClusterRole":
		for _, r := range o.Get("rules").All {
			v.noteWords(r.Get("resourceNames"))
		}
	case kube.KindOf(o) == kube.ConfigMapKind:
		for _, text := range o.Get("data").Fields() {
			if strings.Contains(text.Str(), "kubectl") {
				v.noteWords(text)
			}
		}
	case isFlux(o):
		v.noteWords(o.Get("spec", "serviceAccountName"))
		v.noteWords(o.Get("spec", "values"))
	case kube.IsCustom(o) && !isInert(o):
		v.mentions[o.Name] = true // operators name what they create after their resource
		v.noteWords(o.Get("spec"))
	}
}

// isInert reports whether a custom resource is of a common kind that names neither a ConfigMap nor a ServiceAccount.
func isInert(o *manifest.Object) bool {
	return o.Group() == "source.toolkit.fluxcd.io" || o.Group() == "cert-manager.io" ||
		kube.KindOf(o) == kube.ServiceMonitorKind || kube.KindOf(o) == kube.PodMonitorKind || o.Kind == "PrometheusRule"
}

func (v *view) noteWords(value manifest.Value) {
	for _, item := range value.All {
		v.noteWords(item)
	}
	for key, field := range value.Fields() {
		if key != "matchLabels" && key != "labels" {
			v.noteWords(field)
		}
	}
	for word := range strings.FieldsFuncSeq(value.Str(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.' }) {
		v.mentions[word] = true
	}
}

// isFoundByLabel reports whether a ConfigMap is of the sort that Grafana's or Loki's sidecar collects.
func isFoundByLabel(o *manifest.Object) bool {
	return hasKeyWith(o.Labels(), "grafana", "dashboard", "datasource", "_rule")
}

// isCopied reports whether an object asks reflector, kubernetes-replicator or kubed to copy it to other namespaces.
func isCopied(o *manifest.Object) bool {
	return hasKeyWith(o.Annotations(), "reflector.v1.k8s.emberstack.com/", "replicator.v1.mittwald.de/", "kubed.appscode.com/")
}

func hasKeyWith(set map[string]string, words ...string) bool {
	for key := range set {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(key, word) }) {
			return true
		}
	}
	return false
}
