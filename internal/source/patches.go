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
	manifest.Value
	name string
	dir  string // "" if it is not on disk, so that only its inline patches can be read
}

// PatchBrokenBy says which patch applies to the object now and would go wrong after the change, or returns "".
// People mend a chart's faults with such patches, and so does chartmend export.
func (u *Unit) PatchBrokenBy(c manifest.Change) string {
	if u.Destination != Files {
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
			if (p.holder.dir == "" || over[p.holder.dir]) && p.target.Matches(c.Object) && p.brokenBy(c) {
				return fmt.Sprintf("a patch in %s expects this as it is, and may mend it already; %s", p.holder.name, buildSeesAll)
			}
		}
	}
	return ""
}

// patchHolders returns the kustomizations on disk, those of a kpt package, and Flux's.
func (u *Unit) patchHolders() []patchHolder {
	var holders []patchHolder
	for _, path := range u.kustomizations.withNeighbors() {
		for _, kustomization := range documentsIn(path) {
			holders = append(holders, patchHolder{kustomization, relative(path), filepath.Dir(path)})
		}
	}
	for _, f := range u.Files {
		for _, o := range f.Objects() {
			if kube.KindOf(o) == FluxKustomizationKind {
				holders = append(holders, patchHolder{Value: o.Get("spec"), name: "Flux " + o.String()})
			} else if kube.IsKustomization(o) {
				holders = append(holders, patchHolder{Value: o.Root(), name: cmp.Or(kube.PackagePath(o), f.Name)})
			}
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
		all.prefixes, all.suffixes = append(all.prefixes, h.Get("namePrefix").Str()), append(all.suffixes, h.Get("nameSuffix").Str())
	}
	all.prefixes, all.suffixes = kube.Distinct(all.prefixes), kube.Distinct(all.suffixes)
	for _, h := range holders {
		for _, field := range []string{"patches", "patchesJson6902", "patchesStrategicMerge"} {
			for _, entry := range h.Get(field).All {
				all.read(h, entry)
			}
		}
	}
	return all
}

func (all *patches) read(h patchHolder, entry manifest.Value) {
	documents := documentsOf([]byte(cmp.Or(entry.Get("patch").Str(), entry.Str())))
	if path := cmp.Or(entry.Get("path").Str(), entry.Str()); path != "" && h.dir != "" {
		documents = append(documents, documentsIn(filepath.Join(h.dir, path))...)
	}
	for _, document := range documents {
		p := patch{holder: h, names: namesIn(document)}
		var selector types.Selector
		switch {
		case entry.Has("target") && entry.Get("target").Decode(&selector) == nil:
			p.expects = expectationsOf(document)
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
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > manifest.MaxInput {
		return nil
	}
	data, _ := os.ReadFile(path)
	return documentsOf(data)
}

func documentsOf(data []byte) []manifest.Value {
	f, err := manifest.Parse("", data)
	if err != nil {
		return nil
	}
	return f.Documents()
}
