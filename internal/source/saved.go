package source

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

const clusterComment = "# Cluster "

// Comment returns the line that names the unit above each of its objects in a render.
func (id ID) Comment() string { return clusterComment + id.Cluster + ", " + id.inCluster() }

// ReadRender reads what chartmend render printed. That says nothing of appliers, so each unit
// is taken to be applied as it is in the present snapshot, and one that has gone as Flux does with prune.
func ReadRender(data []byte, present *Snapshot) (*Snapshot, error) {
	data, _ = manifest.Decode(data)
	data = bytes.ReplaceAll(data, []byte(base64.StdEncoding.EncodeToString([]byte(secret.Placeholder))), []byte(secret.Placeholder))
	var comments []string
	texts, current := map[string][]byte{}, ""
	for line := range bytes.Lines(data) {
		if comment := strings.TrimSpace(string(line)); bytes.HasPrefix(line, []byte(clusterComment)) {
			if current = comment; texts[current] == nil {
				comments = append(comments, current)
			}
			line = []byte("---\n")
		}
		texts[current] = append(texts[current], line...)
	}
	if comments == nil {
		return nil, errors.New("the file is not the output of chartmend render: no comment in it names a cluster")
	}
	known := map[string]*Unit{}
	for _, u := range present.Units {
		known[u.ID.Comment()] = u
	}
	saved := &Snapshot{}
	for _, comment := range comments {
		f, err := manifest.Parse(strings.TrimPrefix(comment, "# "), texts[comment])
		if err != nil {
			return nil, err
		}
		f.Generated = true
		u := &Unit{Files: []*manifest.File{f}, Delivery: Delivery{Applier: Flux, Repository: true, Prune: true, Cascade: true}}
		if now := known[comment]; now != nil {
			u.ID, u.Delivery = now.ID, now.Delivery
			u.Delivery.PostBuild, u.Delivery.Origin, u.Delivery.Renders = nil, nil, [2][]byte{}
		} else {
			var name string
			u.ID.Cluster, name, _ = strings.Cut(strings.TrimPrefix(comment, clusterComment), ", ")
			if u.ID.Kind, u.ID.Name, _ = strings.Cut(name, " "); u.ID.Kind == "HelmRelease" {
				u.Delivery.Applier = Helm
			} else if strings.HasPrefix(u.ID.Kind, "Application") {
				u.Delivery.Applier = ArgoCD
			}
		}
		saved.Units = append(saved.Units, u)
	}
	return saved, nil
}
