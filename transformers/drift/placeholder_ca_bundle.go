package drift

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// injectors are the annotations that have a controller write a caBundle.
var injectors = []string{
	"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca",
	"service.beta.openshift.io/inject-cabundle",
}

// Each apply puts the placeholder back, and calls fail until the injector has noticed. An absent field is left alone.
var placeholderCABundle = rule.Rule{ID: "placeholder-ca-bundle", Each: func(p *rule.Pass, o *manifest.Object) {
	var bundles []manifest.Value
	switch {
	case o.IsCRD():
		bundles = append(bundles, o.Get("spec", "conversion", "webhook", "clientConfig", "caBundle"))
	case o.Group() == "apiregistration.k8s.io":
		bundles = append(bundles, o.Get("spec", "caBundle"))
	case o.Group() == "admissionregistration.k8s.io":
		for _, webhook := range o.Get("webhooks").All {
			bundles = append(bundles, webhook.Get("clientConfig", "caBundle"))
		}
	}
	d := p.Unit.Delivery
	if bundles = slices.DeleteFunc(bundles, func(v manifest.Value) bool { return !isPlaceholder(v) || d.Comparison.MayIgnore(v) }); len(bundles) == 0 {
		return
	}
	i := slices.IndexFunc(injectors, func(key string) bool { return o.Annotation(key) != "" && o.Annotation(key) != "false" })
	if i < 0 { // an operator that writes it may need the field to be there
		return
	}
	f := rule.Finding{
		Severity: rule.Warning, At: bundles[0], Remedy: "remove the placeholder",
		Message: "applying this placeholder overwrites the certificate that " + injectors[i] + " asks for",
		// Helm applies it only at an upgrade, and an empty one may be no difference at all.
		Suggestion: d.Repository && (d.Applier == source.Helm || bundles[0].Str() == ""),
	}
	for _, v := range bundles {
		f.Fix = append(f.Fix, v.Delete())
	}
	p.Report(f)
}}

// isPlaceholder is true of a text that holds no certificate.
func isPlaceholder(v manifest.Value) bool {
	if v.Type() != manifest.String || v.Unknown() {
		return false
	}
	decoded, err := base64.StdEncoding.DecodeString(v.Str())
	return err == nil && !bytes.Contains(decoded, []byte("-----BEGIN"))
}
