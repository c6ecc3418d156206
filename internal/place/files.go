package place

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// A plainFile is a file of a directory that Argo CD applies as it is. No patch reaches it, so it is edited.
type plainFile struct {
	path   string
	serves []*unit // whatever reads it
	listed bool    // it is also a place for patches
	wanted []byte  // nil if it stays as it is
}

// findPlainFiles notes who reads each of them.
func (p *Placer) findPlainFiles() {
	byPath := map[string]*plainFile{}
	for _, edits := range []bool{true, false} {
		for _, u := range p.units {
			if u.Build == nil || u.Build.Pinned() != "" || u.InFiles() != edits {
				continue
			}
			for _, path := range u.Build.Inputs.Files() {
				if edits && u.FileAt(path) == nil {
					continue
				} else if edits && byPath[path] == nil {
					byPath[path] = &plainFile{path: path}
					p.plain = append(p.plain, byPath[path])
				}
				if f := byPath[path]; f != nil {
					f.serves = append(f.serves, u)
				}
			}
		}
	}
	for _, pl := range p.places {
		if f := byPath[pl.file]; f != nil {
			f.listed = true
		}
	}
}

// changedIn returns the objects of a file that the unit's fixes change.
func (u *unit) changedIn(path string) map[manifest.Ref]bool {
	refs := map[manifest.Ref]bool{}
	if u.InFiles() {
		for _, o := range u.FileAt(path).AllObjects() {
			if o.Changed() || o.IsNew() || o.Removed() {
				refs[refOf(o)] = true
			}
		}
	}
	return refs
}

// agreeOn works out a file's text, and holds back the fixes that not all of its units make.
func (p *Placer) agreeOn(f *plainFile) {
	if f.wanted = nil; slices.ContainsFunc(f.serves, func(u *unit) bool { return u.dirty }) ||
		!slices.ContainsFunc(f.serves, func(u *unit) bool { return u.InFiles() && u.FileAt(f.path).Changed() }) {
		return
	}
	name := p.repo.Relative(f.path)
	holdAll := func(hold source.Hold) {
		for _, u := range f.serves {
			refs := u.changedIn(f.path)
			if !hold.Suggestion {
				u.holdUnshared(refs, nil, hold.Reason)
			} else if len(refs) > 0 {
				u.holdFixes(hold, func(f engine.Finding, _ string) bool { return touches(f, refs) })
			}
		}
	}
	texts := make([][]byte, len(f.serves))
	for i, u := range f.serves {
		var reason string
		switch ok := u.InFiles(); {
		case p.repo.Incomplete != "":
			reason = p.repo.Incomplete
		case f.listed:
			reason = name + " is where patches go too"
		case !ok:
			reason = fmt.Sprintf("%s also serves %s, which does not apply it as it is", name, u.ID)
		default:
			if texts[i], ok = u.Edited(f.path); !ok {
				reason = name + " cannot be edited without other changes to it; give its objects a namespace"
			}
		}
		if reason != "" {
			holdAll(source.Hold{Reason: reason})
			return
		}
	}
	odd := slices.IndexFunc(texts, func(text []byte) bool { return !bytes.Equal(text, texts[0]) })
	if odd < 0 {
		if f.wanted = texts[0]; p.repo.Below {
			holdAll(source.Hold{Reason: belowRoot, Suggestion: true})
		}
		return
	}
	differs := func(other *unit) string {
		return fmt.Sprintf("%s also serves %s, where the same edit does not hold", name, other.ID)
	}
	held := false
	for i, u := range f.serves {
		other := f.serves[0]
		if bytes.Equal(texts[i], texts[0]) {
			other = f.serves[odd]
		}
		held = u.holdFixesNotIn(other.result, u.changedIn(f.path), differs(other)) || held
	}
	if !held {
		holdAll(source.Hold{Reason: name + " serves several Applications, which need different edits"})
	}
}

// edit returns the change to a file whose units agree on one.
func (p *Placer) edit(f *plainFile) Change {
	c := Change{Path: p.repo.Shown(f.path), Before: p.repo.Data(f.path), After: f.wanted, serves: f.serves}
	if copied := f.serves[0].FileAt(f.path); bytes.Equal(copied.Original(), c.Before) {
		c.edited = copied
	} else {
		c.manifests = true
	}
	return c
}
