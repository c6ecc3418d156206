package flux

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// ProviderKind gives a ResourceSet inputs.
const ProviderKind = "ResourceSetInputProvider"

// ErrInputsUnknown is in the error of a ResourceSet whose inputs only the cluster has.
var ErrInputsUnknown = errors.New("its inputs are not known offline")

// ExpandResourceSet returns the objects that the Flux Operator makes of a ResourceSet, given the
// cluster's providers. Its error is ErrInputsUnknown or a *SpecError.
func ExpandResourceSet(set *manifest.Object, providers []*manifest.Object) ([]helm.Document, error) {
	inputs, err := inputsOf(set, providers)
	if err != nil {
		return nil, err
	}
	var documents []helm.Document
	seen := map[[4]string]bool{}
	for _, at := range templatesOf(set.Get("spec")) {
		for _, input := range inputs {
			made, err := expand(at, input)
			if err != nil {
				return nil, &SpecError{at.Path().Pointer(), fmt.Sprintf("%s cannot be rendered: %v", at.Path(), err)}
			}
			for _, d := range made {
				id := [4]string{d.GetApiVersion(), d.GetKind(), d.GetNamespace(), d.GetName()}
				if !seen[id] && d.GetAnnotations()[operatorGroup+"/reconcile"] != "disabled" {
					documents, seen[id] = append(documents, d), true
				}
			}
		}
	}
	return documents, nil
}

func templatesOf(holder manifest.Value) []manifest.Value {
	templates := holder.Get("resources").Items()
	if text := holder.Get("resourcesTemplate"); text.Exists() {
		templates = append(templates, text)
	}
	for _, step := range holder.Get("steps").All {
		templates = append(templates, templatesOf(step)...)
	}
	return templates
}

func expand(at manifest.Value, input helm.Values) ([]helm.Document, error) {
	toYAML := func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	text := at.Str()
	if at.Type() == manifest.Map {
		text, _ = toYAML(at) // what cannot be written is no object, and is reported as that
	}
	parsed, err := template.New("").Delims("<<", ">>").Option("missingkey=error").Funcs(sprig.HermeticTxtFuncMap()).Funcs(template.FuncMap{
		"inputs": func() map[string]any { return input }, "slugify": slug.Make, "toYaml": toYAML, "mustToYaml": toYAML,
	}).Parse(text)
	if err != nil {
		return nil, err
	}
	var output bytes.Buffer
	if err := parsed.Execute(&output, nil); err != nil {
		return nil, err
	}
	return helm.Documents(helm.File{Text: output.Bytes()})
}

// inputsOf returns each set of inputs for which the templates are rendered.
func inputsOf(set *manifest.Object, providers []*manifest.Object) ([]helm.Values, error) {
	spec := set.Get("spec")
	if spec.Get("inputs").Len()+spec.Get("inputsFrom").Len() == 0 {
		return []helm.Values{{}}, nil
	}
	chosen, err := providersOf(set, providers)
	if err != nil {
		return nil, err
	}
	var flat []helm.Values
	permuted := []helm.Values{{"id": placeholder}}
	for _, provider := range append([]*manifest.Object{set}, chosen...) {
		given := spec.Get("inputs").Items()
		if provider != set {
			given = []manifest.Value{provider.Get("spec", "defaultValues")}
		}
		var product []helm.Values
		for _, item := range given {
			input := helm.Values{"id": placeholder} // it is made from a UID
			_ = item.Decode(&input)                 // one that is not a map gives none
			input = input.Merge(helm.Values{"provider": map[string]any{
				"apiVersion": provider.APIVersion, "kind": provider.Kind, "name": provider.Name, "namespace": provider.Namespace,
			}})
			flat = append(flat, input)
			for _, earlier := range permuted {
				next := maps.Clone(earlier)
				next[strings.ReplaceAll(provider.Name, "-", "_")] = map[string]any(input)
				product = append(product, next)
			}
		}
		if product != nil {
			permuted = product
		}
	}
	if spec.Get("inputStrategy", "name").Str() == "Permute" {
		return permuted, nil
	}
	return flat, nil
}

func providersOf(set *manifest.Object, providers []*manifest.Object) ([]*manifest.Object, error) {
	var chosen []*manifest.Object
	for _, from := range set.Get("spec", "inputsFrom").All {
		var labels []string
		for key, value := range from.Get("selector", "matchLabels").StringMap() {
			labels = append(labels, key+"="+value)
		}
		target, err := kube.NewTarget(types.Selector{LabelSelector: strings.Join(labels, ",")})
		name := from.Get("name").Str()
		found := slices.DeleteFunc(slices.Clone(providers), func(p *manifest.Object) bool {
			return err != nil || !kube.MayBeOneNamespace(p.Namespace, set.Namespace) || name != "" && p.Name != name || !target.Matches(p)
		})
		if len(found) == 0 || from.Get("selector").Has("matchExpressions") {
			return nil, fmt.Errorf("%w: %s matches no provider in the repository", ErrInputsUnknown, from.Path())
		}
		chosen = append(chosen, found...)
	}
	for _, p := range chosen {
		if kind := p.Get("spec", "type").Str(); kind != "Static" {
			return nil, fmt.Errorf("%w: %s is of type %s", ErrInputsUnknown, p, kind)
		}
	}
	slices.SortFunc(chosen, func(a, b *manifest.Object) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(chosen), nil
}
