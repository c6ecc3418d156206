package source

import "github.com/chartmend/chartmend/internal/manifest"

// An Applier is the program that sends a unit's objects to the cluster.
type Applier string

// The appliers. All but Helm are also the values of --for.
const (
	Flux    Applier = "flux"
	ArgoCD  Applier = "argocd"
	Kubectl Applier = "kubectl"
	Helm    Applier = "helm" // installs the objects itself, as it does a HelmRelease's
)

// A Destination is where repairs go.
type Destination int

// The destinations.
const (
	Files   Destination = iota // the input's own files, which a kustomization may use
	Stream                     // stdout; the files stay as they are
	Patches                    // kustomize patches, in which every value is a constant
)

// Delivery is what a source knows of a unit's way to the cluster. The zero value knows nothing.
type Delivery struct {
	// Applier is empty if only the config can tell.
	Applier Applier

	// Repository says that the unit is part of a live GitOps repository, whose owners meant what they wrote.
	Repository bool

	// PostBuild is the substitution that runs on a Repository's unit, or nil if none does.
	PostBuild *PostBuild

	// Literal says that text such as ${NAME} reaches the cluster as it is.
	Literal bool

	// Reload and Roll say that those flags stand for this unit, since an earlier run wrote patches for them.
	Reload, Roll bool

	// Common is what the applier puts on every object after substitution.
	Common Metadata

	// ClientSide says that the objects are not applied server-side, so unknown fields are dropped and not refused.
	ClientSide bool

	// Prune says that the applier of a Repository's unit deletes the objects that the unit no longer has. Helm always does.
	Prune bool

	// Cascade says that deleting a Repository's unit deletes its objects. Helm always does.
	Cascade bool

	// Force says that the applier deletes and recreates any object whose update is refused. Helm's own force does not.
	Force bool

	// SyncOptions are those of the unit's Application, and Comparison is how Argo CD tells whether it is in sync.
	SyncOptions []string
	Comparison  Comparison

	// ReplacesCRDs says that an upgrade of a release updates the CRDs in its chart's crds/, as CreateReplace does.
	ReplacesCRDs bool

	// Renders holds the text of two renders of the unit, if Helm was run twice.
	Renders [2][]byte

	// Others are renders of the unit that its patches will meet too, such as an upgrade's.
	Others [][]byte

	// Respelt, if set, reports whether some source of the unit writes a number otherwise than Helm and kustomize print it.
	Respelt func(float64) bool

	// Origin, if set, returns the document that kustomize built an object from, or nil.
	Origin func(manifest.Ref) *manifest.Object
}

// Written returns a built value as it stands in its source file, where numbers still have
// their author's spelling. It is missing if that file is not known. A patch may have changed it since.
func (d Delivery) Written(v manifest.Value) manifest.Value {
	if o := v.Object(); o != nil && d.Origin != nil {
		if document := d.Origin(o.OriginalRef()); document != nil {
			return document.Root().At(v.Path())
		}
	}
	return manifest.Value{}
}
