package repo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

// A release is a HelmRelease as one cluster gets it.
type release struct {
	built
	spec   releaseSpec
	source chartSource
	values releaseValues
	helm   helm.Release // its chart is filled in by the first render
}

// release gathers all that a render needs from the repository.
func (r *repository) release(o built) (*release, manifest.Ref, error) {
	rel := &release{built: o}
	applied, err := o.substituted()
	if err == nil {
		rel.spec, err = decodeSpec[releaseSpec](applied.Object)
	}
	if err == nil {
		rel.source, err = r.chartSource(o.in.cluster, applied.Object, rel.spec)
	}
	if err == nil {
		rel.values, err = o.in.cluster.values(applied, rel.spec)
	}
	spec := rel.spec
	rel.helm = helm.Release{
		Name:        releaseName(applied.Name, spec),
		Namespace:   cmp.Or(spec.TargetNamespace, applied.Namespace, "default"),
		KubeVersion: cmp.Or(r.config.KubeVersion, schema.Version()),
		APIVersions: slices.Concat(o.in.cluster.apiVersions(), r.options.APIVersions),
		NoSchema:    spec.Install.DisableSchemaValidation || rel.values.unknown,
	}
	if err == nil && strings.Contains(rel.helm.Name+rel.helm.Namespace, "${") {
		err = errors.New("its name or namespace holds a variable whose value is not in the repository")
	}
	return rel, applied.Ref, err
}

// releaseName shortens a name that is too long for Helm as helm-controller does.
func releaseName(name string, spec releaseSpec) string {
	if spec.TargetNamespace != "" {
		name = spec.TargetNamespace + "-" + name
	}
	if name = cmp.Or(spec.ReleaseName, name); len(name) <= 53 {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:40], sum[:6])
}

// apiVersions lists what a chart will find in the cluster: the stable built-in
// kinds, and those that the repository defines or uses.
func (c *cluster) apiVersions() []string {
	if c.apis != nil {
		return c.apis
	}
	served := map[string]bool{}
	add := func(apiVersion, kind string) {
		if !strings.ContainsAny(apiVersion+kind, "$,\" \n") {
			served[apiVersion], served[apiVersion+"/"+kind] = true, true
		}
	}
	for kind := range schema.All() {
		if !strings.Contains(kind.APIVersion, "alpha") && !strings.Contains(kind.APIVersion, "beta") {
			add(kind.APIVersion, kind.Name)
		}
	}
	for _, b := range c.builds {
		for _, o := range b.objects {
			if _, builtIn := schema.Namespaced(o.Group(), o.Kind); !builtIn {
				add(o.APIVersion, o.Kind)
			} else if o.IsCRD() {
				for _, version := range o.Get("spec", "versions").Items() {
					add(o.Get("spec", "group").Str()+"/"+version.Get("name").Str(), o.Get("spec", "names", "kind").Str())
				}
			}
		}
	}
	c.apis = slices.Sorted(maps.Keys(served))
	return c.apis
}

// inflate gets the chart and renders the release. Clusters that agree on all of it share the render.
func (r *repository) inflate(rel *release) ([]byte, error) {
	var err error
	if rel.helm.Chart, rel.helm.Defaults, err = rel.source.get(r.helm); err != nil {
		return nil, err
	}
	inputs, err := json.Marshal([]any{rel.helm, rel.values.Values, rel.spec.PostRenderers})
	if err != nil {
		return nil, err
	}
	render, _ := r.renders.LoadOrStore(sha256.Sum256(inputs), sync.OnceValues(func() ([]byte, error) {
		return r.render(rel, rel.values.Values)
	}))
	return render.(func() ([]byte, error))()
}

// render returns what our post-renderer would get: Helm's output, after the user's own.
func (r *repository) render(rel *release, values helm.Values) ([]byte, error) {
	request := rel.helm
	request.Values = values
	files, err := r.helm.Render(context.Background(), request)
	if _, broken := errors.AsType[*helm.ChartError](err); broken && len(rel.values.secrets) > 0 {
		return nil, errors.New("helm fails; its message is not shown, since it may quote a value from a Secret")
	} else if err != nil {
		return nil, err
	}
	var rendered []byte
	for _, f := range files.Templates {
		rendered = fmt.Appendf(rendered, "---\n# Source: %s\n%s\n", f.Name, f.Text)
	}
	text := rendered
	for i, renderer := range rel.spec.PostRenderers {
		if patches, images := usersPatches(renderer.Kustomize.Patches), renderer.Kustomize.Images; len(patches)+len(images) > 0 {
			if text, err = kustomize.Patch(text, patches, images); err != nil {
				return nil, fmt.Errorf("spec.postRenderers[%d]: %w", i, err)
			}
		}
	}
	return withTemplates(text, rendered)
}

// withTemplates gives post-rendered objects back the comments that name their templates.
func withTemplates(patched, rendered []byte) ([]byte, error) {
	if bytes.Equal(patched, rendered) {
		return rendered, nil
	}
	before, err := manifest.Parse("Helm's output", rendered)
	if err != nil {
		return nil, err
	}
	after, err := manifest.Parse("the post-renderers' output", patched)
	if err != nil {
		return nil, err
	}
	templates := map[manifest.Ref]string{}
	for _, o := range before.Objects() {
		templates[o.Ref] = o.Template()
	}
	documents := bytes.Split(patched, []byte("\n---\n")) // kustomize writes one object in each, and indents all text
	if len(documents) != len(after.Objects()) {
		return patched, nil
	}
	var text []byte
	for i, o := range after.Objects() {
		text = append(text, "---\n"...)
		if template := templates[o.Ref]; template != "" {
			text = fmt.Appendf(text, "# Source: %s\n", template)
		}
		if text = append(text, documents[i]...); i < len(documents)-1 {
			text = append(text, '\n')
		}
	}
	return text, nil
}

// changedVariables returns the values as they might be after an edit to the variables in them.
// Booleans stay, since they switch whole objects.
func (v releaseValues) changedVariables() helm.Values {
	return v.Map(func(scalar any) any {
		switch scalar := scalar.(type) {
		case float64:
			if slices.Contains(v.variables, strconv.FormatFloat(scalar, 'f', -1, 64)) {
				return scalar + 1
			}
		case string:
			if mentionsAny(scalar, v.variables) {
				return scalar + "0"
			}
		}
		return scalar
	})
}

func mentionsAny(text string, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return value != "" && strings.Contains(text, value) })
}

var onlyVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{\w+\}$`) })

// unknownsOff returns the values with each one emptied that is nothing but an
// unknown variable. A chart takes its text for true, and it may be false.
func (v releaseValues) unknownsOff() (values helm.Values, changed bool) {
	values = v.Map(func(scalar any) any {
		if text, ok := scalar.(string); ok && v.unknown && onlyVariable().MatchString(text) {
			changed = true
			return ""
		}
		return scalar
	})
	return values, changed
}
