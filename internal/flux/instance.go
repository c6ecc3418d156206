package flux

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// Sync returns the source and the Kustomization that a FluxInstance creates, which are in no file.
func Sync(instance *manifest.Object) []*manifest.Object {
	sync := instance.Get("spec", "sync")
	if !sync.Exists() {
		return nil
	}
	quote := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	}
	namespace := cmp.Or(instance.Namespace, BootstrapName)
	text := strings.NewReplacer(
		"NAMESPACE", quote(namespace), "NAME", quote(cmp.Or(sync.Get("name").Str(), namespace)),
		"KIND", quote(sync.Get("kind").Str()), "URL", quote(sync.Get("url").Str()),
		"REF", quote(sync.Get("ref").Str()), "PATH", quote(sync.Get("path").Str()),
	).Replace(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: KIND
metadata: {name: NAME, namespace: NAMESPACE}
spec: {url: URL, ref: {name: REF}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: NAME, namespace: NAMESPACE}
spec: {path: PATH, prune: true, sourceRef: {kind: KIND, name: NAME}}
`)
	f, err := manifest.Parse(instance.File().Name, []byte(text))
	if err != nil {
		return nil
	}
	return f.Objects()
}
