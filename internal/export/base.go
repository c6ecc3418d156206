package export

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Base is the kustomization that an export is made from and will be added to.
type Base struct {
	Dir     string
	Options kustomize.Options
	Out     Folder  // of the Component, which the kustomization may list already
	Lasting []Entry // the patches in it that stay

	file          string // its kustomization file
	kustomization types.Kustomization
	listsOut      bool

	// What a build with the options from Prepare has shown.
	input      *kustomize.Overlay
	noted      bool
	transforms bool // patches may find other objects than the build gave
	charts     bool // Helm runs, so values may be random
}

// Prepare sets b.Options, and returns those to build the input with: the Component is empty.
// With the last export in it, a current one would hide the faults and a stale one would fail.
func (b *Base) Prepare(options kustomize.Options) kustomize.Options {
	b.Options = options
	empty := &Export{form: Component}
	_ = empty.write() // it holds only constants
	b.input = b.overlay(empty)
	options.FS = b.input
	options.Visit = func(path string, k types.Kustomization) {
		b.Note(k)
		if b.Options.Visit != nil {
			b.Options.Visit(path, k)
		}
	}
	return options
}

// Note takes account of a kustomization that the input was built from.
func (b *Base) Note(k types.Kustomization) {
	b.noted, b.charts = true, b.charts || len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0
	collects := types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources, Components: k.Components}
	collects.HelmCharts, collects.HelmGlobals = k.HelmCharts, k.HelmGlobals
	if len(k.Patches) == 0 {
		collects.Patches = k.Patches
	}
	if len(k.Images) == 0 {
		collects.Images = k.Images
	}
	b.transforms = b.transforms || !reflect.DeepEqual(k, collects)
}

// onlyCollects reports whether patches find each object just as the build gave it,
// and nothing changes it after them.
func (b *Base) onlyCollects() bool { return b == nil || b.noted && !b.transforms }

// load reads the kustomization file.
func (b *Base) load() error {
	if b == nil {
		return nil
	}
	b.file = cmp.Or(kustomize.FileIn(b.Options.Disk(), b.Dir), filepath.Join(b.Dir, kustomizationFile)) // Flux generates that one
	data, err := b.Options.Disk().ReadFile(b.file)
	if err != nil {
		return fmt.Errorf("%s: export needs a kustomization on this machine", b.Dir)
	}
	k := kustomize.Decode(b.file, data)
	isOut := func(entry string) bool { return k.Resolve(entry) == files.RealPath(string(b.Out)) }
	b.kustomization, b.listsOut = k.Kustomization, b.input != nil && b.input.Used || b.Out != "" && slices.ContainsFunc(k.Components, isOut)
	return k.Err
}

func (b *Base) overlay(e *Export) *kustomize.Overlay {
	overlay := kustomize.NewOverlay(b.Options.Disk())
	if b.Out != "" {
		for name, data := range e.Files() {
			overlay.Set(b.Out.path(name), data)
		}
	}
	return overlay
}

// buildWith returns some objects of the kustomization with the export in it, and writes nothing.
func (b *Base) buildWith(e *Export, only func(manifest.Ref) bool) ([]*manifest.Object, error) {
	overlay := b.overlay(e)
	k := b.kustomization
	if !b.listsOut {
		out, err := filepath.Rel(files.RealPath(b.Dir), files.RealPath(string(b.Out)))
		if err != nil && e.form == Component {
			return nil, err
		}
		if err := e.attach(&k, filepath.ToSlash(out)); err != nil {
			return nil, err
		}
	}
	data, err := yaml.Marshal(k)
	if err != nil {
		return nil, err
	}
	overlay.Set(b.file, data)
	options := b.Options
	options.FS, options.Only, options.Origins, options.Visit = overlay, only, nil, nil
	built, err := kustomize.Build(b.Dir, options)
	if err != nil {
		return nil, err
	}
	return parse(built.Original())
}

func parse(stream []byte) ([]*manifest.Object, error) {
	f, err := manifest.Parse("kustomize's output", stream)
	if err != nil {
		return nil, err
	}
	return f.Objects(), nil
}
