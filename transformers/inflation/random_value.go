package inflation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

// A chart keeps a generated password by looking it up in the cluster, and helm template has no cluster.
func randomValue(a applier) rule.Rule {
	fields := once(func(p *rule.Pass) compare.Varying { return compare.Renders(p.Unit.Delivery.Renders) })
	return rule.Rule{
		ID: "random-value",
		Run: func(p *rule.Pass) {
			if a != "" && p.Unit.Delivery.Renders[1] != nil {
				reportRandom(p, a, fields(p))
			}
		},
	}
}

func reportRandom(p *rule.Pass, a applier, fields compare.Varying) {
	var random []*manifest.Object
	onlySecrets := true // a checksum of a Secret rolls pods, but cannot come to contradict it
	for _, o := range p.All() {
		if paths := fields[o.OriginalRef()]; len(paths) > 0 {
			random = append(random, o)
			onlySecrets = onlySecrets && (kube.KindOf(o) == kube.SecretKind || !slices.ContainsFunc(paths, func(path manifest.Path) bool { return !compare.IsChecksum(path) }))
		}
	}
	for _, o := range random {
		if a == flux && strings.EqualFold(o.Annotation(kube.FluxApplyKey), "IfNotPresent") {
			continue
		}
		paths := slices.DeleteFunc(slices.Clone(fields[o.OriginalRef()]), func(path manifest.Path) bool {
			return !kube.IsHook(o) && p.Unit.Delivery.Comparison.MayIgnore(o.Root().At(asCompared(o, path)))
		})
		if len(paths) == 0 {
			continue
		}
		var names, pointers []string
		for _, path := range paths {
			names, pointers = append(names, path.String()), append(pointers, slices.Compact([]string{asCompared(o, path).Pointer(), path.Pointer()})...)
		}
		const mostFields = 4
		f := rule.Finding{
			Severity: rule.Warning,
			At:       o.Root().At(paths[0]),
			Message:  fmt.Sprintf("the chart generates a new random value for %s in each render", phrase.ListUpTo(mostFields, names)),
			Remedy:   "set it in the chart's values, or use an existing Secret",
		}
		switch {
		case slices.Contains(names, "metadata.name"):
			f.Remedy = "give it a constant name in the chart's values, or each render adds a new object"
		case a == argoCD && kube.IsHook(o):
			f.Remedy += "; Argo CD recreates a hook at each sync, whatever ignoreDifferences says"
		case a == argoCD:
			f.Remedy = fmt.Sprintf("set it in the chart's values, or sync with RespectIgnoreDifferences=true and ignoreDifferences {group: %q, kind: %s, name: %s, jsonPointers: [%s]}",
				o.Group(), o.Kind, o.Name, strings.Join(pointers, ", "))
		case a == flux && onlySecrets && kube.KindOf(o) == kube.SecretKind && !hasPolicy(o, kube.FluxApplyKey):
			f = withAnnotation(f, kube.FluxApplyKey, "IfNotPresent")
			f.Remedy, f.Suggestion = f.Remedy+", so that Flux never updates the Secret", true
		}
		p.Report(f)
	}
}

// asCompared returns where Argo CD's diff finds a field, which folds stringData into data. Its sync does not.
func asCompared(o *manifest.Object, path manifest.Path) manifest.Path {
	if kube.KindOf(o) == kube.SecretKind && len(path) > 0 && path[0].Key == "stringData" {
		path = slices.Clone(path)
		path[0].Key = "data"
	}
	return path
}
