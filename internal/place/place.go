package place

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/render"
)

// A place is where repairs are written: an entry of a HelmRelease's postRenderers,
// a Component beside a kustomization file or, for a Flux Kustomization whose path
// has no such file, its patches.
type place struct {
	form export.Form
	file string

	document *manifest.Object         // for the two lists
	lister   *kustomize.Kustomization // for a Component,
	dir      string                   // with its folder

	lasting []export.Entry                    // what is there now, and stays
	stored  map[types.Selector][]export.Entry // the other patches there
	objects map[manifest.Ref]*manifest.Object // and the objects

	requests map[string]bool // that those patches name

	serves []*unit   // whatever its patches reach, whether or not their repairs go here
	wanted []*repair // what belongs there
	keeps  *keep     // why it stays as it is, though that is not what is wanted
}

func (p *Placer) placeOf(key any, read func(*place)) *place {
	pl := p.placed[key]
	if pl == nil {
		pl = &place{stored: map[types.Selector][]export.Entry{}, objects: map[manifest.Ref]*manifest.Object{}, requests: map[string]bool{}}
		read(pl)
		p.placed[key], p.places = pl, append(p.places, pl)
	}
	return pl
}

func (pl *place) store(e export.Entry) {
	header := mark.Read(e.Text)
	if header.Lasting {
		pl.lasting = append(pl.lasting, e)
		return
	}
	pl.stored[e.Target] = append(pl.stored[e.Target], e)
	for _, request := range header.Requests {
		pl.requests[request] = true
	}
}

// has reports whether the place makes a repair already, by whatever patch. One that an
// earlier release wrote may test less, and writing it anew would upgrade the release.
func (pl *place) has(a *repair) bool {
	if a.patches == nil {
		return pl.objects[a.ref] != nil && pl.objects[a.ref].Root().Equal(a.after)
	}
	return a.madeBy(pl.stored[a.target()])
}

// choose finds the place for a unit's repairs, or says why there is none.
func (p *Placer) choose(ctx context.Context, u *unit) {
	b := u.Build
	switch {
	case u.Release != nil && kube.KindOf(u.Definition) == kube.HelmReleaseKind:
		p.chooseList(u, export.HelmRelease)
	case u.Release != nil:
		u.holds.all = "no patch reaches a Helm source; switch it to chartmend's Argo CD plugin, which can repair it at each sync"
	case b == nil:
		u.holds.all = "no patch can reach what " + u.ID.Ref.String() + " makes"
	case b.Pinned() != "":
		u.holds.all = "its source pins " + b.Pinned()
	case u.InFiles():
	case b.Kustomization == nil:
		u.holds.all = "no kustomization lists the file (chartmend fix -w FILE edits it in place)"
	case b.Kustomization.Generated:
		p.chooseList(u, export.Kustomization)
	case b.Kustomization.Err == nil:
		u.place = p.componentPlace(b.Kustomization)
		u.ignored = sync.OnceValue(func() string {
			for _, name := range []string{mark.ComponentFile, mark.ObjectsFile} {
				switch path := filepath.Join(u.place.dir, name); {
				case p.repo.Git != nil && p.repo.Git.Ignores(ctx, path):
					return "git ignores " + p.repo.Relative(path)
				case !mark.IsComponent(u.place.dir) && p.repo.Watches(path) != "":
					return p.repo.Watches(path) + " would take up " + p.repo.Relative(path) + "; exclude that there"
				case !b.Gets(path):
					return "Flux would leave " + p.repo.Relative(path) + " out of its source"
				}
			}
			return ""
		})
	}
}

// share adds to each place the units that it reaches through a base.
func (p *Placer) share() {
	builds := slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool { return u.Build == nil || u.Build.Pinned() != "" })
	for _, u := range builds {
		for _, k := range u.Build.Inputs.Kustomizations {
			if !k.Generated && k.Err == nil && mark.IsComponent(componentDir(k)) {
				p.componentPlace(k) // it may be nobody's by now, and is then to be removed
			}
		}
	}
	byFile := map[string][]*place{}
	for _, pl := range p.places {
		byFile[pl.file] = append(byFile[pl.file], pl)
	}
	for _, u := range builds {
		for _, path := range u.Build.Inputs.Files() {
			for _, pl := range byFile[path] {
				// A build that failed may hold releases and Kustomizations that we know nothing of.
				if pl.form == export.Component || len(u.Files) == 0 {
					if pl.serves = append(pl.serves, u); pl != u.place {
						u.bases = append(u.bases, pl)
					}
				}
			}
		}
	}
}

// chooseList finds the document whose list of post-renderers or patches the unit's
// definition gets. That is its source, unless a patch file replaces the list.
func (p *Placer) chooseList(u *unit, form export.Form) {
	o, list := u.Held, listKey(form)
	if b := o.In.Build; b == nil || b.Pinned() != "" {
		u.holds.all = o.String() + " is in no file of the work tree, but comes from " + o.In.ID.Ref.String()
		return
	}
	var documents []*manifest.Object
	for _, path := range slices.Backward(o.In.Build.Inputs.Fragments) {
		if render.IsYAML(path) && bytes.Contains(p.repo.Data(path), []byte(list)) {
			for _, patch := range p.repo.Objects(path) {
				if patch.Kind == o.Kind && patch.Get("spec").Has(list) {
					documents = append(documents, patch)
				}
			}
		}
	}
	if origin := o.In.Origin(o.Ref); origin != nil {
		documents = append(documents, origin)
	}
	u.holds.all = "an inline patch sets spec." + list + " of " + o.String() + ", and chartmend adds to that list only in a patch file"
	for _, document := range documents {
		reaches, later := true, 0
		if len(o.In.Files) > 0 && (len(documents) > 1 || !document.Get("spec", list).Equal(o.Get("spec", list))) {
			reaches, later = p.probe(o, document, form)
		}
		if !reaches {
			continue
		}
		pl := p.listPlace(document, form)
		switch pl.serves = append(pl.serves, u); {
		case document.Encrypted():
			u.holds.all = p.repo.Relative(pl.file) + " is encrypted, and no patch can be added to it"
		case pl.isBootstrap():
			u.holds.all = "flux bootstrap generates " + p.repo.Relative(pl.file) + "; give the folder a kustomization file, which can list a Component"
		case later == 0 || u.Release != nil:
			u.place, u.later, u.holds.all = pl, later, ""
		}
		return
	}
}

func (pl *place) isBootstrap() bool {
	return pl.document != nil && bytes.Contains(pl.document.File().Original(), []byte(flux.BootstrapMark))
}

// probe builds an object with a patch of ours in one of the documents that it is made of, and
// returns how many entries of the list then come after it.
func (p *Placer) probe(o render.Held, document *manifest.Object, form export.Form) (reaches bool, later int) {
	b := o.In.Build
	if b.Kustomization == nil {
		return true, 0
	}
	probe := export.Entry{Text: mark.Patch + " probe"}
	f, err := p.edited(document.File().Name, []listEdit{{document, form, []export.Entry{probe}}})
	var text []byte
	if err == nil {
		text, err = f.Text()
	}
	disk := b.Disk(b.Kustomization)
	disk.Set(document.File().Name, text)
	options := b.Options(disk)
	options.Only = func(ref manifest.Ref) bool { return ref == o.Ref }
	built, failed := kustomize.Build(b.Kustomization.Dir, options)
	if cmp.Or(err, failed) != nil || manifest.Load([]*manifest.File{built}, nil) != nil || len(built.Objects()) != 1 {
		return false, 0
	}
	patches := listedPatches(built.Objects()[0], form)
	i := slices.IndexFunc(patches, func(patch manifest.Value) bool { return patch.Get("patch").Str() == probe.Text })
	if i < 0 {
		return false, 0
	}
	list := built.Objects()[0].Get("spec", listKey(form))
	return true, list.Len() - 1 - patches[i].Path()[len(list.Path())].Index
}
