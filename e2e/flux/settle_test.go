package flux_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	patience = 3 * time.Minute
	pause    = 400 * time.Millisecond
)

// fluxKinds has each kind before those that it reads, so that a later list is never older than what was made from it.
var fluxKinds = []struct{ api, plural string }{
	{"kustomize.toolkit.fluxcd.io/v1", "kustomizations"},
	{"helm.toolkit.fluxcd.io/v2", "helmreleases"},
	{"source.toolkit.fluxcd.io/v1", "helmcharts"},
	{"source.toolkit.fluxcd.io/v1", "helmrepositories"},
	{"source.toolkit.fluxcd.io/v1", "gitrepositories"},
}

type id struct{ Kind, Namespace, Name string }

// A fluxObject is one of those kinds, as the server has it.
type fluxObject struct {
	path     string
	Kind     string
	Metadata metav1.ObjectMeta
	Spec     struct {
		SourceRef id
		Suspend   bool
	}
	Status struct {
		ObservedGeneration             int64
		Conditions                     []metav1.Condition
		LastHandledReconcileAt         string
		LastAttemptedRevision          string
		ObservedSourceArtifactRevision string
		HelmChart                      string
		Artifact                       struct{ Revision string }
		Inventory                      struct{ Entries []struct{ ID string } }
	}
}

func (o fluxObject) id() id { return id{o.Kind, o.Metadata.Namespace, o.Metadata.Name} }

func (o fluxObject) String() string {
	return fmt.Sprintf("\n%v, generation %d: %+v", o.id(), o.Metadata.Generation, o.Status)
}

// ready is Unknown until the controller has judged the object's present spec.
func (o fluxObject) ready() metav1.Condition {
	if c := meta.FindStatusCondition(o.Status.Conditions, "Ready"); c != nil && c.ObservedGeneration == o.Metadata.Generation {
		return *c
	}
	return metav1.Condition{Status: metav1.ConditionUnknown, Message: "not reconciled"}
}

func (o fluxObject) isReady() bool { return o.ready().Status == metav1.ConditionTrue }

// isWaiting reports whether a Kustomization has applied its objects, and waits for them. It would give up after 30 seconds at best.
func (o fluxObject) isWaiting() bool {
	return meta.IsStatusConditionPresentAndEqual(o.Status.Conditions, "Healthy", metav1.ConditionUnknown)
}

func (o fluxObject) isBusy() bool {
	asked := o.Metadata.Annotations["reconcile.fluxcd.io/requestedAt"]
	return !o.isWaiting() && (o.ready().Status == metav1.ConditionUnknown || asked != o.Status.LastHandledReconcileAt)
}

// isBehind reports whether an object is Ready by an older spec, or by an older revision than its source has.
func (o fluxObject) isBehind(all map[id]fluxObject) bool {
	source := o.Spec.SourceRef
	source.Namespace = cmp.Or(source.Namespace, o.Metadata.Namespace)
	if namespace, name, ok := strings.Cut(o.Status.HelmChart, "/"); ok {
		source = id{"HelmChart", namespace, name}
	}
	revision := cmp.Or(o.Status.LastAttemptedRevision, o.Status.ObservedSourceArtifactRevision)
	return o.isReady() && (o.Status.ObservedGeneration != o.Metadata.Generation || source.Name != "" && revision != all[source].Status.Artifact.Revision)
}

// list returns the repository's Flux objects that are not suspended. It stops after the first kind of which one is enough.
func (r *repository) list(enough func(fluxObject) bool) (all map[id]fluxObject, stopped bool) {
	all = map[id]fluxObject{}
	for _, kind := range fluxKinds {
		for _, namespace := range r.namespaces {
			collection := path.Join("/apis", kind.api, "namespaces", namespace, kind.plural)
			response, err := r.cluster.Do(http.MethodGet, collection, "", "")
			require.NoError(r.t, err)
			var list struct{ Items []fluxObject }
			require.NoError(r.t, json.Unmarshal(response.Body, &list))
			for _, o := range list.Items {
				if o.path = collection + "/" + o.Metadata.Name; !o.Spec.Suspend {
					all[o.id()], stopped = o, stopped || enough(o)
				}
			}
		}
		if stopped {
			break
		}
	}
	return all, stopped
}

func (r *repository) request(o fluxObject) {
	_, err := r.cluster.Do(http.MethodPatch, o.path, "application/merge-patch+json",
		fmt.Sprintf(`{"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": %q}}}`, rand.Text()))
	require.NoError(r.t, err)
}

// suspend keeps the controllers from retrying what has failed, at the cost of other tests.
func (r *repository) suspend() {
	all, _ := r.list(func(fluxObject) bool { return false })
	for _, o := range all {
		if !o.isReady() {
			_, _ = r.cluster.Do(http.MethodPatch, o.path, "application/merge-patch+json", `{"spec": {"suspend": true}}`)
		}
	}
}

// idle waits until the controllers have nothing left to do.
func (r *repository) idle() map[id]fluxObject {
	for deadline := time.Now().Add(patience); ; {
		time.Sleep(pause)
		all, busy := r.list(fluxObject.isBusy)
		if !busy && !slices.ContainsFunc(slices.Collect(maps.Values(all)), func(o fluxObject) bool { return o.isBehind(all) }) {
			return all
		}
		require.True(r.t, time.Now().Before(deadline), "Flux does not settle: %v", slices.Collect(maps.Values(all)))
	}
}

// settle has Flux fetch the last commit, and retries what fails until that changes nothing.
func (r *repository) settle() map[id]fluxObject {
	all, _ := r.list(func(fluxObject) bool { return false })
	for _, o := range all {
		if o.Kind == "GitRepository" {
			r.request(o)
		}
	}
	var before map[id]string
	for {
		all = r.idle()
		failures := map[id]string{}
		for _, o := range all {
			if !o.isReady() {
				failures[o.id()] = o.ready().Reason + " " + o.Status.LastAttemptedRevision
			}
		}
		if len(failures) == 0 || maps.Equal(failures, before) {
			return all
		}
		for failed := range failures {
			r.request(all[failed])
		}
		before = failures
	}
}
