package helm

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/chartmend/chartmend/internal/schema"
)

// A cluster answers a template's lookup.
type cluster map[k8sschema.GroupKind][]liveObject

type liveObject struct {
	unstructured.Unstructured
	mayBeGlobal bool // it is, or may be, of a kind that has no namespace
}

// readLive stores objects as the API server would. Its error quotes none of them.
func readLive(stream []byte, namespace string) (cluster, error) {
	c := cluster{}
	for documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream))); ; {
		var o liveObject
		text, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return c, nil
		} else if err != nil || yaml.Unmarshal(text, &o.Object) != nil {
			return nil, errors.New("the objects for lookup are not a stream of YAML maps")
		}
		kind := o.GroupVersionKind().GroupKind()
		if kind.Kind == "" {
			continue
		}
		namespaced, known := schema.Namespaced(kind.Group, kind.Kind)
		o.mayBeGlobal = known && !namespaced || !known && o.GetNamespace() == ""
		if known && !namespaced {
			o.SetNamespace("")
		} else if o.GetNamespace() == "" {
			o.SetNamespace(namespace)
		}
		if kind == (k8sschema.GroupKind{Kind: "Secret"}) {
			foldStringData(o.Object)
		}
		c[kind] = append(c[kind], o)
	}
}

func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	delete(secret, "stringData")
	for key, value := range plain {
		data, ok := secret["data"].(map[string]any)
		if !ok {
			data = map[string]any{}
			secret["data"] = data
		}
		if value == nil {
			value = ""
		}
		data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
	}
}

// lookup gives an empty map if nothing matches, as it does under helm template.
// Objects are copied, since a template can change them.
func (c cluster) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	var items []any
	for _, o := range c[k8sschema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()] {
		inScope := o.GetNamespace() == "" || o.GetNamespace() == namespace || namespace == "" && (name == "" || o.mayBeGlobal)
		if inScope && name == "" {
			items = append(items, o.DeepCopy().Object)
		} else if inScope && name == o.GetName() {
			return o.DeepCopy().Object, nil
		}
	}
	if items == nil {
		return map[string]any{}, nil
	}
	return map[string]any{"apiVersion": apiVersion, "kind": kind + "List", "metadata": map[string]any{}, "items": items}, nil
}

// lookupAny stands for a cluster that has more than we know of.
func (c cluster) lookupAny(apiVersion, kind, namespace, name string) (map[string]any, error) {
	found, err := c.lookup(apiVersion, kind, namespace, name)
	if len(found) > 0 || name == "" {
		return found, err
	}
	return map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name, "namespace": namespace},
		"spec": map[string]any{}, "data": map[string]any{},
	}, nil
}
