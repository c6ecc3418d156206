package export

import (
	"slices"
	"strings"
	"unicode"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// guard tests a value that the change at hand is about to lose.
func (s *patchBuilder) guard(at pointer, old manifest.Value) {
	if !s.unguarded {
		s.test(at, old)
	}
}

// test tests a value, but for the parts that may differ when the patch runs.
func (s *patchBuilder) test(at pointer, value manifest.Value) {
	switch {
	case s.known.hasValue(at):
	case secret.Is(s.object) && holdsSecretValues(at) && value.Exists():
	case at.inside(annotations) && value.Type() != manifest.String && value.Exists(): // kustomize has made it a string
	case at == "" || at == "/metadata" || at == annotations || s.isVolatile(at.last(), value):
		for key, field := range value.Fields() {
			s.test(at.key(key), field)
		}
		for i, item := range value.Items() {
			s.test(at.index(i), item)
		}
		s.known.at(at).value = at != "" && at != "/metadata" && at != annotations
	default:
		s.testExactly(at, value)
	}
}

func (s *patchBuilder) testExactly(at pointer, value manifest.Value) {
	if known := s.known.at(at); !known.tested {
		s.emit(operation{op: "test", path: at, value: value})
		known.value, known.tested = true, true
	}
}

func (s *patchBuilder) isVolatile(key string, v manifest.Value) bool {
	for key, field := range v.Fields() {
		if s.isVolatile(key, field) {
			return true
		}
	}
	if text := v.Str(); text != "" {
		_, isCredential := s.credentials.In(text)
		return s.random[text] || v.Unknown() || !isName(key) && (isCredential || looksRandom(text))
	}
	return slices.ContainsFunc(v.Items(), func(item manifest.Value) bool { return s.isVolatile(key, item) })
}

// looksRandom reports whether a text has a long word of letters and digits, as a
// token or a hash does. One render cannot show that it is random, and a guard less does no harm.
func looksRandom(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) >= 10 && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter) {
			return true
		}
	}
	return false
}

// identityKeys tell the items of Kubernetes' lists apart, the most telling first.
var identityKeys = [...]string{"name", "mountPath", "containerPort", "port", "protocol", "host", "path"}

// An identity is an item's value for one of identityKeys, or with no key, for all.
type identity struct{ key, value string }

func identitiesOf(item manifest.Value) []identity {
	var found []identity
	var all identity
	for _, key := range identityKeys {
		if field := item.Get(key); field.Type() == manifest.String || field.Type() == manifest.Int {
			found = append(found, identity{key, field.Str()})
			all.value += key + "=" + field.Str() + "\n"
		}
	}
	if found == nil {
		return nil
	}
	return append(found, all)
}

// identify tests that a list's item i is the one meant, since a JSON patch knows
// only its index.
func (s *patchBuilder) identify(list pointer, items manifest.Value, i int) {
	at, item := list.index(i), items.Index(i)
	known := s.known.at(at)
	if known.identified {
		return
	}
	known.identified = true
	if s.identities[list] == nil { // later edits can only make it ask for a key too many or too few
		s.identities[list] = map[identity]int{}
		for _, other := range items.Items() {
			for _, id := range identitiesOf(other) {
				s.identities[list][id]++
			}
		}
	}
	ids := identitiesOf(item)
	for _, id := range ids {
		if id.key != "" {
			s.test(at.key(id.key), item.Get(id.key))
		}
		if s.identities[list][id] <= 1 {
			return
		}
	}
	// A schema is too large to quote, and a respelling is right wherever its old text stands.
	if !s.object.IsCRD() && (ids == nil || !s.unguarded) {
		s.test(at, item)
	}
}

// facts are what a patch has made sure of so far, at one place and below it.
type facts struct {
	value      bool // it was tested as far as it can be, or written
	tested     bool // it was tested exactly
	identified bool // it is the list item meant
	below      map[string]*facts
}

func (f *facts) at(p pointer) *facts {
	for step := range p.steps() {
		if f.below[step] == nil {
			if f.below == nil {
				f.below = map[string]*facts{}
			}
			f.below[step] = &facts{tested: f.tested}
		}
		f = f.below[step]
	}
	return f
}

func (f *facts) hasValue(p pointer) bool {
	for step := range p.steps() {
		if f.value {
			return true
		}
		if f = f.below[step]; f == nil {
			return false
		}
	}
	return f.value
}

// forgetBelow is for a list whose items have moved.
func (f *facts) forgetBelow(list pointer) { f.at(list).below = nil }
