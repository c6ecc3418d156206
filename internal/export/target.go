package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// A selector picks objects for a patch, by regular expressions, or for a
// replacement, by exact text.
type selector struct {
	Group     string
	Kind      string
	Name      string
	Namespace string
}

// A scope is the objects that the patches will meet.
type scope struct {
	form         Form
	base         *Base
	objects      []*manifest.Object
	changed      []*manifest.Object // and those that get a patch of tests alone
	lasting      map[changeKey]bool
	lastingRules map[string]bool
	rules        map[*manifest.Object][]string // whose fixes changed each
	rewriters    map[*manifest.Object][]string // whose fixes changed each Secret's values
	randomName   map[*manifest.Object]bool     // a second render has named it otherwise
	byName       map[selector]*sameName        // by kind and name
	credentials  secret.Credentials
	suggestions  bool // some fixes were held back
	knowsRandom  bool // a second render has shown which values are
}

func newScope(result *engine.Result, form Form, base *Base) *scope {
	s := &scope{form: form, base: base, rules: map[*manifest.Object][]string{}, byName: map[selector]*sameName{}}
	s.rewriters, s.lasting, s.lastingRules = map[*manifest.Object][]string{}, map[changeKey]bool{}, map[string]bool{}
	for _, f := range slices.Concat(result.Findings, result.Foreign) {
		s.suggestions = s.suggestions || f.Outcome == engine.Suggested
		// Evidence is tested only beside the repair: a test that failed elsewhere would stop a unit that is sound.
		repairsHere := slices.ContainsFunc(f.Changes, func(c manifest.Change) bool {
			return c.Op != manifest.Require && slices.Contains(result.Files, c.Object.File())
		})
		for _, c := range f.Changes {
			if f.Lasting {
				s.lasting[keyOf(c)], s.lastingRules[f.Rule] = true, true
			}
			if c.Op == manifest.Require && (f.Lasting || !repairsHere || c.Object.Changed() || !mayBeTested(c.Object)) {
				continue
			}
			if !slices.Contains(s.rules[c.Object], f.Rule) {
				s.rules[c.Object] = append(s.rules[c.Object], f.Rule)
			}
			if secret.Is(c.Object) && holdsSecretValues(pointerOf(c.Path)) && !slices.Contains(s.rewriters[c.Object], f.Rule) {
				s.rewriters[c.Object] = append(s.rewriters[c.Object], f.Rule)
			}
		}
	}
	for _, f := range result.Files {
		for _, o := range f.AllObjects() {
			if kube.IsLocalConfig(o) || o.IsNew() && o.Removed() {
				continue
			}
			s.objects = append(s.objects, o)
			if s.rules[o] != nil {
				s.changed = append(s.changed, o)
			}
			// A patch that runs after a renaming one meets the object under both names.
			for _, key := range slices.Compact([]selector{nameOf(o.OriginalRef()), nameOf(o.Ref)}) {
				if s.byName[key] == nil {
					s.byName[key] = &sameName{}
				}
				s.byName[key].add(o.OriginalRef())
			}
		}
	}
	s.credentials = secret.CredentialsOf(s.objects)
	return s
}

// mayBeTested reports whether an object that a fix only read can get a patch. Config must be free to change.
func mayBeTested(o *manifest.Object) bool {
	return o.Kind != "ConfigMap" && !secret.Is(o) && !o.IsCRD() && !kube.IsHook(o) && !o.Encrypted()
}

// dropEvidence leaves out the patches of tests alone that may be in the way, and reports whether there were any.
func (s *scope) dropEvidence(obstacles []Obstacle) bool {
	before := len(s.changed)
	s.changed = slices.DeleteFunc(s.changed, func(o *manifest.Object) bool {
		return !o.Changed() && slices.ContainsFunc(obstacles, func(obstacle Obstacle) bool { return obstacle.Object == o || obstacle.Object == nil })
	})
	return len(s.changed) < before
}

// A changeKey finds a finding's change in its object's history.
type changeKey struct {
	object *manifest.Object
	op     manifest.Op
	path   string
}

func keyOf(c manifest.Change) changeKey { return changeKey{c.Object, c.Op, c.Path.Pointer()} }

func nameOf(ref manifest.Ref) selector { return selector{Kind: ref.Kind, Name: ref.Name} }

// A sameName sums up the objects of one kind and name.
type sameName struct {
	first                      manifest.Ref
	manyNamespaces, manyGroups bool
	count                      map[manifest.Ref]int // nil while there is only one
}

func (n *sameName) add(ref manifest.Ref) {
	ref.Namespace = namespace(ref)
	if n.first == (manifest.Ref{}) {
		n.first = ref
		return
	}
	if n.count == nil {
		n.count = map[manifest.Ref]int{n.first: 1}
	}
	n.count[ref]++
	n.manyNamespaces = n.manyNamespaces || ref.Namespace != n.first.Namespace
	n.manyGroups = n.manyGroups || ref.Group() != n.first.Group()
}

// hasTwice reports whether kustomize takes another object for the same one.
func (s *scope) hasTwice(ref manifest.Ref) bool {
	ref.Namespace = namespace(ref)
	return s.byName[nameOf(ref)].count[ref] > 1
}

// target says no more than it must: kustomize passes over a patch that matches
// nothing, and a namespace is often set only after the patches have run.
func (s *scope) target(object *manifest.Object, name string) (types.Selector, *selector) {
	o := object.OriginalRef()
	exact := selector{Kind: o.Kind, Name: name}
	others := s.byName[nameOf(o)]
	whole := s.form == HelmRelease || s.base != nil // the patches will meet no other objects
	if !whole && o.Namespace != "" || others.manyNamespaces {
		exact.Namespace = namespace(o)
	}
	if others.manyGroups {
		exact.Group = o.Group()
	}

	var pattern types.Selector
	pattern.Group, pattern.Kind = Literal(exact.Group), Literal(exact.Kind)
	pattern.Name, pattern.Namespace = Literal(exact.Name), Literal(exact.Namespace)
	if exact.Name != o.Name {
		pattern.Name += "|" + Literal(o.Name) // for an overlay above the kustomization
	}
	if others.manyGroups && exact.Group == "" {
		pattern.Group = "^$" // an empty group would select all groups
		return pattern, nil
	}
	return pattern, &exact
}

// namespace returns the one that kustomize selects an object by, if any.
func namespace(o manifest.Ref) string {
	group, version := resid.ParseGroupVersion(o.APIVersion)
	if resid.NewGvk(group, version, o.Kind).IsClusterScoped() {
		return ""
	}
	return cmp.Or(o.Namespace, resid.DefaultNamespace)
}

// Literal returns a regular expression for exactly this text. Unlike the result
// of regexp.QuoteMeta, it holds nothing that variable substitution would alter.
func Literal(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '.':
			b.WriteString(`\.`)
		case r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) || strings.ContainsRune("-_:", r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\x{%x}`, r)
		}
	}
	return b.String()
}
