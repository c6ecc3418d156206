package render

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

// produce returns a release's objects. What rests on a Secret or on an unknown value
// is found by rendering again with other values, and gets a placeholder.
func (r *Release) produce(request helm.Release, values helm.Values, spec flux.HelmRelease, attempt int) (out result, err error) {
	documents, crds, err := r.documents(request, values, spec, attempt)
	request.NoSchema = true
	twin := func(values helm.Values) ([]helm.Document, error) {
		other, _, err := r.documents(request, values, spec, attempt)
		return other, err
	}
	if err != nil {
		return out, r.explain(err, twin)
	}
	if out.revealed, err = helm.Stream(documents); err != nil {
		return out, err
	}
	out.revealed = slices.Concat(crds, out.revealed)

	var twins [][]helm.Document
	for _, disguised := range r.disguised {
		if other, err := twin(disguised); err == nil {
			twins = append(twins, other)
		}
	}
	if r.values.FromSecret && len(twins) == 0 {
		return out, notInspected("it renders only with the very values of its Secrets, so chartmend cannot tell which fields to mask")
	}
	secrets := len(twins)
	for _, standIn := range standIns {
		if r.values.Unknown && !r.pass.AsItStands {
			if other, err := twin(withStandIn(values, standIn)); err == nil { // else the value cannot be that
				twins = append(twins, other)
			}
		}
	}
	if out.text = out.revealed; len(twins) == 0 {
		return out, nil
	}
	paired := make([][]*yaml.Node, len(twins))
	for i, other := range twins {
		paired[i] = pair(documents, other)
	}
	for i, d := range documents {
		for _, twin := range paired[:secrets] {
			secret.MaskDifferences(d.YNode(), twin[i])
		}
		name, namespace := d.GetName(), d.GetNamespace()
		for _, twin := range paired[secrets:] {
			secret.MaskDifferences(d.YNode(), twin[i])
			_, _ = d.SetName(name), d.SetNamespace(namespace) // they are no secret, and findings need them
		}
	}
	out.text, err = helm.Stream(documents)
	out.text = slices.Concat(crds, out.text)
	return out, err
}

// documents returns what the applier sends: the templates' objects, and the stream of crds/.
func (r *Release) documents(request helm.Release, values helm.Values, spec flux.HelmRelease, attempt int) ([]helm.Document, []byte, error) {
	var words *strings.Replacer
	if r.values.Unknown {
		values, words = asWords(values)
	}
	rendered, err := r.render(request, values, attempt)
	if err != nil {
		return nil, nil, err
	}
	documents, err := helm.Documents(rendered.Templates...)
	for _, d := range documents {
		if words != nil {
			replaceIn(d.YNode(), words)
		}
	}
	if r.template != nil {
		documents = argocd.Synced(documents)
	} else if err == nil {
		documents, err = spec.PostRender(documents, r.HidesHooks != "")
	}
	for _, d := range documents {
		defaultNamespace(d.RNode, r.namespace)
	}
	if !request.OwnCRDs {
		return documents, nil, err
	}
	return documents, helm.Join(rendered.CRDs), err
}

// isNamespaced goes by the name of a custom kind. If that is wrong, the API server drops the namespace.
func isNamespaced(apiVersion, kind string) bool {
	namespaced, known := schema.Namespaced(manifest.Ref{APIVersion: apiVersion}.Group(), kind)
	return namespaced || !known && (kind == "Cluster" || !strings.HasPrefix(kind, "Cluster")) && !strings.HasSuffix(kind, "Class")
}

func defaultNamespace(n *yaml.RNode, namespace string) {
	if metadata := n.Field("metadata"); namespace == "" || metadata == nil || metadata.Value.YNode().Kind != yaml.MappingNode {
		return
	}
	if n.GetNamespace() == "" && isNamespaced(n.GetApiVersion(), n.GetKind()) {
		_ = n.SetNamespace(namespace) // its metadata is a map
	}
}

// pair returns each document's twin in another render, or nil: the one of its name, or else the one in its place.
func pair(documents, others []helm.Document) []*yaml.Node {
	named := map[[3]string]*yaml.Node{}
	for _, d := range others {
		named[[3]string{d.GetKind(), d.GetNamespace(), d.GetName()}] = d.YNode()
	}
	twins := make([]*yaml.Node, len(documents))
	for i, d := range documents {
		twins[i] = named[[3]string{d.GetKind(), d.GetNamespace(), d.GetName()}]
		if twins[i] == nil && len(others) == len(documents) && others[i].GetKind() == d.GetKind() {
			twins[i] = others[i].YNode()
		}
	}
	return twins
}

// explain turns the error of a render into the release's fault. Its words that change
// with a Secret's value are masked, and it is no proof if the cluster may know better.
func (r *Release) explain(err error, twin func(helm.Values) ([]helm.Document, error)) error {
	f := faultOf(err)
	if f.Status != source.Broken {
		return f
	}
	var template []byte
	chart, _ := errors.AsType[*helm.ChartError](err)
	if chart != nil && chart.Template != "" {
		_, name, _ := strings.Cut(chart.Template, "/")
		template = r.request.Chart.Template(name)
		if path := filepath.Join(r.source.path, name); r.source.path != "" && exists(path) && chart.Line > 0 {
			f = f.in(path, chart.Line)
		}
	}
	others := r.disguised
	if bytes.Contains(template, []byte("Secret")) { // any value may be bound for it
		others = append(slices.Clip(others), r.values.Map(func(scalar any) any { return secret.Scalar(scalar, secret.Disguises[0]) }))
	}
	for _, values := range others {
		_, other := twin(values)
		if other == nil || !sameTemplate(other, chart) {
			f.Reason = "it fails with these values; the message is not shown, since it may quote one from a Secret"
			if chart != nil && chart.Template != "" {
				f.Reason = chart.Template + ": " + f.Reason
			}
			break
		}
		f.Reason = secret.CommonWords(f.Reason, other.Error())
	}
	switch {
	case r.values.Missing != "":
		return f.unproven(r.values.Missing)
	case r.values.Unknown:
		return f.unproven("some of its values are not in the repository")
	case chart != nil && chart.KubeVersion && r.kubeVersion() == "":
		return f.unproven("the cluster's version is not known").next("set kubeVersion")
	case r.template == nil && bytes.Contains(template, []byte("lookup ")) || bytes.Contains(template, []byte("Capabilities.APIVersions")):
		return f.unproven("the template asks the cluster").next("if the cluster has an API that it wants, give --api-versions")
	}
	return f
}

func sameTemplate(err error, as *helm.ChartError) bool {
	chart, _ := errors.AsType[*helm.ChartError](err)
	return chart == nil && as == nil || chart != nil && as != nil && chart.Template == as.Template && chart.Line == as.Line
}

func (f *fault) unproven(why string) *fault {
	f.Status, f.Reason, f.Remedy = source.NotInspected, why+", and it does not render here: "+f.Reason, ""
	return f
}
