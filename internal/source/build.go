package source

import "github.com/chartmend/chartmend/internal/kustomize"

// Kustomization builds the kustomization in dir.
func Kustomization(dir string, options kustomize.Options) (*Unit, error) {
	built, err := kustomize.Build(dir, options)
	if err != nil {
		return nil, err
	}
	unit := Of(built)
	unit.Entry.File = kustomizationIn(dir)
	return unit, nil
}
