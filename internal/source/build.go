package source

import (
	"sync"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
)

// Kustomization builds the kustomization in dir.
func Kustomization(dir string, options kustomize.Options) (*Unit, error) {
	built, err := kustomize.Build(dir, options)
	if err != nil {
		return nil, err
	}
	unit := Of(built)
	unit.Delivery.Origin = originsOf(dir, options)
	if unit.Entry.File = kustomize.FileIn(options.Disk(), dir); unit.Entry.File != "" { // or it is remote
		unit.kustomizations = newKustomizations()
		unit.kustomizations.built = files.RealPath(dir)
	}
	return unit, nil
}

// originsOf finds the documents that a kustomization's objects were built from. Few runs ask,
// so it takes a second build. An object that was renamed counts only if its file has no other of its kind.
func originsOf(dir string, options kustomize.Options) func(manifest.Ref) *manifest.Object {
	documents := sync.OnceValue(func() map[manifest.Ref]*manifest.Object {
		options.Origins, options.Visit = map[manifest.Ref]string{}, nil
		if _, err := kustomize.Build(dir, options); err != nil {
			return nil
		}
		type key struct{ path, kind, name string }
		read, written := map[string]bool{}, map[key][]*manifest.Object{}
		found := map[manifest.Ref]*manifest.Object{}
		for ref, path := range options.Origins {
			if !read[path] {
				read[path] = true
				text, _ := options.Disk().ReadFile(path) // without it, the origin stays unknown
				if f, err := manifest.Parse(path, text); err == nil {
					for _, o := range f.Objects() {
						for _, k := range []key{{path, o.Kind, o.Name}, {path, o.Kind, ""}} {
							written[k] = append(written[k], o)
						}
					}
				}
			}
			for _, name := range []string{"", ref.Name} {
				if same := written[key{path, ref.Kind, name}]; len(same) == 1 {
					found[ref] = same[0]
				}
			}
		}
		return found
	})
	return func(ref manifest.Ref) *manifest.Object { return documents()[ref] }
}
