package source

import (
	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kustomize"
)

// Kustomization builds the kustomization in dir.
func Kustomization(dir string, options kustomize.Options) (*Unit, error) {
	built, err := kustomize.Build(dir, options)
	if err != nil {
		return nil, err
	}
	unit := Of(built)
	if unit.Entry.File = kustomize.FileIn(options.Disk(), dir); unit.Entry.File != "" { // or it is remote
		unit.kustomizations = newKustomizations()
		unit.kustomizations.built = files.RealPath(dir)
	}
	return unit, nil
}
