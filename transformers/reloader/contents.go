package reloader

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/subst"
)

// contents hashes keys as the pods will read them, after Flux's substitution. It reads each once.
type contents struct {
	pass      *rule.Pass
	variables subst.Intent // of flux.variables

	substituted map[*container.Source]map[string]manifest.Value
	keys        map[sourceKey]digest
	whole       map[*container.Source]digest
}

type digest struct {
	sum      string
	unfilled bool // the text holds a variable whose value is unknown or secret
}

func newContents(p *rule.Pass, variables []string) *contents {
	return &contents{p, subst.Intending(variables...), map[*container.Source]map[string]manifest.Value{}, map[sourceKey]digest{}, map[*container.Source]digest{}}
}

// hash hashes some of a source's keys, which are sorted.
func (c *contents) hash(s *container.Source, keys []string) digest {
	whole := len(keys) == len(s.Keys)
	if all, ok := c.whole[s]; ok && whole {
		return all
	}
	var all digest
	sum := sha256.New()
	for _, key := range keys {
		one, ok := c.keys[sourceKey{s, key}]
		if !ok {
			text, unfilled := c.text(s, key)
			one = digest{fmt.Sprintf("%x", sha256.Sum256([]byte(text))), unfilled}
			c.keys[sourceKey{s, key}] = one
		}
		sum.Write(fmt.Appendf(nil, "%q %s\n", key, one.sum))
		all.unfilled = all.unfilled || one.unfilled
	}
	if all.sum = hex.EncodeToString(sum.Sum(nil)); whole {
		c.whole[s] = all
	}
	return all
}

func (c *contents) text(s *container.Source, key string) (text string, unfilled bool) {
	written := s.Field(key).Str()
	text, readable := s.Text(key)
	if !readable {
		text = written
	}
	if !subst.HasDollars(written) {
		return text, false
	}
	var names []string
	for _, h := range subst.References(written) {
		names = append(names, h.Names...)
	}
	delivery, escaped := c.pass.UnitOf(s.Object).Delivery, s.Object.Annotation(subst.MarkKey) == subst.MarkEscaped
	switch {
	case subst.OptedOut(s.Object), delivery.Repository && delivery.PostBuild == nil:
		return text, strings.Contains(written, secret.Placeholder)
	case delivery.Repository:
		text = c.substitute(s)[key].Str()
		return text, slices.ContainsFunc(subst.References(text), func(h subst.Hazard) bool {
			return h.Kind == subst.Variable && slices.Contains(names, h.Names[0])
		})
	case escaped: // shielding does not change what the pod reads, so it must not roll the pod
		return subst.Unescape(text), len(names) > 0
	}
	return text, slices.ContainsFunc(names, c.variables.Has)
}

// substitute returns a source's fields with the variables filled in, but for those from a Secret.
func (c *contents) substitute(s *container.Source) map[string]manifest.Value {
	if c.substituted[s] == nil {
		result, _ := c.pass.UnitOf(s.Object).Delivery.PostBuild.Substitute(s.Object) // broken-unit reports a failure
		c.substituted[s] = container.Values(result.Object)
	}
	return c.substituted[s]
}
