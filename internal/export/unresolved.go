package export

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// unresolved says how patches find the objects, in the middle of a build. A name may
// yet gain a prefix or a hash, images be replaced, and references renamed.
type unresolved struct {
	names  map[*manifest.Object]string
	texts  map[fieldText]string // from the finished text to the earlier one
	random map[string]bool      // texts that a second render did not repeat
}

// A fieldText is a string, with the key that holds it, in one object or in any.
type fieldText struct {
	object    *manifest.Object
	key, text string
}

func newUnresolved() *unresolved {
	return &unresolved{names: map[*manifest.Object]string{}, texts: map[fieldText]string{}, random: map[string]bool{}}
}

func (u *unresolved) name(o *manifest.Object) string { return cmp.Or(u.names[o], o.OriginalRef().Name) }

// infer takes the kustomization's prefix and suffix and a generator's hash off each
// name. That is right for most kustomizations, and takes no build.
func (b *Base) infer(objects []*manifest.Object) *unresolved {
	u := newUnresolved()
	if b == nil {
		return u
	}
	hash := regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)
	for _, o := range objects {
		finished := o.OriginalRef().Name
		name := finished
		if o.Kind == "ConfigMap" || secret.Is(o) {
			name = hash.ReplaceAllString(name, "")
		}
		if !o.IsCRD() && o.Kind != "Namespace" && o.Kind != "APIService" { // kustomize never renames those
			name = strings.TrimSuffix(strings.TrimPrefix(name, b.kustomization.NamePrefix), b.kustomization.NameSuffix)
		}
		if name == finished || o.IsNew() {
			continue
		}
		u.names[o] = name
		for _, key := range [...]string{"name", "secretName", "claimName", "serviceName", "serviceAccountName"} {
			u.texts[fieldText{key: key, text: finished}] = name
		}
	}
	return u
}

// Where the probe leaves its copies, out of the way of kustomize's transformers.
const (
	probedName = "chartmend-name"
	probedSpec = "chartmend-spec"
)

// probe builds the kustomization with patches in the place of the export that copy
// the name and the spec of these objects as they find them.
func (b *Base) probe(form Form, objects []*manifest.Object) (*unresolved, error) {
	u := newUnresolved()
	finished := map[manifest.Ref]*manifest.Object{}
	probe := &Export{form: form}
	for _, o := range objects {
		finished[o.OriginalRef()] = o
		p := Patch{Object: o, operations: []operation{
			{op: "copy", from: "/metadata/name", path: "/" + probedName},
			{op: "copy", from: "/spec", path: "/" + probedSpec},
		}}
		p.Target.Kind = Literal(o.OriginalRef().Kind)
		if slices.ContainsFunc(probe.patches, func(other Patch) bool { return other.Target == p.Target }) {
			continue
		}
		var err error
		if p.Text, err = p.text(form, u); err != nil {
			return nil, err
		}
		probe.patches = append(probe.patches, p)
	}
	if err := probe.write(); err != nil {
		return nil, err
	}
	plain := *b
	plain.kustomization.Images = nil // they would reach the copy too
	probed, err := plain.buildWith(probe, func(ref manifest.Ref) bool { return finished[ref] != nil })
	u.noteRandom(objects, probed)
	for _, copied := range probed {
		o := finished[copied.Ref]
		u.names[o] = copied.Get(probedName).Str()
		pairStrings("spec", o.Original().Get("spec"), copied.Get(probedSpec), func(key, text, early string) {
			at := fieldText{o, key, text}
			if known, ok := u.texts[at]; ok && known != early || u.random[text] {
				early = text // it has no one earlier form
			}
			u.texts[at] = early
		})
	}
	return u, err
}

// noteRandom compares objects with a second render of them.
func (u *unresolved) noteRandom(objects, again []*manifest.Object) {
	second := map[manifest.Ref]*manifest.Object{}
	for _, o := range again {
		second[o.Ref] = o
	}
	for _, o := range objects {
		if other := second[o.OriginalRef()]; other != nil {
			pairStrings("", o.Original(), other.Root(), func(key, a, b string) {
				if a != b && key != "image" { // the probe leaves images as they are
					u.random[a] = true
				}
			})
		}
	}
}

// randomlyNamed returns those of the objects that the first render has and the second does not.
func randomlyNamed(objects []*manifest.Object, first []byte, second []*manifest.Object) (map[*manifest.Object]bool, error) {
	missing := map[manifest.Ref]*manifest.Object{}
	for _, o := range objects {
		if !o.IsNew() {
			missing[o.OriginalRef()] = o
		}
	}
	for _, o := range second {
		delete(missing, o.Ref)
	}
	if len(missing) == 0 {
		return nil, nil
	}
	rendered, err := parse(first)
	named := map[*manifest.Object]bool{}
	for _, o := range rendered {
		if object := missing[o.Ref]; object != nil {
			named[object] = true
		}
	}
	return named, err
}

// pairStrings visits the text of the scalars that two trees have in the same place.
func pairStrings(key string, a, b manifest.Value, visit func(key, inA, inB string)) {
	if a.Type() == manifest.Map {
		others := maps.Collect(b.Fields())
		for name, field := range a.Fields() {
			pairStrings(name, field, others[name], visit)
		}
	}
	if a.Len() == b.Len() {
		for i, item := range a.Items() {
			pairStrings(key, item, b.Index(i), visit)
		}
	}
	if a.Str() != "" && b.Exists() && a.Type() == b.Type() {
		visit(key, a.Str(), b.Str())
	}
}

// restore rewrites a value of a finished object, held by key, as patches find it.
// A guard then passes, and kustomize finishes a reference that we add like the original.
func (u *unresolved) restore(o *manifest.Object, key string, n *yaml.Node) {
	if early := cmp.Or(u.texts[fieldText{o, key, n.Value}], u.texts[fieldText{nil, key, n.Value}]); early != "" && n.Tag == yaml.NodeTagString {
		*n = *text(early)
	}
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			u.restore(o, key, child)
		} else if i%2 == 1 {
			u.restore(o, n.Content[i-1].Value, child)
		}
	}
}
