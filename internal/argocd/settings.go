package argocd

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// NoteSettings adds what one of Argo CD's own ConfigMaps says about every Application's diff.
func NoteSettings(settings *source.Comparison, o *manifest.Object) {
	switch {
	case kube.KindOf(o) != kube.ConfigMapKind:
	case o.Name == "argocd-cmd-params-cm" && o.Get("data", "controller.diff.server.side").Str() == "true":
		settings.ServerSide = "true"
	case o.Name == "argocd-cm":
		for key, text := range o.Get("data").Fields() {
			kind, ok := strings.CutPrefix(key, "resource.customizations.ignoreDifferences.")
			var entry source.Ignore
			if !ok || yaml.Unmarshal([]byte(text.Str()), &entry) != nil {
				continue
			}
			if kind == "all" {
				kind = "*_*"
			}
			if entry.Group, entry.Kind, ok = strings.Cut(kind, "_"); !ok {
				entry.Group, entry.Kind = "", kind
			}
			settings.Ignores = append(settings.Ignores, entry)
		}
	}
}
