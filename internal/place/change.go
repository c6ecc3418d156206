package place

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Change is a file as it is and as it should be. Before is nil for a new file,
// and After for one that is to go.
type Change struct {
	Path          string
	Before, After []byte

	edited    *manifest.File // if it is a file of manifests
	manifests bool           // it is one, but no one file has both texts
	ours      bool
	serves    []*unit
}

// ChangesFor returns the changes that reach a cluster. An empty name means any.
func (p *Placer) ChangesFor(cluster string) []Change {
	return slices.DeleteFunc(slices.Clone(p.changes), func(c Change) bool {
		return cluster != "" && !slices.ContainsFunc(c.serves, func(u *unit) bool { return u.ID.Cluster == cluster })
	})
}

// Write carries out the changes. A file is removed only once nothing lists it.
func (p *Placer) Write() error {
	var contents []files.Content
	for _, c := range p.changes {
		if c.After == nil {
			continue
		}
		if c.Before == nil {
			if err := os.MkdirAll(filepath.Dir(c.Path), 0o777); err != nil {
				return err
			}
		}
		contents = append(contents, files.Content{Path: c.Path, Data: c.After, Was: c.Before})
	}
	err := files.Write(contents...)
	for _, c := range p.changes {
		if c.After == nil && err == nil {
			err = os.Remove(c.Path)
		}
		if c.Before == nil || c.After == nil {
			_ = os.Remove(filepath.Dir(c.Path)) // only if that left a Component's folder empty
		}
	}
	return err
}

// contents returns what is to stand in a place.
func (pl *place) contents() (patches []export.Entry, objects []manifest.Value) {
	patches = slices.Clone(pl.lasting)
	for _, a := range pl.wanted {
		if patches = append(patches, a.patches...); a.patches == nil {
			objects = append(objects, a.after)
		}
	}
	return patches, objects
}

// change works out the files of the places that must be written.
func (p *Placer) change(outdated []*place) error {
	edits := map[string][]listEdit{}
	for _, pl := range outdated {
		if patches, _ := pl.contents(); pl.form != export.Component {
			edits[pl.file] = append(edits[pl.file], listEdit{pl.document, pl.form, patches})
			continue
		}
		changes, err := p.componentChanges(pl)
		if err != nil {
			return err
		}
		p.changes = append(p.changes, changes...)
	}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		c := Change{Path: p.repo.Shown(path), Before: p.repo.Data(path)}
		for _, document := range p.repo.Objects(path) {
			if pl := p.placed[document]; pl != nil {
				c.serves = append(c.serves, pl.serves...)
			}
		}
		var err error
		if c.edited, err = p.edited(path, edits[path]); err == nil {
			c.After, err = c.edited.Bytes()
		}
		if err != nil {
			return err
		}
		p.changes = append(p.changes, c)
	}
	return nil
}
