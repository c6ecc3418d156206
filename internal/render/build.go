package render

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/source"
)

// A Build is how a unit is made from files.
type Build struct {
	// Kustomization is as its file has it, before the applier's changes. It is nil for loose files.
	Kustomization *kustomize.Kustomization
	Inputs        kustomize.Inputs

	pass       *pass
	artifact   *artifact
	merge      func(kustomize.Kustomization) *kustomize.Kustomization // the applier's changes
	runsHelm   bool                                                   // the applier inflates helmCharts
	chartHomes map[string]string                                      // by kustomization file

	// What an Application says.
	namespace   string // of the objects that name none
	twice       bool   // it is rendered at every sync, so what is random matters
	kubeVersion string
	apiVersions []string
	copies      map[string]*manifest.File // the unit's files by path, if it is a directory

	*output
}

// An output is what kustomize gave, before substitution.
type output struct {
	text    []byte
	again   []byte                  // a second build, if Helm ran and one was asked for
	origins map[manifest.Ref]string // the file that each object was read from, from the artifact's root
	err     error
}

// Pinned returns the revision that it is built from, or "" for the work tree.
func (b *Build) Pinned() string { return strings.TrimPrefix(b.artifact.pinned, "refs/tags/") }

// Gets reports whether the applier would get a file, which need not exist yet.
func (b *Build) Gets(path string) bool { return b.artifact.Holds(path) }

func (b *Build) origin(ref manifest.Ref) string {
	if b.output == nil || b.origins[ref] == "" {
		return ""
	}
	return filepath.Join(b.artifact.root, b.origins[ref])
}

func (b *Build) file() string {
	if b.Kustomization != nil && !b.Kustomization.Generated {
		return b.Kustomization.Path
	}
	return append(slices.Clip(b.Inputs.Resources), b.artifact.root)[0]
}

// plan finds a build's inputs. The merge is nil for a kustomization that is built as it is.
func (p *pass) plan(a *artifact, k *kustomize.Kustomization, merge func(kustomize.Kustomization) *kustomize.Kustomization) *Build {
	b := &Build{Kustomization: k, pass: p, artifact: a, merge: merge, runsHelm: merge == nil}
	if merge == nil {
		b.merge = func(k kustomize.Kustomization) *kustomize.Kustomization { return &k }
	}
	b.Inputs = a.graph.Inputs(b.merge(*k))
	return b
}

// resolve plans the build of a Flux Kustomization. With an error, a plan only tells which files are spoken for.
func (p *pass) resolve(c *cluster, o *manifest.Object, spec flux.Kustomization) (*Build, error) {
	a, dir, err := p.pathIn(c, spec.SourceRef.From(o), spec.Path)
	if a == nil {
		return nil, err
	} else if !a.hasFolder(dir) {
		return nil, cmp.Or(err, error(a.absent("its path is "+spec.Path, dir).at("/spec/path")))
	}
	if !p.AsItStands {
		spec.Patches = mark.Without(spec.Patches)
	}
	k := a.graph.In(dir)
	if k == nil {
		k = flux.Generate(a, dir)
	}
	return p.plan(a, k, func(k kustomize.Kustomization) *kustomize.Kustomization { return spec.Merge(a, k) }), err
}

// buildKustomization builds a Flux Kustomization. Of one that cannot be built, it still finds the inputs.
func (p *pass) buildKustomization(u *Unit) {
	spec, unreadable := flux.Decode[flux.Kustomization](u.Definition)
	b, err := p.resolve(u.Held.In.cluster, u.Definition, spec)
	u.Build, u.Namespaces, u.Delivery.Common = b, []string{spec.TargetNamespace}, spec.CommonMetadata
	u.Delivery.Prune, u.Delivery.Force, u.Delivery.Cascade = spec.Prune, spec.Force, spec.Cascades()
	if err = cmp.Or(unreadable, removedPatches(u.Definition), err); u.Fault == nil && err != nil {
		u.fail(err)
	} else if u.Fault == nil {
		p.build(u, b)
	}
}

func removedPatches(o *manifest.Object) error {
	if flux.UsesRemovedPatches(o) {
		return notInspected("it uses patchesStrategicMerge or patchesJson6902, which Flux has removed").next("move them to patches")
	}
	return nil
}

// build runs kustomize. Clusters and revisions share many builds, and each is run once.
func (p *pass) build(u *Unit, b *Build) {
	u.Build, u.Position, u.Delivery.Origin = b, u.position, u.Origin
	if !b.Kustomization.Generated {
		u.Entry = source.Location{File: p.Shown(b.Kustomization.Path), Line: 1}
	}
	if err := cmp.Or(b.check(), b.findCharts()); err != nil {
		u.fail(err)
		return
	}
	disk := b.Disk(b.Kustomization)
	run := func() *output {
		p.progress("building " + u.ID.String())
		return b.run(disk)
	}
	once, shared := p.builds.LoadOrStore(b.digest(disk), sync.OnceValue(run))
	if b.output = once.(func() *output)(); b.err != nil && shared { // its error may name another revision's files
		b.output = run()
	}
	if b.err != nil {
		u.fail(b.cause())
		return
	}
	if b.again != nil {
		u.Delivery.Renders = [2][]byte{b.text, b.again}
	}
	switch masked, err := b.masked(); {
	case err != nil:
		u.fail(err)
	case masked != nil:
		u.hold(masked, u.Namespaces[0])
		u.Revealed = b.text
	default:
		u.hold(b.text, u.Namespaces[0])
	}
}

// check fails for what is plain before kustomize runs.
func (b *Build) check() error {
	for _, k := range b.Inputs.Kustomizations {
		if k.Err != nil {
			return k.Err
		}
	}
	config := filepath.Join(b.pass.Root, ConfigFile)
	if b.Kustomization.Generated && slices.Contains(b.Inputs.Resources, config) && !slices.ContainsFunc(b.pass.Objects(config), func(o *manifest.Object) bool {
		return o.Annotation("config.kubernetes.io/local-config") == "true"
	}) {
		return broken("Flux would apply %s, which is chartmend's config", ConfigFile).in(config, 1).next(`annotate it with config.kubernetes.io/local-config: "true"`)
	}
	return nil
}

// Disk shows kustomize k as the applier changes it, and our Components as the view has them.
func (b *Build) Disk(k *kustomize.Kustomization) *kustomize.Overlay {
	disk := kustomize.NewOverlay(b.artifact)
	if len(b.chartHomes) > 0 { // they are outside the artifact
		disk = kustomize.NewOverlay(kustomize.Options{}.Disk())
	}
	for i, input := range b.Inputs.Kustomizations {
		shown := *input
		switch home := b.chartHomes[input.Path]; {
		case i > 0 && !b.pass.AsItStands && mark.IsComponent(input.Dir):
			text, _ := yaml.Marshal(types.Kustomization{ // it holds only what was read from YAML
				TypeMeta: input.TypeMeta, Patches: slices.DeleteFunc(slices.Clone(input.Patches), func(p types.Patch) bool { return !mark.Lasts(p) }),
			})
			if !bytes.Contains(text, []byte("patches:")) {
				text = append(text, "patches: []\n"...)
			}
			disk.Set(input.Path, text)
		case i == 0 || home != "":
			if i == 0 {
				shown = *b.merge(*k)
			}
			if home != "" {
				shown.HelmGlobals = &types.HelmGlobals{ChartHome: home}
			}
			disk.Set(shown.Path, shown.Text())
		}
	}
	return disk
}

// Options returns those with which kustomize builds it on a disk.
func (b *Build) Options(disk *kustomize.Overlay) kustomize.Options {
	return kustomize.Options{
		FS: disk, Unrestricted: true, NoRemote: true, Finish: func(n *kyaml.RNode) { defaultNamespace(n, b.namespace) },
		Helm: b.runsHelm, KubeVersion: cmp.Or(b.kubeVersion, b.pass.options.KubeVersion), APIVersions: slices.Concat(b.pass.options.APIVersions, b.apiVersions),
	}
}

// digest is the same for builds with the same inputs, in whichever revision.
func (b *Build) digest(disk *kustomize.Overlay) digest {
	hash := sha256.New()
	if fmt.Fprintln(hash, b.runsHelm, b.namespace, b.kubeVersion, b.apiVersions, b.twice); b.inflates() { // its charts are not among the inputs
		fmt.Fprintln(hash, b.artifact.root)
	}
	for _, path := range b.Inputs.Files() {
		data, _ := disk.ReadFile(path) // the build says why
		fmt.Fprintf(hash, "%q %x\n", strings.TrimPrefix(path, b.artifact.root), sha256.Sum256(data))
	}
	return digest(hash.Sum(nil))
}

func (b *Build) run(disk *kustomize.Overlay) *output {
	out, options := &output{origins: map[manifest.Ref]string{}}, b.Options(disk)
	options.Origins = out.origins
	built, err := kustomize.Build(b.Kustomization.Dir, options)
	if out.err = err; err != nil {
		return out
	}
	out.text = built.Original()
	for ref, path := range out.origins {
		out.origins[ref], _ = filepath.Rel(b.artifact.root, path)
	}
	if b.inflates() && (b.twice || b.pass.options.Twice) {
		if built, out.err = kustomize.Build(b.Kustomization.Dir, b.Options(disk)); out.err == nil {
			out.again = built.Original()
		}
	}
	return out
}

// cause returns a plainer reason for a failed build than kustomize's, if there is one.
func (b *Build) cause() error {
	if remote, ok := errors.AsType[*kustomize.RemoteError](b.err); ok {
		return remote
	}
	if lost, ok := errors.AsType[*kustomize.LostDocumentsError](b.err); ok {
		return notInspected("%s", lost).in(lost.File, 1).next("save the file in that form")
	}
	for _, path := range b.Inputs.Resources {
		f, err := b.pass.File(path)
		if err != nil {
			return faultOf(err).in(path, faultOf(err).Line).next("correct the file")
		}
		for _, document := range f.Documents() {
			if document.Type() != manifest.List && (!document.Has("kind") || !document.Has("metadata") && !document.Has("items")) {
				return broken("%s is part of the build, and is not a Kubernetes object", path).in(path, document.Line()).
					next("give it a kind and metadata, or leave the file out")
			}
		}
	}
	for _, k := range b.Inputs.Kustomizations {
		for _, name := range slices.Concat(k.Resources, k.Components) {
			if b.artifact.dropsLink(filepath.Join(k.Dir, name)) {
				return throughLink(name).in(k.Path, k.LineOf(name))
			}
		}
	}
	for _, entry := range b.Inputs.Missing {
		if !strings.ContainsAny(entry.Name, "\n{") { // or it is inline
			f := b.artifact.absent(entry.In.Path+" lists "+entry.Name, entry.In.Resolve(entry.Name))
			if entry.In.Generated {
				return f
			}
			return f.in(entry.In.Path, entry.In.LineOf(entry.Name))
		}
	}
	f := broken("kustomize cannot build it: %v", errors.Unwrap(b.err)).next("correct what kustomize names")
	switch plugin := errors.Is(b.err, kustomize.ErrPlugin); {
	case plugin && b.runsHelm:
		f = notInspected("it uses a kustomize function or plugin, which is not run").next("pipe kustomize build into chartmend check")
	case plugin:
		f = broken("it uses a kustomize function or plugin, and Flux runs none").next("commit its output instead")
	case b.inflates(): // its owner's Helm may know more than ours
		f.Status = source.NotInspected
	}
	return f
}

// load takes loose files as they are.
func (u *Unit) load(a *artifact, paths []string) {
	p := u.cluster.pass
	u.Build = &Build{pass: p, artifact: a, Inputs: kustomize.Inputs{Resources: paths}, output: &output{origins: map[manifest.Ref]string{}}}
	u.Entry, u.Position = source.Location{File: p.Shown(paths[0]), Line: 1}, u.position
	for _, path := range paths {
		f, err := manifest.Parse(p.Shown(path), p.Data(path))
		if err != nil {
			u.Files = nil
			u.fail(faultOf(err).in(path, faultOf(err).Line).next("correct the file"))
			return
		}
		u.Files = append(u.Files, f)
		for _, o := range f.Objects() {
			u.Build.origins[o.Ref], _ = filepath.Rel(a.root, path)
		}
	}
}
