package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/git"
)

// A GitRepository is the spec of that kind. An OCIRepository and a Bucket share its URL and Ignore.
type GitRepository struct {
	URL string `json:"url"`
	Ref struct {
		Tag    string `json:"tag"`
		SemVer string `json:"semver"`
		Name   string `json:"name"`
		Commit string `json:"commit"`
	} `json:"ref"`
	Ignore         string   `json:"ignore"`
	SparseCheckout []string `json:"sparseCheckout"`
	Include        []struct {
		Repository Reference `json:"repository"`
		FromPath   string    `json:"fromPath"`
		ToPath     string    `json:"toPath"`
	} `json:"include"`
}

// Pinned returns the revision that the source pins, given a way to list the tags. It is empty for a
// branch, which is the checkout's future. A range that no tag meets is returned itself.
func (s GitRepository) Pinned(tags func() []string) string {
	switch ref := s.Ref; {
	case ref.Commit != "":
		return ref.Commit
	case strings.HasPrefix(ref.Name, "refs/tags/"):
		return ref.Name
	case ref.Name != "":
		return ""
	case ref.SemVer != "":
		return cmp.Or(git.NewestTag(ref.SemVer, tags()), ref.SemVer)
	case ref.Tag != "":
		return "refs/tags/" + ref.Tag
	}
	return ""
}

// GeneratorKind makes ExternalArtifacts out of other sources.
const GeneratorKind = "ArtifactGenerator"

// An ArtifactGenerator is the spec of that kind.
type ArtifactGenerator struct {
	Sources []struct {
		Reference
		Alias string `json:"alias"`
	} `json:"sources"`
	Artifacts []struct {
		Name string `json:"name"`
		Copy []struct {
			From string `json:"from"`
			To   string `json:"to"`
		} `json:"copy"`
	} `json:"artifacts"`
}

// An Original is a path of a source.
type Original struct {
	Source Reference
	Path   string
}

// Originals returns where a path of one of its artifacts may have been copied from, the likeliest
// first. Only copies of whole folders are followed: folder/** and folder/.
func (g ArtifactGenerator) Originals(artifact, inside string) []Original {
	var found []Original
	for _, a := range g.Artifacts {
		for _, copied := range slices.Backward(a.Copy) {
			alias, from, _ := strings.Cut(copied.From, "/")
			from, contents := strings.CutSuffix("/"+from, "/**")
			targets := []string{copied.To}
			if !contents { // as with cp -r, the folder itself may land inside
				targets = []string{path.Join(copied.To, path.Base(from)), copied.To}
			}
			for _, to := range targets {
				rest, holds := strings.CutPrefix(path.Join("@artifact", inside)+"/", path.Clean(to)+"/")
				for _, s := range g.Sources {
					if a.Name == artifact && holds && "@"+s.Alias == alias && !strings.Contains(from, "*") {
						found = append(found, Original{s.Reference, path.Join(from, rest)})
					}
				}
			}
		}
	}
	return found
}
