package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/manifest"
)

// objects reads the likes of "apps/v1 Deployment shop/web place".
func objects(t *testing.T, specs ...string) []*manifest.Object {
	t.Helper()
	var text strings.Builder
	for _, spec := range specs {
		words := append(strings.Fields(spec), "")
		namespace, name, _ := strings.Cut(words[2], "/")
		fmt.Fprintf(&text, "---\n{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %s}, place: %q}\n", words[0], words[1], namespace, name, words[3])
	}
	f, err := manifest.Parse("in.yaml", []byte(text.String()))
	require.NoError(t, err)
	return f.Objects()
}

func TestObjectsPairAsTheServerTellsThemApart(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []string
		want          []int // for each of after, its position in before
	}{
		"another API version":           {[]string{"extensions/v1beta1 Deployment a/x"}, []string{"apps/v1 Deployment a/x"}, []int{0}},
		"another group":                 {[]string{"a.io/v1 Thing a/x"}, []string{"b.io/v1 Thing a/x"}, []int{-1}},
		"another namespace":             {[]string{"v1 Secret a/x"}, []string{"v1 Secret b/x"}, []int{-1}},
		"a namespace that is ignored":   {[]string{"v1 PersistentVolume a/x"}, []string{"v1 PersistentVolume b/x"}, []int{0}},
		"a namespace that is filled in": {[]string{"v1 Secret /x"}, []string{"v1 Secret b/x"}, []int{0}},
		"the exact namespace first":     {[]string{"v1 Secret /x", "v1 Secret b/x"}, []string{"v1 Secret b/x"}, []int{1}},
		"no guess among several":        {[]string{"v1 Secret a/x", "v1 Secret b/x"}, []string{"v1 Secret /x"}, []int{-1}},
		"the same place first":          {[]string{"v1 Secret a/x dev", "v1 Secret a/x prod"}, []string{"v1 Secret a/x new", "v1 Secret a/x dev"}, []int{1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := objects(t, c.before...), objects(t, c.after...)
			pairs := compare.Objects(before, after, func(o *manifest.Object) string { return o.Get("place").Str() })
			gone := len(before)
			for i, position := range c.want {
				assert.Same(t, after[i], pairs[i].After)
				if position < 0 {
					assert.Nil(t, pairs[i].Before)
				} else {
					assert.Same(t, before[position], pairs[i].Before)
					gone--
				}
			}
			assert.Len(t, pairs[len(after):], gone)
		})
	}
}

func TestRendersDifferInTheirSmallestFields(t *testing.T) {
	const render = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata: {same: a, random: %[1]s, %[2]s}\nlist: [x, %[1]s]\ntext: |\n  a\n  ---\n" +
		"---\napiVersion: v1\nkind: Pod\nmetadata: {name: test-%[1]s}\n"
	varying := compare.Renders([2][]byte{fmt.Appendf(nil, render, "one", "empty: null"), fmt.Appendf(nil, render, "two", "extra: b")})

	got := map[string]string{}
	for ref, paths := range varying {
		got[ref.Name] = fmt.Sprint(paths)
	}
	assert.Equal(t, map[string]string{"db": "[data.random data.extra list[1]]", "test-one": "[metadata.name]"}, got)
}
