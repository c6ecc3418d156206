package inflation

import (
	"bytes"

	"github.com/chartmend/chartmend/internal/manifest"
)

// differences returns the fields that differ between two renders, for each object of the first.
func differences(renders [2][]byte) map[manifest.Ref][]manifest.Path {
	fields := map[manifest.Ref][]manifest.Path{}
	if bytes.Equal(renders[0], renders[1]) {
		return fields
	}
	twins := map[manifest.Ref][]*manifest.Object{}
	for _, o := range objectsIn(renders[1]) {
		twins[o.Ref] = append(twins[o.Ref], o)
	}
	for _, o := range objectsIn(renders[0]) {
		if len(twins[o.Ref]) > 0 { // an object that is defined twice pairs in order
			if paths := appendDifferences(nil, o.Root(), twins[o.Ref][0].Root()); len(paths) > 0 {
				fields[o.Ref] = paths
			}
			twins[o.Ref] = twins[o.Ref][1:]
		} else {
			fields[o.Ref] = []manifest.Path{o.Get("metadata", "name").Path()}
		}
	}
	return fields
}

func objectsIn(render []byte) []*manifest.Object {
	f, err := manifest.Parse("render", render)
	if err != nil {
		return nil // the run reports what is wrong with the first render, and the second is its like
	}
	return f.Objects()
}

func appendDifferences(paths []manifest.Path, a, b manifest.Value) []manifest.Path {
	switch {
	case a.Equal(b):
	case a.Type() == manifest.List && b.Type() == manifest.List && a.Len() == b.Len():
		for i, item := range a.All {
			paths = appendDifferences(paths, item, b.Index(i))
		}
	case a.Type() == manifest.Map && b.Type() == manifest.Map && a.Len() == b.Len():
		for key, field := range a.Fields() {
			paths = appendDifferences(paths, field, b.Get(key))
		}
	default:
		paths = append(paths, a.Path())
	}
	return paths
}
