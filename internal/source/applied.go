package source

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/schema"
)

// Metadata is what an applier puts on every object, over the object's own.
type Metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// An Applied is an object as its applier sends it.
type Applied struct {
	Substitution
	From *manifest.Object // the unit's own
}

// Apply returns a loaded unit's objects as its applier sends them: with their variables substituted, and
// with the common metadata. Secrets is as for SubstituteSecrets. The fault is the first that fails the unit.
func (u *Unit) Apply(secrets func(string) string) (objects []Applied, fault *Fault) {
	fail := func(at manifest.Value, reason, remedy string) {
		if fault == nil {
			fault = &Fault{Status: Broken, Reason: reason, Remedy: remedy, Location: u.Entry}
			if o := at.Object(); o != nil {
				fault.Reason, fault.Location = o.String()+": "+reason, u.Locate(o.OriginalRef(), at.Path())
			}
		}
	}
	if err := u.Delivery.PostBuild.Check(); err != nil {
		fail(manifest.Value{}, err.Error(), "rename the variable")
	}
	for _, o := range u.Objects() {
		if o.Removed() || kube.IsLocalConfig(o) {
			continue
		}
		s, err := u.Delivery.PostBuild.SubstituteSecrets(o, secrets)
		if refused, ok := errors.AsType[*SubstitutionError](err); ok {
			remedy := "write $${ where the text is not a variable"
			if refused.Variable != "" {
				remedy = "define it in postBuild, give it a default, or write $${" + refused.Variable + "} if it is not a variable"
			}
			fail(refused.At, refused.Cause, remedy)
		}
		if namespaced, _ := schema.Namespaced(s.Group(), s.Kind); u.Delivery.Applier == Flux && s.Namespace == "" && (namespaced || strings.HasSuffix(s.Group(), ".toolkit.fluxcd.io")) {
			fail(o.Get("metadata"), "it has no namespace, and Flux has no default one", "set metadata.namespace, or targetNamespace in the Flux Kustomization")
		}
		s.Object = u.Delivery.Common.on(s.Object)
		objects = append(objects, Applied{s, o})
	}
	return objects, fault
}

// on returns a copy of the object with the metadata.
func (m Metadata) on(o *manifest.Object) *manifest.Object {
	if len(m.Labels)+len(m.Annotations) == 0 {
		return o
	}
	text, _ := o.Root().MarshalJSON()
	f, err := manifest.Parse(o.String(), text)
	if err != nil || len(f.Objects()) != 1 {
		return o
	}
	copied := f.Objects()[0]
	var edits []manifest.Edit
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		edits = append(edits, copied.Get("metadata", "labels", key).Set(m.Labels[key]).OverVariable())
	}
	for _, key := range slices.Sorted(maps.Keys(m.Annotations)) {
		edits = append(edits, copied.Get("metadata", "annotations", key).Set(m.Annotations[key]).OverVariable())
	}
	_, _ = manifest.Apply(edits, nil) // it stays as it is if it is encrypted
	return copied
}

// StreamOf writes objects as one stream of JSON documents, for another run of the rules.
func StreamOf(objects []Applied) ([]byte, error) {
	var b bytes.Buffer
	for _, o := range objects {
		text, err := o.Root().MarshalJSON()
		if err != nil {
			return nil, err
		}
		if b.WriteString("---\n"); o.From != nil && o.From.Template() != "" {
			b.WriteString("# Source: " + o.From.Template() + "\n")
		}
		b.Write(append(text, '\n'))
	}
	return b.Bytes(), nil
}

// Holding returns a loaded copy of the unit whose objects are these, and need nothing more from
// its applier. Edit, if not nil, may change their text first.
func (u *Unit) Holding(objects []Applied, edit func([]byte) []byte) (*Unit, error) {
	text, err := StreamOf(objects)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", u.ID, err)
	}
	if edit != nil {
		text = edit(text)
	}
	copied, err := u.WithText(text)
	if err != nil {
		return nil, err
	}
	copied.Files[0].Generated = true
	copied.Revealed, copied.Delivery.PostBuild, copied.Delivery.Common, copied.Delivery.Origin = nil, nil, Metadata{}, nil
	return copied, manifest.Load(copied.Files, nil)
}

// Locate returns where a field of one of the unit's objects is written, or else the unit's entry.
func (u *Unit) Locate(ref manifest.Ref, path manifest.Path) Location {
	if u.Position != nil {
		if at := u.Position(ref, path); at.File != "" {
			return at
		}
	}
	return u.Entry
}
