package render

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// RotatedSecret names a Secret whose generated value an upgrade would replace, or returns "". Vary finds that out.
func (r *Release) RotatedSecret() string { return r.rotated }

func (r *Release) rotatedSecret() string {
	if !r.request.Chart.MayVary() {
		return ""
	}
	request := r.request
	request.Upgrade, request.Live = true, r.revealed
	installed, _ := r.secrets(r.request, r.values.Values, 0)
	upgraded, _ := r.secrets(request, r.values.Values, 2)
	for _, key := range slices.Sorted(maps.Keys(upgraded)) {
		if value, was := installed[key]; was && value != upgraded[key] {
			return "Secret " + path.Dir(key)
		}
	}
	return ""
}

// secrets returns the values in a render's Secrets, by name/key, and the text of its other
// objects. An upgrade leaves out what is a hook of the install alone.
func (r *Release) secrets(request helm.Release, values helm.Values, attempt int) (found map[string]string, public string) {
	documents, _, _ := r.documents(request, values, r.Spec, attempt)
	documents = slices.DeleteFunc(documents, func(d helm.Document) bool {
		return request.Upgrade && d.Hook() != "" && !strings.Contains(d.Hook(), "upgrade")
	})
	others, _ := helm.Stream(slices.DeleteFunc(slices.Clone(documents), func(d helm.Document) bool { return d.GetKind() == "Secret" }))
	text, _ := helm.Stream(slices.DeleteFunc(documents, func(d helm.Document) bool { return d.GetKind() != "Secret" }))
	found = map[string]string{}
	if f, err := manifest.Parse("", text); err == nil {
		for _, o := range f.Objects() {
			for key, value := range secret.Data(o) {
				found[o.Name+"/"+key] = value
			}
		}
	}
	return found, string(others)
}

// SecretsIn returns those of the release's values that stand in a text and go into one of its Secrets.
func (r *Release) SecretsIn(text string) (found []string) {
	var candidates []string
	r.values.Map(func(scalar any) any {
		if _, isBool := scalar.(bool); scalar != nil && !isBool {
			word := fmt.Sprint(scalar)
			for line := range strings.Lines(word) {
				if line = strings.TrimSpace(line); line != "" && strings.Contains(text, line) && !slices.Contains(candidates, word) {
					candidates = append(candidates, word)
				}
			}
		}
		return scalar
	})
	request := r.request
	request.NoSchema = true
	secrets, public := r.secrets(r.request, r.values.Values, 0)
	if len(secrets) == 0 || len(candidates) == 0 {
		return nil
	}
	again, publicAgain := r.secrets(r.request, r.values.Values, 1)
	random := func(key string) bool { return secrets[key] != again[key] }
	for _, word := range candidates {
		other, shown := r.secrets(request, r.values.Map(func(scalar any) any {
			if fmt.Sprint(scalar) == word {
				return secret.Scalar(scalar, secret.Disguises[0])
			}
			return scalar
		}), 0)
		// A salted hash differs in any two renders, so it may hold any value that shows nowhere else.
		showsElsewhere := shown != public && (public == publicAgain || strings.Contains(public, word))
		if slices.ContainsFunc(slices.Collect(maps.Keys(secrets)), func(key string) bool { return secrets[key] != other[key] && (!random(key) || !showsElsewhere) }) {
			found = append(found, word)
		}
	}
	return found
}
