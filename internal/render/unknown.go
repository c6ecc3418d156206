package render

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/helm"
)

// A value that only the cluster has stands in a release's values as ${NAME}.
var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+\}`) })

// standIns are what such a value may be. A chart takes any word for true, and for no number.
var standIns = [...]string{"7", ""}

func withStandIn(values helm.Values, standIn string) helm.Values {
	return values.Map(func(scalar any) any {
		if text, ok := scalar.(string); ok && (standIn != "" || variable().FindString(text) == text) {
			return variable().ReplaceAllString(text, standIn)
		}
		return scalar
	})
}

// asWords gives each variable a plain word, since braces can break a template's YAML. The replacer takes that back.
func asWords(values helm.Values) (helm.Values, *strings.Replacer) {
	var pairs []string
	values = values.Map(func(scalar any) any {
		text, ok := scalar.(string)
		if !ok {
			return scalar
		}
		return variable().ReplaceAllStringFunc(text, func(name string) string {
			pairs = append(pairs, fmt.Sprintf("unknown%08x", crc32.ChecksumIEEE([]byte(name))), name)
			return pairs[len(pairs)-2]
		})
	})
	return values, strings.NewReplacer(pairs...)
}

func replaceIn(n *yaml.Node, words *strings.Replacer) {
	n.Value = words.Replace(n.Value)
	for _, child := range n.Content {
		replaceIn(child, words)
	}
}
