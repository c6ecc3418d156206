package apiversion

import (
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// The conversions of the kinds that configure the API server itself.

// The alpha version named a subject's API version, which its kind now implies.
func (c *conversion) binding(o *manifest.Object) {
	if !strings.HasSuffix(o.APIVersion, "/v1alpha1") {
		return
	}
	for _, subject := range o.Get("subjects").Items() {
		if subject.Get("name").Str() == "*" {
			c.obstacle = `the user "*" does not mean everyone there`
		}
		c.edit(subject.Get("apiVersion").Delete())
	}
}

func (c *conversion) webhooks(o *manifest.Object) {
	names := map[string]bool{}
	for _, webhook := range o.Get("webhooks").Items() {
		if effects := webhook.Get("sideEffects").Str(); effects != "None" && effects != "NoneOnDryRun" {
			c.obstacle = "that version needs sideEffects: None or NoneOnDryRun, so ask the webhook's authors"
		}
		name := webhook.Get("name").Str()
		if names[name] {
			c.obstacle = "that version needs a different name for each webhook"
		}
		names[name] = true
		c.orDefault(webhook.Get("failurePolicy"), "Ignore")
		c.orDefault(webhook.Get("matchPolicy"), "Exact")
		c.orDefault(webhook.Get("timeoutSeconds"), 30)
		c.orDefault(webhook.Get("admissionReviewVersions"), []string{"v1beta1"})
	}
}

// In the beta versions, no shares meant the default.
func (c *conversion) priorityLevel(o *manifest.Object) {
	old, now := o.Get("spec", "limited", "assuredConcurrencyShares"), o.Get("spec", "limited", "nominalConcurrencyShares")
	switch {
	case strings.HasSuffix(o.APIVersion, "/v1alpha1"), strings.HasSuffix(o.APIVersion, "/v1beta1"):
	case old.Equal(0) || now.Equal(0):
		c.obstacle = "0 shares mean none there, and not the default of 30"
	default:
		c.rename(old, now.Key())
	}
}

// The alpha version had its fields under a spec.
func (c *conversion) runtimeClass(o *manifest.Object) {
	if !strings.HasSuffix(o.APIVersion, "/v1alpha1") {
		return
	}
	spec := o.Get("spec")
	for key, field := range spec.Fields() {
		if key == "runtimeHandler" {
			key = "handler"
		}
		c.edit(o.Get(key).Set(field))
	}
	c.edit(spec.Delete())
}
