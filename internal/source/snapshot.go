package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A Snapshot is all that an input sends to its clusters. A pipe is a snapshot of one unit.
type Snapshot struct {
	Units   []*Unit
	Skipped []Skip // files that no unit holds
}

// Snapshot returns that of a unit which is the whole input.
func (u *Unit) Snapshot() *Snapshot { return &Snapshot{Units: []*Unit{u}} }

// Clusters returns the units of each cluster, in the snapshot's order.
func (s *Snapshot) Clusters() [][]*Unit {
	var clusters [][]*Unit
	position := map[string]int{}
	for _, u := range s.Units {
		if _, ok := position[u.ID.Cluster]; !ok {
			position[u.ID.Cluster], clusters = len(clusters), append(clusters, nil)
		}
		clusters[position[u.ID.Cluster]] = append(clusters[position[u.ID.Cluster]], u)
	}
	return clusters
}

// Cluster returns the units of one cluster. A nil snapshot has none.
func (s *Snapshot) Cluster(name string) []*Unit {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Units), func(u *Unit) bool { return u.ID.Cluster != name })
}

// ViewsOf returns the views of a cluster's loaded units. A repository's cluster is one complete view.
func ViewsOf(cluster []*Unit) []View {
	if len(cluster) == 1 && !cluster[0].Delivery.Repository {
		return cluster[0].Views()
	}
	var objects []*manifest.Object
	for _, u := range cluster {
		objects = append(objects, u.Objects()...)
	}
	return []View{{Objects: slices.DeleteFunc(objects, kube.IsLocalConfig)}}
}

// An ID names a unit of a repository by the object or the folder that asks for it. It is zero for other input.
type ID struct {
	Cluster string
	manifest.Ref

	// Source counts an Application's sources from 1. It is 0 for the first that gives manifests.
	Source int
}

func (id ID) String() string {
	if id.Name == id.Cluster {
		return id.inCluster()
	}
	return id.inCluster() + " in " + id.Cluster
}

func (id ID) inCluster() string {
	if id.Source > 0 {
		return fmt.Sprintf("%s (source %d)", id.Ref, id.Source)
	}
	return id.Ref.String()
}

// A Status says how far a unit could be looked at.
type Status string

// The statuses.
const (
	Rendered     Status = "rendered"
	Broken       Status = "broken"        // its applier would fail on it
	NotInspected Status = "not-inspected" // we could not look
)

// A Location is a place in a file that the user can open.
type Location struct {
	File string
	Line int
}

// A Fault is why a unit is not rendered.
type Fault struct { //nolint:errname // it is a status first, and an error only on its way to the unit
	Status Status
	Reason string
	Remedy string
	Location

	// Failed says that we tried to look and could not, as when a pull fails. That must not pass.
	Failed bool
}

func (f *Fault) Error() string { return f.Reason }

// Fail gives the unit a fault. A stray one is never broken: it may be applied with more than we see.
func (u *Unit) Fail(f Fault) {
	if u.Stray && f.Status == Broken {
		f.Status, f.Reason = NotInspected, "no cluster of the repository applies it, and on its own it fails: "+f.Reason
	}
	u.Fault = &f
}

// Status returns the unit's status.
func (u *Unit) Status() Status {
	if u.Fault == nil {
		return Rendered
	}
	return u.Fault.Status
}

// Unseen returns a function that names a unit which gave no objects, and could hold some in
// a namespace, or "". An empty namespace asks about any.
func Unseen(cluster []*Unit) func(namespace string) string {
	byNamespace, first := map[string]string{}, ""
	for _, u := range slices.Backward(cluster) {
		if u.Stray {
			first, byNamespace[""] = "the rest of its cluster", "the rest of its cluster"
		}
		if u.Fault != nil && len(u.Files) == 0 || u.Uncertain != "" {
			first = u.ID.Ref.String()
			for _, namespace := range u.Namespaces {
				byNamespace[namespace] = first
			}
		}
	}
	return func(namespace string) string {
		if namespace == "" {
			return first
		}
		return cmp.Or(byNamespace[namespace], byNamespace[""])
	}
}
