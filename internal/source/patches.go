package source

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
)

// patches are those in and around a unit.
type patches struct {
	byName             map[string][]patch // under "" if the target is a pattern
	prefixes, suffixes []string           // that kustomizations give to names
	layers
}

// A patchHolder is a kustomization, or the spec of one of Flux's.
type patchHolder struct {
	*kustomize.Kustomization
	name   string
	onDisk bool // else only its inline patches can be read, and they may be for any file
}

// PatchBrokenBy says which patch applies to the object now and would go wrong after the change, or returns "".
// People mend a chart's faults with such patches, and so does chartmend export.
func (u *Unit) PatchBrokenBy(c manifest.Change) string {
	if u.Destination != Files || u.kustomizations.built != "" {
		return ""
	}
	if u.patches == nil {
		u.patches = patchesOf(u.patchHolders())
	}
	over := u.patches.over(u.onDisk[c.Object.File()].path)
	if c.Op == manifest.Create {
		if file := u.patches.fileWith(c.Object.Ref, over); file != "" {
			return fmt.Sprintf("%s adds %s already; %s", relative(file), c.Object, buildSeesAll)
		}
	}
	for _, name := range []string{c.Object.Name, ""} {
		for _, p := range u.patches.byName[name] {
			if (!p.holder.onDisk || over[p.holder.Dir]) && p.target.Matches(c.Object) && p.brokenBy(c) {
				return fmt.Sprintf("a patch in %s may mend this already; see check -k", p.holder.name)
			}
		}
	}
	return ""
}

// patchHolders returns the kustomizations on disk, those of a kpt package, and Flux's.
func (u *Unit) patchHolders() []patchHolder {
	var holders []patchHolder
	for _, k := range u.kustomizations.withNeighbors() {
		holders = append(holders, patchHolder{k, relative(k.Path), true})
	}
	for _, flux := range u.fluxKustomizations() {
		if slices.ContainsFunc(u.Files, func(f *manifest.File) bool {
			_, reached := flux.reaches(filepath.Dir(u.onDisk[f].path))
			return reached || flux.inInput
		}) {
			holders = append(holders, patchHolder{Kustomization: flux.spec, name: flux.name})
		}
	}
	for _, o := range u.Objects() {
		if kube.IsKustomization(o) {
			holders = append(holders, patchHolder{Kustomization: kustomize.FromDocument("", o.Root()), name: cmp.Or(kube.PackagePath(o), o.File().Name)})
		}
	}
	return holders
}

// relative spells a real path from the working folder.
func relative(path string) string {
	if name, err := filepath.Rel(files.RealPath("."), path); err == nil {
		return name
	}
	return path
}

func patchesOf(holders []patchHolder) *patches {
	all := &patches{byName: map[string][]patch{}, layers: layersOf(holders)}
	for _, h := range holders {
		all.prefixes, all.suffixes = append(all.prefixes, h.NamePrefix), append(all.suffixes, h.NameSuffix)
	}
	all.prefixes, all.suffixes = kube.Distinct(all.prefixes), kube.Distinct(all.suffixes)
	for _, h := range holders {
		for _, entry := range slices.Concat(h.Patches, h.PatchesJson6902) { //nolint:staticcheck // repositories still use it
			all.read(h, entry)
		}
		for _, entry := range h.PatchesStrategicMerge { //nolint:staticcheck // likewise
			all.read(h, types.Patch{Patch: string(entry), Path: string(entry)}) // it is one or the other
		}
	}
	return all
}

func (all *patches) read(h patchHolder, entry types.Patch) {
	documents := documentsOf([]byte(entry.Patch))
	if entry.Path != "" && h.onDisk {
		documents = append(documents, documentsIn(h.Resolve(entry.Path))...)
	}
	for _, document := range documents {
		p := patch{holder: h, names: namesIn(document)}
		var selector types.Selector
		switch {
		case entry.Target != nil:
			selector, p.expects = *entry.Target, expectationsOf(document)
		case document.Has("kind"):
			selector.Kind, selector.Name = document.Get("kind").Str(), regexp.QuoteMeta(document.Get("metadata", "name").Str())
			p.expects, p.needsObject = identityOf(document), true
		default:
			continue
		}
		all.add(p, selector)
	}
}

func (all *patches) add(p patch, selector types.Selector) {
	// A kustomization may change the object's namespace, labels and name on the way to the patch.
	selector.Namespace, selector.LabelSelector, selector.AnnotationSelector = "", "", ""
	pattern, err := regexp.Compile(selector.Name)
	if err != nil {
		return
	}
	names := []string{""}
	if name, isLiteral := pattern.LiteralPrefix(); isLiteral {
		names, selector.Name = all.earlierNames(name), ""
	}
	if p.target, err = kube.NewTarget(selector); err != nil {
		return
	}
	slices.SortStableFunc(p.expects, func(a, b expectation) int { return cmp.Compare(a.pointer, b.pointer) })
	for _, name := range names {
		all.byName[name] = append(all.byName[name], p)
	}
}

// earlierNames returns a name, and what it may have been before kustomizations added to it.
func (all *patches) earlierNames(name string) []string {
	names := []string{name}
	note := func(name string) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for i := 0; i < len(names) && i < maxEarlierNames; i++ {
		for _, prefix := range all.prefixes {
			note(strings.TrimPrefix(names[i], prefix))
		}
		for _, suffix := range all.suffixes {
			note(strings.TrimSuffix(names[i], suffix))
		}
	}
	return names
}

// maxEarlierNames is far more than the layers of any repository give.
const maxEarlierNames = 32

// documentsIn and documentsOf return none for what cannot be read. It is no part
// of the input, so its faults are not ours to report.
func documentsIn(path string) []manifest.Value {
	return documentsOf(readRegular(path, manifest.MaxInput))
}

func readRegular(path string, limit int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

func documentsOf(data []byte) []manifest.Value {
	f, err := manifest.Parse("", data)
	if err != nil {
		return nil
	}
	return f.Documents()
}
