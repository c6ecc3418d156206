package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/rule"
)

// Dropping the label is refused as well, so there is nothing to repair until an upgrade changes it.
var versionedLabel = rule.Rule{
	ID: "versioned-label",
	Run: func(p *rule.Pass) {
		for _, w := range p.Workloads() {
			if kind := kube.KindOf(w.Object); kind.Group != kube.DeploymentKind.Group || kube.IsHook(w.Object) {
				continue
			}
			reportVersions(p, w, w.Get("spec", "selector"), selectorOf(w.Object).Get("matchLabels"))
			var maps []manifest.Value
			for _, template := range w.Get("spec", "volumeClaimTemplates").All {
				maps = append(maps, template.Get("metadata", "labels"), template.Get("metadata", "annotations"))
			}
			reportVersions(p, w, w.Get("spec", "volumeClaimTemplates"), maps...)
		}
	},
}

func reportVersions(p *rule.Pass, w kube.Workload, field manifest.Value, maps ...manifest.Value) {
	var found []string
	for _, labels := range maps {
		for key, value := range labels.Fields() {
			// A workload that is named for its version is replaced, and never updated.
			if version := versionIn(w, key, value.Str()); version != "" && !strings.Contains(strings.ReplaceAll(w.Name, ".", "-"), strings.ReplaceAll(version, ".", "-")) {
				found = append(found, fmt.Sprintf("%s: %s", key, value.Str()))
			}
		}
	}
	if len(found) == 0 || slices.Contains(keptFields(w.Object), field.Path().String()) {
		return
	}
	p.Report(rule.Finding{
		Severity: rule.Warning, At: field,
		Message: "the field is immutable but holds " + phrase.ListUpTo(3, kube.Distinct(found)) + ", so the server will refuse the next version",
		Remedy:  "before the first install, remove it; afterwards, upgrade with --against and --accept immutable-field to keep it",
	})
}

var (
	chartVersion = regexp.MustCompile(`-v?(\d+\.\d+.*)$`)
	appVersion   = regexp.MustCompile(`^v?\d+\.\d+`)
)

// versionIn returns the version of a chart or an app in a label. The likes of version: v1 name a track, and stay.
func versionIn(w kube.Workload, key, value string) string {
	switch key {
	case "helm.sh/chart", "chart":
		if match := chartVersion.FindStringSubmatch(value); match != nil {
			return match[1]
		}
	case "app.kubernetes.io/version":
		if strings.ContainsAny(value, "0123456789") {
			return value
		}
	case "version", "appVersion", "app-version", "chartVersion", "chart-version":
		if appVersion.MatchString(value) && (key != "version" || slices.ContainsFunc(w.Containers(), func(c kube.Container) bool { return strings.Contains(c.Image(), value) })) {
			return value
		}
	}
	return ""
}
