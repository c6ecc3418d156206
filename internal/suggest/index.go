package suggest

import (
	"slices"
	"strings"
)

// An Index finds the object names that are near another, in time that does not grow
// with their count. It is stricter than Closest, since its caller does not know that
// the name is wrong. Two names are near if:
//
//   - they differ only in case and punctuation;
//   - one is the other with words before or after it, as with a release's name or a hash;
//   - one letter was added, dropped, changed or moved, and they are not short.
//
// Names that differ in a digit are siblings, and not near.
type Index struct {
	whole, parts, typos map[string][]string
}

// NewIndex indexes the names.
func NewIndex(names []string) Index {
	x := Index{map[string][]string{}, map[string][]string{}, map[string][]string{}}
	for _, name := range names {
		x.whole[name] = append(x.whole[name], name)
		for _, part := range partsOf(name) {
			x.parts[part] = append(x.parts[part], name)
		}
		for _, typo := range typosOf(name) {
			x.typos[typo] = append(x.typos[typo], name)
		}
	}
	return x
}

// Near returns the one known name that is near name. If there are several, none is likely.
func (x Index) Near(name string) (string, bool) {
	var misspelt, affixed []string
	firstTwo := func(names []string) []string { return names[:min(len(names), 2)] }
	for _, typo := range typosOf(name) {
		misspelt = append(misspelt, firstTwo(x.typos[typo])...)
	}
	for _, part := range partsOf(name) {
		affixed = append(affixed, firstTwo(x.whole[part])...)
	}
	for _, near := range [][]string{misspelt, append(affixed, firstTwo(x.parts[name])...)} {
		if near = distinct(near); len(near) > 0 {
			return near[0], len(near) == 1
		}
	}
	return "", false
}

// longest is the limit of an object's name and of a ConfigMap's key.
const longest = 253

// partsOf returns what stands before and after each hyphen, unless the rest is only a number.
func partsOf(name string) []string {
	var parts []string
	for i, r := range name {
		if r == '-' && len(name) <= longest && strings.Trim(name[i+1:], digits) != "" {
			parts = append(parts, name[:i], name[i+1:])
		}
	}
	return distinct(parts)
}

const digits = "0123456789"

// typosOf returns the name without punctuation, and that without each of its letters in turn.
// A word of one letter tells siblings apart, as in zone-a, and stays.
func typosOf(name string) []string {
	const short = 5
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) })
	plain := strings.Join(words, "")
	typos := []string{plain}
	if len(plain) <= short || len(name) > longest {
		return typos
	}
	start := 0
	for _, word := range words {
		for i := start; i < start+len(word) && len(word) > 2; i++ {
			if !strings.Contains(digits, plain[i:i+1]) {
				typos = append(typos, plain[:i]+plain[i+1:])
			}
		}
		start += len(word)
	}
	return distinct(typos)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
