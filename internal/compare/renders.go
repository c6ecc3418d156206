package compare

import (
	"bytes"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// Varying holds the fields of each object that a second render does not repeat. For an
// object that the second render lacks, that is its name.
type Varying map[manifest.Ref][]manifest.Path

// Renders compares the texts of two renders. The result names objects as the first does.
func Renders(renders [2][]byte) Varying {
	varying := Varying{}
	if renders[1] == nil || bytes.Equal(renders[0], renders[1]) {
		return varying
	}
	for _, pair := range Objects(objectsIn(renders[1]), objectsIn(renders[0]), nil) {
		switch o := pair.After; {
		case o == nil:
		case pair.Before == nil:
			varying[o.Ref] = []manifest.Path{o.Get("metadata", "name").Path()}
		default:
			for _, d := range Values(pair.Before.Root(), o.Root()) {
				varying[o.Ref] = append(varying[o.Ref], d.After.Path())
			}
		}
	}
	return varying
}

// Has reports whether a field of an object varies, by itself or as part of another.
func (v Varying) Has(ref manifest.Ref, field manifest.Path) bool {
	return slices.ContainsFunc(v[ref], func(p manifest.Path) bool { return len(p) <= len(field) && slices.Equal(p, field[:len(p)]) })
}

// IsChecksum reports whether a field is an annotation by which a chart restarts pods when their config changes.
func IsChecksum(field manifest.Path) bool {
	n := len(field)
	return n > 1 && field[n-2].Key == "annotations" && strings.Contains(strings.ToLower(field[n-1].Key), "checksum")
}

func objectsIn(render []byte) []*manifest.Object {
	f, err := manifest.Parse("render", render)
	if err != nil {
		return nil // the run reports what is wrong with the first render, and the second is its like
	}
	return f.Objects()
}
