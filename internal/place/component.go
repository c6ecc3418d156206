package place

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
)

// componentDir returns the folder of our Component beside k: the one that is there, or a free one.
func componentDir(k *kustomize.Kustomization) string {
	for _, name := range k.Components {
		if dir := filepath.Join(k.Dir, name); filepath.Dir(dir) == k.Dir && mark.IsComponent(dir) {
			return dir
		}
	}
	dir := filepath.Join(k.Dir, mark.ComponentName)
	for n := 2; !mark.IsComponent(dir) && !isFree(dir); n++ {
		dir = filepath.Join(k.Dir, fmt.Sprint(mark.ComponentName, "-", n))
	}
	return dir
}

func isFree(dir string) bool {
	entries, err := os.ReadDir(dir)
	_, errLink := os.Lstat(dir)
	return errLink != nil || err == nil && len(entries) == 0
}

// listed returns the index of a folder among the kustomization's components, or -1.
func listed(k *kustomize.Kustomization, dir string) int {
	return slices.IndexFunc(k.Components, func(name string) bool { return filepath.Join(k.Dir, name) == dir })
}

func (p *Placer) componentPlace(k *kustomize.Kustomization) *place {
	return p.placeOf(k.Path, func(pl *place) {
		pl.form, pl.file, pl.lister, pl.dir = export.Component, k.Path, k, componentDir(k)
		if !mark.IsComponent(pl.dir) || listed(k, pl.dir) < 0 {
			return
		}
		entries, addsObjects := export.ReadComponent(p.repo.Data(filepath.Join(pl.dir, mark.ComponentFile)))
		for _, e := range entries {
			pl.store(e)
		}
		if addsObjects {
			for _, o := range p.repo.Objects(filepath.Join(pl.dir, mark.ObjectsFile)) {
				pl.objects[o.Ref] = o
			}
		}
	})
}

// componentChanges makes the Component hold what belongs there, and lists it if that is anything.
func (p *Placer) componentChanges(pl *place) (changes []Change, err error) {
	var contents map[string][]byte
	if patches, objects := pl.contents(); len(patches)+len(objects) > 0 {
		if contents, err = export.ComponentFiles(mark.Component, patches, objects); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{mark.ObjectsFile, mark.ComponentFile} {
		path := filepath.Join(pl.dir, name)
		c := Change{Path: p.repo.Shown(path), After: contents[name], ours: true, serves: pl.serves}
		if c.Before, _ = os.ReadFile(path); !bytes.Equal(c.Before, c.After) { // it is nil for a new file
			changes = append(changes, c)
		}
	}
	if wanted := len(contents) > 0; wanted != (listed(pl.lister, pl.dir) >= 0) {
		listing, err := p.toggleListing(pl)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot edit its components: %w", p.repo.Shown(pl.file), err)
		}
		changes = append(changes, listing)
	}
	return changes, nil
}

// toggleListing adds the Component to the kustomization's components, or takes it out.
func (p *Placer) toggleListing(pl *place) (Change, error) {
	c := Change{Path: p.repo.Shown(pl.file), Before: p.repo.Data(pl.file), serves: pl.serves}
	read, err := p.repo.File(pl.file)
	if err != nil {
		return c, err
	}
	text, header := withType(read)
	f, err := manifest.Parse(c.Path, text)
	if err != nil || len(f.Objects()) == 0 {
		return c, errors.New("give it an apiVersion and a kind")
	}
	list := f.Objects()[0].Get("components")
	var edit manifest.Edit
	switch i, name := listed(pl.lister, pl.dir), filepath.Base(pl.dir); {
	case i < 0:
		edit = list.Append(name)
	case list.Len() == 1:
		edit = list.Delete()
	default:
		edit = list.Index(i).Delete()
	}
	if _, err := manifest.Apply([]manifest.Edit{edit}, nil); err != nil {
		return c, err
	}
	if c.After, err = f.Text(); err != nil {
		return c, err
	}
	c.After = bytes.Replace(c.After, header, nil, 1)
	return c, nil
}

// withType returns a kustomization file with the lines that make it an object, which
// alone can be edited. kustomize needs neither, so the caller takes them out again.
func withType(f *manifest.File) (text, header []byte) {
	text = f.Original()
	if len(f.Documents()) == 0 {
		return text, nil
	}
	root, eol := f.Documents()[0], "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		eol = "\r\n"
	}
	start := len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))
	for range root.Line() - 1 {
		start += bytes.IndexByte(text[start:], '\n') + 1
	}
	indent := text[start : len(text)-len(bytes.TrimLeft(text[start:], " "))]
	format := string(indent) + "%s: %s" + eol
	if bytes.HasPrefix(text[start+len(indent):], []byte("{")) {
		start, format = start+len(indent)+1, "%q: %q, "
	}
	for _, field := range [][2]string{{"apiVersion", types.KustomizationVersion}, {"kind", types.KustomizationKind}} {
		if !root.Has(field[0]) {
			header = fmt.Appendf(header, format, field[0], field[1])
		}
	}
	return slices.Concat(text[:start], header, text[start:]), header
}
