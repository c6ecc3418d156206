package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Kustomization is a kustomization file, or the one that an applier generates for a folder with none.
type Kustomization struct {
	types.Kustomization
	Dir, Path string
	Document  manifest.Value // for its lines; missing if it is generated
	Generated bool
	Err       error // why it cannot be read, a *manifest.Error
}

// IsFileName reports whether kustomize takes a file of this name for a kustomization.
func IsFileName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// FileIn returns the path of a folder's kustomization file, or "".
func FileIn(disk filesys.FileSystem, dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(dir, name); disk.Exists(path) && !disk.IsDir(path) {
			return path
		}
	}
	return ""
}

// Decode reads the text of a kustomization file.
func Decode(path string, data []byte) *Kustomization {
	k := &Kustomization{Dir: filepath.Dir(path), Path: path}
	f, err := manifest.Parse(path, data) // its errors quote nothing, such as a secretGenerator's literals
	if k.Err = err; err != nil {
		return k
	}
	if documents := f.Documents(); len(documents) > 0 {
		k.Document = documents[0]
	}
	if err := k.Unmarshal(f.Original()); err != nil {
		k = FromDocument(path, k.Document)
		k.Err = &manifest.Error{File: path, Line: 1, Cause: err.Error()}
	}
	return k
}

// FromDocument reads as much of a parsed kustomization as it can, past unknown fields and wrong types.
func FromDocument(path string, document manifest.Value) *Kustomization {
	k := &Kustomization{Dir: filepath.Dir(path), Path: path, Document: document}
	_ = document.Decode(&k.Kustomization) // encoding/json goes on after such a field
	return k
}

// Text is what kustomize gets to read. Like Flux, it lets a kustomization be empty.
func (k *Kustomization) Text() []byte {
	spec := k.Kustomization
	if spec.CheckEmpty() != nil {
		spec.Namespace = "none"
	}
	text, _ := yaml.Marshal(spec) // it holds only what was read from YAML
	return text
}

// Listed returns its resources, bases and components, as they are written.
func (k *Kustomization) Listed() []string {
	return slices.Concat(k.Resources, k.Bases, k.Components) //nolint:staticcheck // repositories still use bases
}

// Fragments returns the files that it reads as patches, data or config. They may look like
// objects, but a repair would misread them. An entry may be inline text in place of a path.
func (k *Kustomization) Fragments() []string {
	names := slices.Concat(k.Transformers, k.Generators, k.Validators, k.Configurations, k.Crds)
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // repositories still use it
		names = append(names, string(patch))
	}
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // likewise
		names = append(names, patch.Path)
	}
	for _, replacement := range k.Replacements {
		names = append(names, replacement.Path)
	}
	generator := func(args types.GeneratorArgs) {
		names = append(append(names, args.EnvSources...), args.EnvSource)
		for _, source := range args.FileSources {
			names = append(names, source[strings.IndexByte(source, '=')+1:])
		}
	}
	for _, g := range k.ConfigMapGenerator {
		generator(g.GeneratorArgs)
	}
	for _, g := range k.SecretGenerator {
		generator(g.GeneratorArgs)
	}
	for _, chart := range k.HelmCharts {
		names = append(append(names, chart.AdditionalValuesFiles...), chart.ValuesFile)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// ChartHome returns the folder in which it keeps the charts of its helmCharts.
func (k *Kustomization) ChartHome() string {
	if k.HelmGlobals != nil && k.HelmGlobals.ChartHome != "" {
		return k.Resolve(k.HelmGlobals.ChartHome)
	}
	return k.Resolve(types.HelmDefaultHome)
}

// OwnTransformer returns the entry under transformers whose file configures chartmend, or "".
func (k *Kustomization) OwnTransformer(disk filesys.FileSystem) string {
	for _, entry := range k.Transformers {
		data, _ := disk.ReadFile(k.Resolve(entry)) // it may be inline, or a folder
		if f, err := manifest.Parse(entry, data); err == nil && len(f.Objects()) == 1 {
			if o := f.Objects()[0]; o.Group() == "chartmend.dev" || strings.Contains(o.Annotation("config.kubernetes.io/function"), "chartmend") {
				return entry
			}
		}
	}
	return ""
}

// Resolve returns the real path of one of its entries.
func (k *Kustomization) Resolve(entry string) string {
	return files.RealPath(join(k.Dir, filepath.FromSlash(entry)))
}

// LineOf returns the line on which an entry stands, or 1.
func (k *Kustomization) LineOf(entry string) int {
	for v := range k.Document.Walk {
		if text := v.Str(); text == entry || strings.HasSuffix(text, "="+entry) {
			return v.Line()
		}
	}
	return 1
}

// A Graph reads the kustomizations of a file system, each once. It is not safe for concurrent use.
type Graph struct {
	Disk filesys.FileSystem
	read map[string]*Kustomization
}

// NewGraph returns a graph that has read nothing yet.
func NewGraph(disk filesys.FileSystem) *Graph { return &Graph{disk, map[string]*Kustomization{}} }

// In returns the kustomization of a folder, or nil.
func (g *Graph) In(dir string) *Kustomization {
	k, ok := g.read[dir]
	if ok {
		return k
	}
	if path := FileIn(g.Disk, dir); path != "" {
		if data, err := g.Disk.ReadFile(path); err != nil {
			k = &Kustomization{Dir: dir, Path: path, Err: files.Located(path, err)}
		} else {
			k = Decode(path, data)
		}
	}
	g.read[dir] = k
	return k
}

// Inputs are the files that kustomize will read for a build, by real path.
type Inputs struct {
	Kustomizations []*Kustomization // the build's own comes first
	Resources      []string
	Fragments      []string
	Missing        []Entry // not on the disk, so remote, inline or a mistake
}

// An Entry is one name in a kustomization.
type Entry struct {
	In   *Kustomization
	Name string
}

// Inputs follows a kustomization through its bases and components.
func (g *Graph) Inputs(k *Kustomization) Inputs {
	var in Inputs
	g.collect(&in, k, map[string]bool{k.Dir: true})
	return in
}

func (g *Graph) collect(in *Inputs, k *Kustomization, seen map[string]bool) {
	in.Kustomizations = append(in.Kustomizations, k)
	add := func(list *[]string, names []string) {
		for _, name := range names {
			path := k.Resolve(name)
			if seen[path] {
				continue
			}
			switch seen[path] = true; {
			case !g.Disk.Exists(path):
				in.Missing = append(in.Missing, Entry{k, name})
			case !g.Disk.IsDir(path):
				*list = append(*list, path)
			case g.In(path) != nil:
				g.collect(in, g.In(path), seen)
			}
		}
	}
	add(&in.Resources, k.Listed())
	add(&in.Fragments, k.Fragments())
}

// Files returns the path of each input.
func (in Inputs) Files() []string {
	paths := slices.Concat(in.Resources, in.Fragments)
	for _, k := range in.Kustomizations {
		paths = append(paths, k.Path)
	}
	return paths
}
