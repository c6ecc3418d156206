package argocd

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// The cluster that Argo CD runs in.
const (
	InCluster   = "in-cluster"
	localServer = "https://kubernetes.default.svc"
)

// A Cluster is one that a Secret tells Argo CD of. It holds none of its credentials.
type Cluster struct {
	name, server, project string
	labels, annotations   map[string]string
}

// ClusterOf returns the cluster that an object defines, if it does.
func ClusterOf(o *manifest.Object) (Cluster, bool) {
	if !secret.Is(o) || o.Label("argocd.argoproj.io/secret-type") != "cluster" {
		return Cluster{}, false
	}
	data := secret.Data(o)
	return Cluster{data["name"], data["server"], data["project"], o.Labels(), o.Annotations()}, true
}

// WithCluster adds a cluster to a list, in place of one of its name.
func WithCluster(known []Cluster, c Cluster) []Cluster {
	return append(slices.DeleteFunc(known, func(other Cluster) bool { return other.name == c.name }), c)
}

func (c Cluster) isLocal() bool { return strings.TrimSuffix(c.server, "/") == localServer }

func (c Cluster) isEncrypted() bool { return secret.IsEncrypted(c.name + c.server) }

// alias stands for the server in what a set generates, since that comes from a Secret.
func (c Cluster) alias() string { return "https://" + normalize(c.name) + ".invalid" }

// Cluster names the destination's cluster, in the same way for both ways to give it where the Secrets allow that.
func (d Destination) Cluster(known []Cluster) string {
	name, server := d.Name, strings.TrimSuffix(d.Server, "/")
	for _, c := range known {
		byServer := server != "" && (server == strings.TrimSuffix(c.server, "/") || strings.HasSuffix(server, ".invalid") && server == c.alias())
		if c.isEncrypted() || !byServer && (d.Name == "" || d.Name != c.name) {
			continue
		}
		if name = cmp.Or(c.name, name); c.isLocal() {
			return InCluster
		}
	}
	address, err := url.Parse(server)
	switch {
	case name != "":
		return name
	case server == "" || err != nil || address.Host == "":
		return cmp.Or(server, InCluster)
	case strings.HasPrefix(address.Host, "kubernetes.default"):
		return InCluster
	}
	return address.Host + address.Path
}
