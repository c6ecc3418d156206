package upgrade_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers/upgrade"
)

const (
	claim      = "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: files, namespace: shop}\nspec: {storageClassName: slow}\n"
	definition = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: queues.example.com, annotations: {}}\nspec: {scope: Cluster}\n"
	inTemplate = "---\n# Source: shop/templates/crd.yaml\n" + definition
	inCRDs     = "---\n# Source: shop/crds/crd.yaml\n" + definition
	password   = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: shop}\nstringData: {password: k3Jx9QpL2mZt}\n"
)

type setting func(*source.Unit)

func kustomization(name, objects string, settings ...setting) *source.Unit {
	f, _ := manifest.Open(name, []byte(objects))
	u := source.Of(f)
	u.ID = source.ID{Cluster: "prod", Ref: manifest.Ref{APIVersion: "kustomize.toolkit.fluxcd.io/v1", Kind: "Kustomization", Namespace: "flux-system", Name: name}}
	u.Delivery = source.Delivery{Applier: source.Flux, Repository: true, Prune: true, Cascade: true}
	for _, set := range settings {
		set(u)
	}
	return u
}

func release(objects string, settings ...setting) *source.Unit {
	u := kustomization("shop", objects, settings...)
	u.ID.APIVersion, u.ID.Kind, u.Delivery.Applier = "helm.toolkit.fluxcd.io/v2", "HelmRelease", source.Helm
	return u
}

func asksFor(u *source.Unit) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: flux-system}\n", u.ID.APIVersion, u.ID.Kind, u.ID.Name)
}

func noPrune(u *source.Unit)     { u.Delivery.Prune, u.Delivery.Cascade = false, false }
func force(u *source.Unit)       { u.Delivery.Force = true }
func replaceCRDs(u *source.Unit) { u.Delivery.ReplacesCRDs = true }
func protectAll(u *source.Unit) {
	u.Delivery.Common.Annotations = map[string]string{kube.FluxPruneKey: "disabled"}
}

func unrendered(u *source.Unit) {
	u.Files, u.Namespaces, u.Fault = nil, []string{"shop"}, &source.Fault{Status: source.NotInspected, Reason: "offline"}
}

func variable(value string) setting {
	f, _ := manifest.Parse("sync", []byte("apiVersion: v1\nkind: Kustomization\nspec: {postBuild: {substitute: {X: "+value+"}}}\n"))
	return func(u *source.Unit) { u.Delivery.PostBuild = source.PostBuildOf(f.Objects()[0], nil) }
}

func TestARepositorysUnitsAreJudgedByTheirAppliers(t *testing.T) {
	type units = []*source.Unit
	k, faster := kustomization, strings.Replace(claim, "slow", "fast", 1)
	kept := strings.Replace(inTemplate, "{}", "{helm.sh/resource-policy: keep}", 1)
	named, classed := strings.Replace(claim, "files", `"${X}"`, 1), strings.Replace(claim, "slow", `"${X}"`, 1)
	regenerated := strings.Replace(password, "k3Jx", "Zz81", 1)
	shared := k("a", claim)
	for name, c := range map[string]struct {
		before, after units
		want          string
	}{
		"a dropped claim":                   {units{k("a", claim)}, units{k("a", "")}, "error lost-data: the upgrade removes this object, so Flux will"},
		"pruning is switched off with it":   {units{k("a", claim)}, units{k("a", "", noPrune)}, ""},
		"commonMetadata protected it":       {units{k("a", claim, protectAll)}, units{k("a", "")}, ""},
		"protection comes too late":         {units{k("a", claim)}, units{k("a", "", protectAll)}, "error lost-data"},
		"Helm always prunes":                {units{release(claim)}, units{release("", noPrune)}, "error lost-data: the upgrade removes this object, so Helm will"},
		"it moves to another unit":          {units{k("a", claim)}, units{k("a", ""), k("b", claim)}, ""},
		"it moves and changes":              {units{k("a", claim)}, units{k("a", ""), k("b", faster)}, "error immutable-field"},
		"another unit has it too":           {units{k("a", claim), k("b", claim)}, units{k("a", ""), k("b", claim)}, ""},
		"it may be in a unit unseen":        {units{k("a", claim)}, units{k("a", ""), k("b", "", unrendered)}, "warning lost-data"},
		"its unit is not rendered":          {units{k("a", claim)}, units{k("a", "", unrendered)}, ""},
		"its unit was not rendered":         {units{k("a", "", unrendered)}, units{k("a", claim)}, "warning not-inspected: the previous state was not inspected"},
		"both states share its unit":        {units{shared}, units{shared}, ""},
		"its release is uninstalled":        {units{k("a", asksFor(release(""))), release(claim)}, units{k("a", "")}, "error lost-data: HelmRelease flux-system/shop is gone"},
		"its release is left behind":        {units{k("a", asksFor(release(""))), release(claim)}, units{k("a", "", noPrune)}, ""},
		"its release's parent is unseen":    {units{k("a", asksFor(release(""))), release(claim)}, units{k("a", "", unrendered)}, ""},
		"its Kustomization orphans":         {units{k("a", asksFor(k("b", ""))), k("b", claim, noPrune)}, units{k("a", "")}, ""},
		"a Kustomization asks for itself":   {units{k("a", ""), k("b", claim+asksFor(k("b", "")))}, units{k("a", "")}, ""},
		"force deletes a claim":             {units{k("a", claim)}, units{k("a", faster, force)}, "Flux is told to recreate the object, which deletes its data"},
		"a variable renames it":             {units{k("a", named, variable("one"))}, units{k("a", named, variable("two"))}, "error lost-data"},
		"a variable changes its class":      {units{k("a", classed, variable("slow"))}, units{k("a", classed, variable("fast"))}, "error immutable-field"},
		"a variable takes its class's name": {units{k("a", claim)}, units{k("a", classed, variable("slow"))}, ""},
		"a CRD leaves crds/":                {units{release(inCRDs)}, units{release("")}, ""},
		"a CRD moves to crds/":              {units{release(inTemplate)}, units{release(inCRDs)}, "error lost-data: the chart moves this to crds/"},
		"a kept CRD moves to crds/":         {units{release(kept)}, units{release(inCRDs)}, ""},
		"CreateReplace strips its keep":     {units{release(kept)}, units{release(inCRDs, replaceCRDs)}, "error lost-data"},
		"Helm does not update crds/":        {units{release(inCRDs)}, units{release(strings.Replace(inCRDs, "Cluster", "Namespaced", 1))}, ""},
		"someone rotates a password":        {units{k("a", password)}, units{k("a", regenerated)}, ""},
		"a chart rotates a password":        {units{release(password)}, units{release(regenerated)}, "or use an existing Secret"},
	} {
		t.Run(name, func(t *testing.T) {
			e := engine.Engine{Rules: upgrade.Rules(""), Previous: c.before, Accept: []engine.Acceptance{{Rule: "changed-secret"}}}
			results, err := e.Run(t.Context(), c.after...)
			require.NoError(t, err)
			var got []string
			for _, r := range results {
				for _, f := range r.Findings {
					got = append(got, fmt.Sprintf("%s %s: %s", f.Severity, f.Rule, f.Text()))
					assert.False(t, f.Repaired())
				}
			}
			if c.want == "" {
				assert.Empty(t, got)
			} else if assert.Len(t, got, 1) {
				assert.Contains(t, got[0], c.want)
			}
		})
	}
}
