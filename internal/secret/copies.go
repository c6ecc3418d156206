package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// A stream does not show what its values were made from. There, a Secret's value is known by its copies.

// A Credential is a Secret's value that a chart may also have written elsewhere.
type Credential struct {
	Secret *manifest.Object
	Key    string
	value  string
}

const shortestCredential = 8

// Credentials are indexed by their first bytes.
type Credentials map[string][]Credential

// In returns a credential that the text holds.
func (all Credentials) In(text string) (Credential, bool) {
	for i := 0; len(all) > 0 && i+shortestCredential <= len(text); i++ {
		for _, c := range all[text[i:i+shortestCredential]] {
			if strings.HasPrefix(text[i:], c.value) {
				return c, true
			}
		}
	}
	return Credential{}, false
}

// CredentialsOf passes over short values and those of keys such as user and host, whose text is all over any chart.
func CredentialsOf(objects []*manifest.Object) Credentials {
	words := []string{"pass", "pwd", "secret", "token", "key", "auth", "credential"}
	found := Credentials{}
	for _, o := range objects {
		if !Is(o) {
			continue
		}
		data := Data(o)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			value := strings.TrimSpace(data[key])
			telling := func(word string) bool { return strings.Contains(strings.ToLower(key), word) }
			if len(value) >= shortestCredential && !o.Get("data", key).Unknown() && !o.Get("stringData", key).Unknown() && slices.ContainsFunc(words, telling) {
				start := value[:shortestCredential]
				found[start] = append(found[start], Credential{o, key, value})
			}
		}
	}
	return found
}
