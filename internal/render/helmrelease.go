package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

// helmRelease gathers all that a HelmRelease's render needs from the repository.
func (p *pass) helmRelease(h Held) []*Unit {
	u, c := newUnit(h, source.Helm), h.In.cluster
	spec, err := flux.Decode[flux.HelmRelease](u.Definition)
	r := &Release{pass: p, Spec: spec, HidesHooks: c.controllers.HidesHooks(spec), request: helm.Release{
		Name: spec.Name(u.Definition.Name), Namespace: cmp.Or(spec.TargetNamespace, u.Definition.Namespace, "default"),
		OwnCRDs: spec.InstallsCRDs(), NoSchema: spec.Install.DisableSchemaValidation,
	}}
	if !p.AsItStands {
		r.Spec.PostRenderers = slices.Clone(spec.PostRenderers)
		for i, renderer := range spec.PostRenderers {
			r.Spec.PostRenderers[i].Kustomize.Patches = mark.Without(renderer.Kustomize.Patches)
		}
	}
	r.namespace, r.MayHideHooks = cmp.Or(spec.TargetNamespace, u.Definition.Namespace), c.controllers.MayHideHooks(spec)
	u.Release, u.Namespaces, u.Delivery.ClientSide = r, []string{r.namespace}, c.controllers.ClientSide(spec)
	if strings.Contains(r.request.Name+r.request.Namespace, "${") {
		u.Namespaces = []string{""}
		err = cmp.Or(err, error(notInspected("its name or namespace holds a variable whose value is not in the repository")))
	}
	if err = cmp.Or(err, removedPatches(u.Definition)); err == nil {
		r.source, err = p.chartSource(c, u.Definition, spec)
	}
	if err == nil {
		err = r.readValues(h)
	}
	if err != nil && u.Fault == nil {
		u.fail(err)
	}
	u.Delivery.ReplacesCRDs = spec.Upgrade.CRDs == "CreateReplace"
	u.Delivery.Literal = h.In.Delivery.Applier == source.Flux && !r.values.Unknown
	return joined(u)
}

// readValues merges the values, and again with other values in each Secret and variable that they use.
func (r *Release) readValues(h Held) (err error) {
	var variables bool
	if r.values, variables, err = mergeValues(h, secret.Itself, secret.Itself); err != nil {
		return err
	}
	for _, disguise := range secret.Disguises {
		if !r.values.FromSecret {
			break
		}
		if other, _, err := mergeValues(h, disguise, secret.Itself); err == nil {
			r.disguised = append(r.disguised, other.Values)
		}
	}
	if variables {
		other, _, _ := mergeValues(h, secret.Itself, otherValue) // they stay nil if that is no YAML
		r.otherVariables = other.Values
	}
	return nil
}

func otherValue(value string) string {
	return cmp.Or(map[string]string{"true": "false", "false": "true"}[value], secret.Disguises[0](value))
}

// mergeValues passes each text from a Secret, and each other variable, through a function.
// It also reports whether there were such variables.
func mergeValues(release Held, secrets, variables func(string) string) (values flux.Values, hasVariables bool, err error) {
	c := release.In.cluster
	var fromSecret, unknown bool
	substitute := func(h Held) *manifest.Object {
		s, _ := h.In.postBuild().With(variables).SubstituteSecrets(h.Object, secrets) // a fault is its unit's
		fromSecret, unknown, hasVariables = fromSecret || s.Secrets, unknown || s.Unknown, hasVariables || len(s.Values) > 0
		return s.Object
	}
	spec, err := flux.Decode[flux.HelmRelease](substitute(release))
	if err != nil {
		return values, false, err
	}
	values, err = spec.MergeValues(release.applied(), func(ref flux.Reference) (*manifest.Object, bool) {
		if found, ok := c.find(ref); ok {
			return substitute(found), false
		}
		return nil, ref.Kind == "Secret" && c.expected[ref.Name]
	}, secrets)
	values.FromSecret, values.Unknown = values.FromSecret || fromSecret, values.Unknown || unknown
	return values, hasVariables, err
}
