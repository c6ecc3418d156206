package render

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// planDirectory finds the files that Argo CD reads in a folder.
func (p *pass) planDirectory(a *artifact, dir string, d argocd.Directory) *Build {
	b := &Build{pass: p, artifact: a, output: &output{origins: map[manifest.Ref]string{}}}
	names, prefix, selects := a.Names(), strings.TrimPrefix(a.relative(dir)+"/", "./"), d.Selector()
	seen := map[string]bool{} // two links may lead to one file
	for i, _ := slices.BinarySearch(names, prefix); i < len(names) && strings.HasPrefix(names[i], prefix); i++ {
		if path := join(a.root, names[i]); selects(names[i][len(prefix):]) && a.Exists(path) && !isDir(path) {
			if text, _ := p.read(path); !argocd.Skips(text) && !seen[path] { // reading it again says why it fails
				b.Inputs.Resources, seen[path] = append(b.Inputs.Resources, path), true
			}
		}
	}
	return b
}

// readDirectory gives a unit a copy of each file, in which the objects have their namespace.
func (p *pass) readDirectory(u *Unit, planned sourcePlan) {
	b := u.Build
	p.watch(u.ID.Ref, b.artifact, planned.dir, planned.Directory.Selector())
	u.Position, u.Destination, b.copies = u.position, source.Files, map[string]*manifest.File{}
	for _, path := range b.Inputs.Resources {
		f, err := b.copyOf(path)
		if err != nil {
			u.Files, b.copies = nil, nil
			u.fail(err)
			return
		} else if f == nil {
			continue
		}
		f.Generated, f.Namespace, u.Files, b.copies[path] = true, b.namespace, append(u.Files, f), f
		for _, o := range f.Objects() {
			b.origins[o.Ref] = b.artifact.relative(path)
		}
	}
	if len(u.Files) == 0 {
		u.hold(nil, b.namespace)
	}
}

// copyOf returns nil for a file that Argo CD passes over.
func (b *Build) copyOf(path string) (*manifest.File, error) {
	data := b.pass.Data(path)
	if filepath.Ext(path) == ".jsonnet" {
		return nil, notInspected("%s is Jsonnet, which chartmend does not run", path).in(path, 1).next("pipe its output into chartmend check --for argocd")
	}
	const leaveOut = "correct the file, or leave it out with directory.exclude"
	f, err := manifest.Parse(b.pass.Shown(path), data)
	switch {
	case err != nil && (argocd.MustParse(data) || filepath.Ext(path) == ".json"):
		return nil, faultOf(err).in(path, faultOf(err).Line).next(leaveOut)
	case err != nil || len(f.Objects()) == 0:
		return nil, nil //nolint:nilnil,nilerr // it is no manifest
	}
	var edits []manifest.Edit
	for _, o := range f.Objects() {
		if kube.IsKustomization(o) {
			return nil, broken("Argo CD would apply %s as an object", path).in(path, 1).next("remove the source's directory settings, or leave the file out with directory.exclude")
		} else if b.namespace != "" && lacksNamespace(o) {
			edits = append(edits, o.Get("metadata", "namespace").Set(b.namespace))
		}
	}
	if len(edits) == 0 {
		return f, nil
	}
	if _, err = manifest.Apply(edits, nil); err == nil {
		data, err = f.Bytes()
	}
	if err != nil {
		return nil, notInspected("%s cannot be given the destination's namespace: %v", path, err).in(path, 1)
	}
	return manifest.Parse(f.Name, data)
}

func lacksNamespace(o *manifest.Object) bool {
	return o.Namespace == "" && !o.Encrypted() && o.Get("metadata").Type() == manifest.Map && isNamespaced(o.APIVersion, o.Kind)
}

// InFiles reports whether the unit is a directory's files, which only an edit can repair.
func (u *Unit) InFiles() bool { return u.Build != nil && len(u.Build.copies) > 0 }

// FileAt returns the copy of a file that such a unit has, or nil.
func (u *Unit) FileAt(path string) *manifest.File { return u.Build.copies[path] }

// Edited returns a file with the edits of the unit's copy, and without the namespaces that the copy was given.
// It reports false if any other byte would change.
func (u *Unit) Edited(path string) (data []byte, ok bool) {
	t, copied := u.Build.pass.Tree, u.FileAt(path)
	if !copied.Changed() {
		return t.Data(path), true
	}
	written, _ := t.File(path) // its copy has been parsed
	data, err := copied.Bytes()
	if err != nil || bytes.Equal(written.Original(), copied.Original()) {
		return data, err == nil
	}
	type original struct{ kind, name string }
	given, own := map[original]manifest.Value{}, map[original]bool{}
	for _, o := range written.Objects() {
		if key := (original{o.Kind, o.Name}); lacksNamespace(o) {
			given[key] = o.Get("metadata", "namespace")
		} else {
			own[key] = true
		}
	}
	takeBack := func(data []byte, refs []manifest.Ref) *manifest.File {
		f, err := manifest.Parse(path, data)
		if err != nil || len(f.Objects()) != len(refs) {
			return nil
		}
		var edits []manifest.Edit
		for i, o := range f.Objects() {
			key, at := original{refs[i].Kind, refs[i].Name}, o.Get("metadata", "namespace")
			if o.Namespace == u.Build.namespace && !own[key] && given[key].Exists() {
				edits = append(edits, at.Set(""))
			} else if o.Namespace == u.Build.namespace && !own[key] { // a new object goes where its neighbours go
				edits = append(edits, at.Delete())
			}
		}
		if _, err := manifest.Apply(edits, nil); err != nil {
			return nil
		}
		return f
	}
	var before, after []manifest.Ref
	for _, o := range written.Objects() {
		before = append(before, o.Ref)
	}
	for _, o := range copied.Objects() {
		after = append(after, o.OriginalRef())
	}
	unchanged, edited := takeBack(copied.Original(), before), takeBack(data, after)
	if unchanged == nil || edited == nil {
		return nil, false
	}
	text, _ := unchanged.Text() // if that fails, it differs
	data, err = edited.Bytes()
	return data, err == nil && bytes.Equal(text, written.Original())
}
