package container

import (
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Volume is one of a pod's volumes, with the files that ConfigMaps and Secrets put in it.
type Volume struct {
	Spec        manifest.Value
	Files       []File // by paths within the volume
	DefaultMode manifest.Value
	Mixed       bool // it holds other files too, such as a token
}

// A File is a key of a source. With no key it is a directory that stands for
// all keys, of a source that has none or is not in the input.
type File struct {
	Path     string
	Source   *Source
	Key      string
	Whole    bool // a key added to the source would appear beside it
	Mode     manifest.Value
	Optional bool
}

// Volume reads an item of a pod's volumes.
func (r *Reader) Volume(namespace string, spec manifest.Value) *Volume {
	v := &Volume{Spec: spec}
	r.projections(namespace, spec, func(source *Source, from manifest.Value) {
		f := File{Source: source, Optional: from.Get("optional").IsTrue()}
		for _, item := range from.Get("items").Items() {
			f.Path, f.Key, f.Mode = path.Clean(item.Get("path").Str()), item.Get("key").Str(), item.Get("mode")
			v.Files = append(v.Files, f)
		}
		switch {
		case from.Get("items").Len() > 0:
		case v.Files == nil:
			v.Files = f.sharedKeys()
		default:
			v.Files = append(v.Files, f.sharedKeys()...)
		}
	})
	for _, part := range spec.Get("projected", "sources").Items() {
		v.Mixed = v.Mixed || !part.Has("configMap") && !part.Has("secret")
	}
	for _, kind := range []string{"configMap", "secret", "projected"} {
		if spec.Has(kind) {
			v.DefaultMode = spec.Get(kind, "defaultMode")
		}
	}
	return v
}

// SourcesOf returns the ConfigMaps and Secrets of a volume, at no cost for their keys.
func (r *Reader) SourcesOf(namespace string, volume manifest.Value) []*Source {
	var sources []*Source
	r.projections(namespace, volume, func(source *Source, _ manifest.Value) { sources = append(sources, source) })
	return sources
}

// projections visits each source of a volume, with the field that refers to it.
func (r *Reader) projections(namespace string, spec manifest.Value, visit func(*Source, manifest.Value)) {
	project := func(kind kube.Kind, from manifest.Value, nameField string) {
		if from.Exists() {
			visit(r.Source(kind, namespace, from.Get(nameField).Str()), from)
		}
	}
	project(kube.ConfigMapKind, spec.Get("configMap"), "name")
	project(kube.SecretKind, spec.Get("secret"), "secretName")
	for _, part := range spec.Get("projected", "sources").Items() {
		project(kube.ConfigMapKind, part.Get("configMap"), "name")
		project(kube.SecretKind, part.Get("secret"), "name")
	}
}

// EveryKey returns a file like f for each key of its source.
func (f File) EveryKey() []File {
	f.Whole = true
	if len(f.Source.Keys) == 0 {
		return []File{f}
	}
	files := make([]File, len(f.Source.Keys))
	for i, key := range f.Source.Keys {
		f.Path, f.Key = key, key
		files[i] = f
	}
	return files
}

// sharedKeys is EveryKey, made once for all the volumes of a source. Appending to the result copies it.
func (f File) sharedKeys() []File {
	if f.Source.files == nil {
		f.Source.files = map[bool][]File{}
	}
	if f.Source.files[f.Optional] == nil {
		f.Source.files[f.Optional] = slices.Clip(f.EveryKey())
	}
	return f.Source.files[f.Optional]
}

// Text returns the file's content, if the input has it. It may be a Secret's.
func (f File) Text() (string, bool) { return f.Source.Text(f.Key) }

// A Mount is a volume at a place in a container.
type Mount struct {
	Spec    manifest.Value // the item of volumeMounts, if it is from the input
	Path    string         // absolute and clean
	SubPath string         // relative and clean
	Volume  *Volume        // never nil
}

// NewMount cleans the paths as the kubelet does. A nil volume is an empty one.
func NewMount(v *Volume, at, subPath string) Mount {
	if v == nil {
		v = &Volume{}
	}
	return Mount{Path: path.Join("/", at), SubPath: strings.TrimPrefix(path.Join("/", subPath), "/"), Volume: v}
}

// Mounts are the mounts of one container.
type Mounts []Mount

// Mounts returns the container's mounts.
func (c Container) Mounts() Mounts {
	var mounts Mounts
	volumes := c.volumes()
	for _, item := range c.Get("volumeMounts").Items() {
		v := c.reader.Volume(c.Workload.Namespace, volumes[item.Get("name").Str()])
		m := NewMount(v, item.Get("mountPath").Str(), item.Get("subPath").Str())
		m.Spec = item
		mounts = append(mounts, m)
	}
	return mounts
}

// volumes returns the pod's volumes by name.
func (c Container) volumes() map[string]manifest.Value {
	volumes := map[string]manifest.Value{}
	for _, spec := range c.Workload.PodSpec().Get("volumes").Items() {
		volumes[spec.Get("name").Str()] = spec
	}
	return volumes
}

// Files returns what the mount shows of its volume, by the container's paths.
func (m Mount) Files() []File {
	var files []File
	for _, f := range m.Volume.Files {
		switch {
		case m.SubPath == "":
			f.Path = path.Join(m.Path, f.Path)
		case Within(f.Path, m.SubPath):
			f.Path, f.Whole = path.Join(m.Path, f.Path[len(m.SubPath):]), false
		case f.Key == "" && f.Source.Object == nil:
			f.Path, f.Key, f.Whole = m.Path, m.SubPath, false
		default:
			continue
		}
		files = append(files, f)
	}
	return files
}

// Holding returns the innermost mount that holds the path.
func (mounts Mounts) Holding(file string) (found Mount, ok bool) {
	for _, m := range mounts {
		if Within(file, m.Path) && len(m.Path) >= len(found.Path) {
			found, ok = m, true
		}
	}
	return found, ok
}

// File returns the key that is mounted at a path.
func (mounts Mounts) File(name string) (File, bool) {
	if m, ok := mounts.Holding(name); ok {
		for _, f := range m.Files() {
			if f.Path == name && f.Key != "" {
				return f, true
			}
		}
	}
	return File{}, false
}

// ReadFile returns the text of a file that the mounts bring from the input. It may be a Secret's.
func (mounts Mounts) ReadFile(name string) (string, bool) {
	if f, ok := mounts.File(name); ok {
		return f.Text()
	}
	return "", false
}

// ReadDir returns the paths of the files in a directory, sorted, if the input shows
// them all: it lies in a mount of ConfigMaps and Secrets whose keys are known.
func (mounts Mounts) ReadDir(dir string) ([]string, bool) {
	holder, ok := mounts.Holding(dir)
	if !ok || len(holder.Volume.Files) == 0 || holder.Volume.Mixed {
		return nil, false
	}
	var names []string
	for _, m := range mounts {
		if m.Path != holder.Path && path.Dir(m.Path) == dir {
			names = append(names, m.Path)
		}
	}
	for _, f := range holder.Files() {
		if f.Key == "" && !f.Source.listsKeys() {
			return nil, false
		}
		if path.Dir(f.Path) == dir {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), true
}

// Within reports whether file is dir or lies below it.
func Within(file, dir string) bool {
	rest, ok := strings.CutPrefix(file, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}
