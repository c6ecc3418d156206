package crdregex

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// variables finds the user's variables for one unit.
type variables struct {
	configured []string

	once sync.Once
	all  []string
}

// of returns the variables that may be in a CRD with these texts.
func (v *variables) of(unit *source.Unit, texts []text) []string {
	if !slices.ContainsFunc(texts, func(t text) bool { return strings.Contains(t.value, "${") }) {
		return nil
	}
	v.once.Do(func() {
		v.all = slices.Clone(v.configured)
		postBuilds := []*source.PostBuild{unit.Delivery.PostBuild}
		if !unit.Delivery.Repository {
			postBuilds = readAhead(unit)
		}
		for _, postBuild := range postBuilds {
			if postBuild != nil {
				v.all = append(v.all, postBuild.Variables...)
			}
		}
	})
	return v.all
}

// readAhead reads the unit's Flux Kustomizations. A CRD is checked before the rest is
// parsed, so this parses a copy. Few inputs have both such a Kustomization and a CRD with a ${.
func readAhead(unit *source.Unit) []*source.PostBuild {
	if !slices.ContainsFunc(unit.Files, func(f *manifest.File) bool { return bytes.Contains(f.Original(), []byte("postBuild")) }) {
		return nil
	}
	var objects []*manifest.Object
	for _, f := range unit.Files {
		copied, err := manifest.Open(f.Name, f.Original())
		if err == nil && manifest.Load([]*manifest.File{copied}, releaseCRD) == nil { // the run itself reports a bad file
			objects = append(objects, copied.Objects()...)
		}
	}
	index := kube.NewIndex(objects)
	var postBuilds []*source.PostBuild
	for _, o := range index.OfKind(kube.FluxKustomizationKind) {
		postBuilds = append(postBuilds, source.PostBuildOf(o, index.Find))
	}
	return postBuilds
}

func releaseCRD(o *manifest.Object) error {
	if o.IsCRD() {
		return o.Release()
	}
	return nil
}
