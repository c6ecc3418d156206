package render

import (
	"cmp"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// A Unit is a source.Unit, and how it was made.
type Unit struct {
	*source.Unit
	Held    Held     // the object that asks for it, as its own unit has that; zero for a folder
	Build   *Build   // of files, or
	Release *Release // of a chart, or neither

	cluster     *cluster
	overrides   []*Unit                               // the earlier sources of its Application
	configs     int                                   // how many ConfigMaps and Secrets the cluster had when its variables were read, plus one
	substituted map[*manifest.Object]*manifest.Object // with those variables
}

// A Held is an object, before substitution, and the unit that holds it.
type Held struct {
	*manifest.Object
	In *Unit
}

// applied returns the object as the cluster gets it. The fault of a variable is its unit's.
func (h Held) applied() *manifest.Object {
	pb := h.In.postBuild()
	if h.In.substituted[h.Object] == nil && pb != nil {
		s, _ := pb.Substitute(h.Object)
		h.In.substituted[h.Object] = s.Object
	}
	return cmp.Or(h.In.substituted[h.Object], h.Object)
}

// waits reports whether an object has variables, whose source a later unit may hold.
func (h Held) waits() bool { return h.Get("spec").Unknown() || strings.Contains(h.Name, "$") }

// newUnit returns the unit that an object asks for, which is in no cluster yet.
func newUnit(h Held, applier source.Applier) *Unit {
	definition := h.applied()
	u := &Unit{Held: h, cluster: h.In.cluster, Unit: &source.Unit{
		ID: source.ID{Ref: definition.Ref}, Definition: definition, Entry: h.In.Locate(h.Ref, nil), Namespaces: []string{""},
		Delivery: source.Delivery{Applier: applier, Repository: true}, Destination: source.Patches,
	}}
	if len(h.In.Files) == 0 {
		u.fail(notInspected("it is part of %s, which could not be built", h.In.ID.Ref).next("see the finding about that"))
	}
	return u
}

// hold gives the unit the objects in a stream.
func (u *Unit) hold(text []byte, namespace string) {
	f, err := manifest.Open(u.ID.Ref.String(), text)
	if err == nil {
		err = manifest.Load([]*manifest.File{f}, nil)
	}
	if err != nil {
		u.fail(notInspected("its output cannot be read: %v", err))
		return
	}
	f.Generated, f.Namespace, u.Files = true, namespace, []*manifest.File{f}
}

// Origin returns the document that an object of a build was made from, or nil.
func (u *Unit) Origin(ref manifest.Ref) *manifest.Object {
	if u.Build == nil {
		return nil
	}
	t, paths := u.cluster.pass.Tree, u.Build.Inputs.Resources // a patch that replaces all annotations takes the note with it
	if path := u.Build.origin(ref); path != "" {
		if same := t.parsed(path).named[nameOf(ref)]; len(same) == 1 {
			return same[0]
		}
		paths = []string{path}
	}
	var found *manifest.Object
	best := 0
	for _, path := range paths {
		for _, o := range t.Objects(path) {
			if score := resemblance(o.Ref, ref); score > best {
				found, best = o, score
			} else if score == best {
				found = nil
			}
		}
	}
	return found
}

// resemblance is higher the likelier it is that a build made one object of the
// other. A build can give it another namespace, and affixes or another name.
func resemblance(written, built manifest.Ref) int {
	if written.Kind != built.Kind || written.Group() != built.Group() {
		return 0
	}
	score := 1
	if strings.Contains(built.Name, written.Name) {
		score += 2 * len(written.Name)
	}
	if written.Namespace == built.Namespace {
		score++
	}
	return score
}

// position serves as source.Unit.Position.
func (u *Unit) position(ref manifest.Ref, path manifest.Path) source.Location {
	t := u.cluster.pass.Tree
	if document := u.Origin(ref); document != nil {
		return source.Location{File: t.Shown(document.File().Name), Line: document.Root().At(path).Line()}
	}
	return source.Location{File: t.Shown(cmp.Or(u.Build.origin(ref), u.Build.file())), Line: 1} // a generator's kustomization
}
