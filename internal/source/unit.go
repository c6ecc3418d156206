// Package source turns files, directories, stdin and kustomizations into units.
package source

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/manifest"
)

// A Unit is what one applier applies together.
type Unit struct {
	ID    ID
	Fault *Fault // nil if it is rendered; a broken unit may still have objects

	// Files hold its objects. In a repository they are as our patches find them: without
	// those patches, before substitution, and with a placeholder for what rests on a Secret.
	Files []*manifest.File

	// Revealed is the text of its one file with the real values, if that has placeholders.
	Revealed []byte

	// Uncertain says why none of its objects is proof, as when its values are encrypted.
	Uncertain string

	// Namespaces are those in which it may have objects that we do not see. An empty one is any.
	Namespaces []string

	// Stray says that none of the repository's clusters applies it, so what stands beside it is not known.
	Stray bool

	Delivery    Delivery
	Destination Destination

	// Entry stands for objects which have no file, as the kustomization that built them does.
	Entry Location

	// Definition is the object that asks for it, as the cluster gets that, or nil.
	Definition *manifest.Object

	// Inputs are the files that it is built from, as reports name them.
	Inputs []string

	// Position, if set, returns where a field of a built object is written, if that is known.
	Position func(manifest.Ref, manifest.Path) Location

	// IdlePatches and IdleValues, if set, find what in the unit changes nothing. That may take a render.
	IdlePatches func() []IdlePatch
	IdleValues  func() []IdleValue

	// Skipped is what was left out of Files.
	Skipped []Skip

	// Hold, if set, may keep back a fix that could not be written anywhere, or not safely.
	Hold func(ruleID string, changes []manifest.Change) Hold

	onDisk         map[*manifest.File]stored
	kustomizations kustomizations
	patches        *patches // nil until they are needed
}

// A Hold is why a fix is kept back. The zero Hold lets it through.
type Hold struct {
	Reason     string
	Suggestion bool // the user may accept it all the same
}

// An IdlePatch has a target that matches no object.
type IdlePatch struct {
	Target types.Selector
	Location
}

// An IdleValue is a key of a release's values that its chart cannot read.
type IdleValue struct {
	Key, Likely string // dotted paths; the second may be empty
	Location
}

// A Skip names something that was not looked at.
type Skip struct {
	Name   string `json:"name"`
	Reason string `json:"reason"` // as in "a template"; reports group by it
}

// Of returns the unit of files that are open already, and are applied as they are.
func Of(files ...*manifest.File) *Unit { return &Unit{Files: files} }

// NotInspected returns what was skipped, and the charts that the objects of a loaded unit only name.
func (u *Unit) NotInspected() []Skip {
	skips := slices.Clip(u.Skipped)
	if u.ID.Cluster != "" { // it has a unit of its own
		return skips
	}
	for _, f := range u.Files {
		for _, o := range f.Objects() {
			if o.Kind == "HelmRelease" && o.Group() == "helm.toolkit.fluxcd.io" {
				skips = append(skips, Skip{o.String(), "its chart was not inspected; chartmend check --repo DIR renders it"})
			}
		}
	}
	return skips
}

// WithText returns a copy of a unit of one file that holds this text, and is not loaded yet.
func (u *Unit) WithText(text []byte) (*Unit, error) {
	f, err := manifest.Open(u.Files[0].Name, text)
	if err != nil {
		return nil, err
	}
	f.Generated, f.Namespace = u.Files[0].Generated, u.Files[0].Namespace
	copied := *u
	copied.Files = []*manifest.File{f}
	return &copied, nil
}

// Objects returns those of a loaded unit, with the removed ones in their places.
func (u *Unit) Objects() []*manifest.Object {
	var objects []*manifest.Object
	for _, f := range u.Files {
		objects = append(objects, f.AllObjects()...)
	}
	return objects
}
