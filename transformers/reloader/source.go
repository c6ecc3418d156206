package reloader

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/subst"
	"github.com/chartmend/chartmend/transformers/reloader/internal/setup"
)

// A catalog holds what the pods of a run share, so that each ConfigMap, Secret
// and profile is read once.
type catalog struct {
	*container.Reader
	index       *kube.Index
	profiles    *apps.Set
	configs     setup.Cache
	hashes      map[sourceKey][sha256.Size]byte
	wholeHashes map[*container.Source]string
	twins       map[string][]rule.Finding // by twinKey
}

func newCatalog(x *kube.Index, profiles *apps.Set) catalog {
	return catalog{
		Reader: container.NewReader(x), index: x, profiles: profiles, configs: setup.Cache{},
		hashes: map[sourceKey][sha256.Size]byte{}, wholeHashes: map[*container.Source]string{}, twins: map[string][]rule.Finding{},
	}
}

// hashKeys hashes some of a source's keys, which are sorted.
func (c catalog) hashKeys(s *container.Source, keys []string) string {
	whole := len(keys) == len(s.Keys)
	if digest, ok := c.wholeHashes[s]; ok && whole {
		return digest
	}
	sum := sha256.New()
	for _, key := range keys {
		sum.Write(fmt.Appendf(nil, "%q %x\n", key, c.hash(s, key)))
	}
	digest := hex.EncodeToString(sum.Sum(nil))
	if whole {
		c.wholeHashes[s] = digest
	}
	return digest
}

func (c catalog) hash(s *container.Source, key string) [sha256.Size]byte {
	sum, ok := c.hashes[sourceKey{s, key}]
	if !ok {
		text, readable := s.Text(key)
		if !readable {
			text = s.Field(key).Str()
		}
		// Shielding from Flux does not change what the pod reads, so it must not roll the pod.
		if subst.HasDollars(s.Field(key).Str()) && s.Object.Annotation(subst.MarkKey) == subst.MarkEscaped {
			text = subst.Unescape(text)
		}
		sum = sha256.Sum256([]byte(text))
		c.hashes[sourceKey{s, key}] = sum
	}
	return sum
}

func immutable(s *container.Source) bool {
	return s.Object != nil && s.Object.Get("immutable").IsTrue()
}

// generated reports whether kustomize puts a hash of the content in the name,
// or has done so. Every change then rolls the pod.
func generated(s *container.Source) bool {
	if s.Object != nil && s.Object.Annotation("internal.config.kubernetes.io/needsHashSuffix") == "enabled" {
		return true
	}
	const length, alphabet = 10, "2456789bcdfghkmt"
	dash := strings.LastIndexByte(s.Name, '-')
	suffix := s.Name[dash+1:]
	return dash > 0 && len(suffix) == length && strings.Trim(suffix, alphabet) == ""
}
