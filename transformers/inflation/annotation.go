package inflation

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

func annotation(o *manifest.Object, key string) manifest.Value {
	return o.Get("metadata", "annotations", key)
}

// hasPolicy reports whether someone has already chosen one of Flux's policies, which a label can do too.
func hasPolicy(o *manifest.Object, key string) bool {
	return o.Annotation(key) != "" || o.Label(key) != ""
}

// withAnnotation makes adding an annotation the fix of a finding.
func withAnnotation(f rule.Finding, key, value string) rule.Finding {
	f.Remedy = "add the annotation " + key + ": " + value
	f.Fix = []manifest.Edit{annotation(f.At.Object(), key).Set(value)}
	return f
}

// hasSyncOption reports whether the object gives one of Argo CD's sync options any value.
func hasSyncOption(o *manifest.Object, name string) bool {
	return slices.ContainsFunc(kube.SyncOptions(o), func(option string) bool { return strings.HasPrefix(option, name+"=") })
}

// withSyncOption makes adding one of Argo CD's sync options the fix of a finding.
func withSyncOption(f rule.Finding, option string) rule.Finding {
	o := f.At.Object()
	f = withAnnotation(f, kube.ArgoOptionsKey, strings.Join(append(kube.SyncOptions(o), option), ","))
	f.Remedy = "add " + option + " to " + kube.ArgoOptionsKey
	return f
}

func commaList(s string) []string { return strings.Fields(strings.ReplaceAll(s, ",", " ")) }
