// Package kustomize builds kustomizations in process. It is the only caller of
// krusty, which keeps global state, panics on some malformed objects, and quotes
// Secrets in its errors.
package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/manifest"
)

// Options adjust a build. The zero value builds as kustomize build does with no flags.
type Options struct {
	FS           filesys.FileSystem // the disk, if nil
	Unrestricted bool               // load files from outside a kustomization's folder, as Flux does
	WithoutSelf  bool               // leave out the transformer that runs chartmend, in the outermost kustomization
	NoRemote     bool               // fail with a *RemoteError before anything is fetched

	Helm        bool     // inflate helmCharts through the helm on PATH
	KubeVersion string   // for Helm, unless a chart's entry has its own
	APIVersions []string // likewise

	// Origins, if not nil, is filled with the absolute path of the file that each object
	// came from. For a generated object that is the kustomization file.
	Origins map[manifest.Ref]string
	// Finish, if not nil, changes each object that is built, as its applier will.
	Finish func(*kyaml.RNode)
	// Only, if not nil, picks the objects to return. Writing them is much of a build's cost.
	Only func(manifest.Ref) bool
	// Visit, if not nil, is called with each kustomization file that is read, the outermost first.
	Visit func(path string, k types.Kustomization)

	keepOrder bool
}

// Disk returns the file system that a build reads.
func (o Options) Disk() filesys.FileSystem {
	if o.FS == nil {
		return filesys.MakeFsOnDisk()
	}
	return o.FS
}

// Build builds the kustomization in dir. The result is opened, but not yet loaded.
// Unlike kustomize build, it gets past duplicate keys: the last one counts, and
// all stay in the result.
func Build(dir string, o Options) (*manifest.File, error) {
	root := dir
	if o.Disk().IsDir(dir) { // krusty would take ".." from the name by which the shell entered the folder
		root = files.RealPath(dir)
	}
	data, err := run(root, o, true)
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", dir, err)
	}
	f, err := manifest.Open(filepath.Clean(dir), data)
	if err != nil {
		return nil, err
	}
	f.Generated = true
	return f, nil
}

// BuildFiles builds the kustomization.yaml among these files, given by relative
// path, without touching the disk or the network. Objects keep their order.
func BuildFiles(contents map[string][]byte) ([]byte, error) {
	memory := filesys.MakeFsInMemory()
	for name, data := range contents {
		if err := memory.WriteFile("/"+name, data); err != nil {
			return nil, err
		}
	}
	return run("/", Options{FS: memory, NoRemote: true, keepOrder: true}, false)
}

// Patch applies patches and images to a stream, as a HelmRelease's post-renderer does.
func Patch(stream []byte, patches []types.Patch, images []types.Image) ([]byte, error) {
	const input = "input.yaml"
	k, err := yaml.Marshal(types.Kustomization{Resources: []string{input}, Patches: patches, Images: images})
	if err != nil {
		return nil, err
	}
	return BuildFiles(map[string][]byte{"kustomization.yaml": k, input: stream})
}

// ErrPlugin is in the error of a build that needs a function or a plugin.
var ErrPlugin = errors.New("-k runs no functions or plugins, so pipe kustomize build into chartmend instead")

var building sync.Mutex

func run(dir string, o Options, pastDuplicates bool) ([]byte, error) {
	building.Lock()
	defer building.Unlock()
	b := newBuild(o)
	defer log.SetOutput(log.Writer())
	log.SetOutput(maskedLog{log.Writer(), b})

	output, err := b.output(dir)
	_, helmFailed := errors.AsType[*exec.ExitError](err)
	if err != nil && !helmFailed && b.stopped == nil && pastDuplicates && b.mayHaveDuplicates() {
		b.hideDuplicates, b.top = true, ""
		output, err = b.output(dir)
	}
	_, remote := errors.AsType[*RemoteError](b.stopped)
	_, lost := errors.AsType[*LostDocumentsError](b.stopped)
	switch {
	case remote || lost:
		return nil, b.stopped
	case err == nil:
		return output, nil
	case helmFailed:
		return nil, b.helmError(err)
	case b.stopped != nil:
		err = b.stopped
	case types.IsErrOnlyBuiltinPluginsAllowed(err):
		return nil, fmt.Errorf("%s; %w", b.secrets().Mask(err.Error()), ErrPlugin)
	}
	return nil, errors.New(b.secrets().Mask(err.Error()))
}

func (b *build) resources(disk filesys.FileSystem, dir string) (resmap.ResMap, error) {
	options := krusty.MakeDefaultOptions()
	if !b.keepOrder {
		options.Reorder = krusty.ReorderOptionUnspecified
	}
	if b.Unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	options.PluginConfig.HelmConfig = types.HelmConfig{
		Enabled: b.Helm, Command: "helm", KubeVersion: b.KubeVersion, ApiVersions: b.APIVersions,
	}
	return krusty.MakeKustomizer(options).Run(disk, dir)
}

func (b *build) output(dir string) (output []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	resources, err := b.resources(b, dir)
	if err != nil {
		return nil, err
	}
	var documents [][]byte
	for _, r := range resources.Resources() {
		if b.Finish != nil {
			b.Finish(&r.RNode)
		}
		ref := manifest.Ref{APIVersion: r.GetApiVersion(), Kind: r.GetKind(), Namespace: r.GetNamespace(), Name: r.GetName()}
		if b.Only != nil && !b.Only(ref) {
			continue
		}
		document, err := b.document(ref, r)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ref, err)
		}
		documents = append(documents, document)
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

func (b *build) document(ref manifest.Ref, r *resource.Resource) ([]byte, error) {
	if err := b.noteOrigin(ref, r); err != nil {
		return nil, err
	}
	document, err := r.AsYAML()
	if err != nil || !b.hideDuplicates {
		return document, err
	}
	return showDuplicates(document)
}

func (b *build) noteOrigin(ref manifest.Ref, r *resource.Resource) error {
	if b.Origins == nil {
		return nil
	}
	origin, err := r.GetOrigin()
	if err != nil || origin == nil {
		return err
	}
	if origin.Repo == "" {
		b.Origins[ref] = join(filepath.Dir(b.top), origin.Path+origin.ConfiguredIn) // only one of them is set
	}
	if b.addedOrigins {
		return r.SetOrigin(nil)
	}
	return nil
}
