package argocd

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// An Application is the spec of Argo CD's kind of that name.
type Application struct {
	Project     string      `json:"project"`
	Destination Destination `json:"destination"`
	SyncPolicy  struct {
		Automated struct {
			Enabled *bool `json:"enabled"`
			Prune   bool  `json:"prune"`
		} `json:"automated"`
		SyncOptions []string `json:"syncOptions"`
	} `json:"syncPolicy"`
	IgnoreDifferences []source.Ignore `json:"ignoreDifferences"`

	// Sources holds spec.source too, and what a hydrator renders.
	Sources []Source `json:"-"`

	object *manifest.Object
}

// A Destination names a cluster in one of two ways.
type Destination struct {
	Name      string `json:"name"`
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

// Read returns as much of an Application as it can. Its error is an *Error.
func Read(o *manifest.Object) (Application, error) {
	a, spec := Application{object: o}, o.Get("spec")
	err := decode(spec, &a)
	listed := spec.Get("sources").Items()
	if single := spec.Get("source"); len(listed) == 0 && single.Exists() {
		listed = append(listed, single)
	}
	if dry := spec.Get("sourceHydrator", "drySource"); dry.Exists() {
		listed = []manifest.Value{dry}
	}
	for _, v := range listed {
		s := Source{Pointer: v.Path().Pointer(), written: v}
		if err = cmp.Or(err, decode(v, &s)); err == nil {
			err = s.check(len(listed) > 1)
		}
		a.Sources = append(a.Sources, s)
	}
	switch d := a.Destination; {
	case err != nil:
	case !slices.ContainsFunc(a.Sources, Source.Emits):
		err = refused("/spec", "it has no source with a path or a chart").next("add one")
	case d.Name == "" && d.Server == "":
		err = refused("/spec/destination", "its destination has neither a name nor a server").next("add one of them")
	case d.Name != "" && d.Server != "":
		err = refused("/spec/destination", "its destination has both a name and a server").next("remove one of them")
	}
	return a, err
}

// Delivery says how Argo CD applies and compares the Application's objects.
func (a Application) Delivery(settings *source.Comparison) source.Delivery {
	options, automated := a.SyncPolicy.SyncOptions, a.SyncPolicy.Automated
	has := func(option string) bool { return slices.Contains(options, option) }
	finalized := slices.ContainsFunc(a.object.Get("metadata", "finalizers").Strings(), func(name string) bool { return strings.HasPrefix(name, finalizer) })
	d := source.Delivery{
		Applier: source.ArgoCD, Repository: true, Literal: true, SyncOptions: options,
		Prune:      automated.Prune && (automated.Enabled == nil || *automated.Enabled) && !has("Prune=false") && !has("Prune=confirm"),
		Cascade:    finalized && !has("Delete=false"),
		Force:      has("Force=true") && has("Replace=true"),
		ClientSide: !has("ServerSideApply=true"),
		Comparison: source.Comparison{Ignores: a.IgnoreDifferences, Defaults: settings},
	}
	for option := range strings.SplitSeq(a.object.Annotation("argocd.argoproj.io/compare-options"), ",") {
		if value, ok := strings.CutPrefix(strings.TrimSpace(option), "ServerSideDiff="); ok {
			d.Comparison.ServerSide = value
		}
	}
	return d
}

const finalizer = "resources-finalizer.argocd.argoproj.io"

// An Env holds the variables that Argo CD expands in some fields of a source.
type Env func(name string) string

// Expand replaces $NAME and ${NAME}. A variable that is not set is empty.
func (e Env) Expand(text string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return name
		}
		return e(name)
	})
}

// Env returns the variables of one of the sources. The commit that Argo CD will see is not known.
func (a Application) Env(s Source) Env {
	const commit = "unknown"
	variables := map[string]string{
		"ARGOCD_APP_NAME": a.object.Name, "ARGOCD_APP_NAMESPACE": a.Destination.Namespace, "ARGOCD_APP_PROJECT_NAME": a.Project,
		"ARGOCD_APP_REVISION": commit, "ARGOCD_APP_REVISION_SHORT": commit, "ARGOCD_APP_REVISION_SHORT_8": commit,
		"ARGOCD_APP_SOURCE_REPO_URL": s.RepoURL, "ARGOCD_APP_SOURCE_PATH": s.Path, "ARGOCD_APP_SOURCE_TARGET_REVISION": s.TargetRevision,
	}
	return func(name string) string { return variables[name] }
}

// Synced leaves out the documents of a chart that Argo CD never creates: tests, and the hooks of a rollback.
func Synced(documents []helm.Document) []helm.Document {
	return slices.DeleteFunc(documents, func(d helm.Document) bool {
		if own := d.GetAnnotations(hookKey)[hookKey]; own != "" || d.Hook() == "" {
			return own == "Skip"
		}
		return !slices.ContainsFunc([]string{"-install", "-upgrade", "-delete"}, func(step string) bool { return strings.Contains(d.Hook(), step) })
	})
}

const hookKey = "argocd.argoproj.io/hook"
