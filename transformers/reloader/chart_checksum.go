package reloader

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

// A chartChecksum is a hash that a chart puts on a pod template to roll it. Only
// its name tells what it covers.
type chartChecksum struct {
	manifest.Value
	// covers is what its name points at. It is empty if that is nothing of the pod's.
	covers map[*container.Source]bool
	// exact says that it covers nothing else, and general that its name says no more than "config".
	exact, general bool
}

func (d *podPlan) chartChecksums(all usage) []chartChecksum {
	var checksums []chartChecksum
	for name, value := range d.annotations().Fields() {
		if subject, ok := checksumSubject(name); ok && (isHash(value) || d.knowsChecksum(name) && !value.Unknown()) && name != checksumAnnotation {
			checksums = append(checksums, d.readChecksum(value, subject, all))
		}
	}
	return checksums
}

func (d *podPlan) knowsChecksum(name string) bool {
	return slices.ContainsFunc(d.reloading(), func(m *podContainer) bool { return m.app.setup.Layout.Checksums[name] != "" })
}

func isHash(value manifest.Value) bool {
	const shortest = 8
	digest := strings.TrimPrefix(strings.ToLower(value.Str()), "sha256:")
	return !value.Unknown() && len(digest) >= shortest && strings.Trim(digest, "0123456789abcdef") == ""
}

var (
	hashWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`checksums?|sha\d+(sum)?|md5(sum)?|hash|\bsha\b`) })

	// generalWords say that a checksum is of config, but not of which.
	generalWords = []string{"config", "configmap", "configuration", "conf", "cfg", "cm", "map", "file", "env", "environment", "yaml", "yml"}
)

// checksumSubject returns the words of an annotation's name that say what is hashed.
func checksumSubject(name string) (words []string, isChecksum bool) {
	name = strings.ToLower(name)
	if !strings.Contains(name, "checksum") && (!hashWord().MatchString(name) || !strings.Contains(name, "conf") && !strings.Contains(name, "secret")) {
		return nil, false
	}
	if domain, rest, ok := strings.Cut(name, "/"); ok { // of vault.hashicorp.com, only vault tells
		owner, _, _ := strings.Cut(domain, ".")
		name = owner + "/" + rest
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_./", r) }
	for word := range strings.FieldsFuncSeq(hashWord().ReplaceAllString(name, "-"), isSeparator) {
		if word = strings.TrimSuffix(word, "s"); word != "" && !slices.Contains(generalWords, word) {
			words = append(words, word)
		}
	}
	return words, true
}

func (d *podPlan) readChecksum(annotation manifest.Value, subject []string, all usage) chartChecksum {
	c := chartChecksum{Value: annotation, covers: map[*container.Source]bool{}}
	cover := func(test func(use) bool) {
		for _, u := range all.uses {
			if !c.covers[u.Source] && test(u) {
				c.covers[u.Source] = true
			}
		}
	}
	for _, m := range d.reloading() {
		if dir, known := m.app.setup.Layout.Checksums[annotation.Key()]; known {
			cover(func(u use) bool { return !u.Source.IsSecret() && container.Within(u.Path, dir) })
			c.exact = true
			return c
		}
	}
	c.exact = slices.Contains(subject, "secret")
	subject = slices.DeleteFunc(subject, func(word string) bool { return word == "secret" || d.isCalled(word) })
	named := func(u use) bool {
		names := []string{u.Source.Name, u.volume, u.Key, u.Path}
		if u.Key == "" && len(subject) > 0 {
			names = append(names, u.Source.Keys...)
		}
		text := strings.ToLower(strings.Join(names, " "))
		return !slices.ContainsFunc(subject, func(word string) bool { return !holdsWord(text, word) })
	}
	c.general = len(subject) == 0
	cover(func(u use) bool { return u.Source.IsSecret() == c.exact && named(u) })
	if len(c.covers) == 0 && !c.exact { // some charts keep their config in a Secret
		cover(named)
	}
	return c
}

// isCalled reports whether a word is part of the name of the workload or one of its containers.
func (d *podPlan) isCalled(word string) bool {
	return holdsWord(d.Name, word) || slices.ContainsFunc(d.containers, func(m *podContainer) bool {
		return !m.init && holdsWord(m.Name(), word)
	})
}

func holdsWord(text, word string) bool {
	const shortest = 3
	return len(word) >= shortest && strings.Contains(text, word)
}

// coverage returns the annotation that rolls the pod for each source. That is only
// assumed where there are more sources than checksums whose names are general.
func coverage(checksums []chartChecksum) (by map[*container.Source]string, assumed map[*container.Source]bool) {
	by, assumed = map[*container.Source]string{}, map[*container.Source]bool{}
	general := 0
	for _, c := range checksums {
		for s := range c.covers {
			if !c.general || c.exact {
				by[s] = c.Key()
			}
		}
	}
	for _, c := range checksums {
		if !c.general || c.exact {
			continue
		}
		general++
		for s := range c.covers {
			if by[s] == "" && s.Object != nil {
				by[s], assumed[s] = c.Key(), true
			}
		}
	}
	if len(assumed) <= general {
		clear(assumed)
	}
	return by, assumed
}

// dropChecksums removes those of the chart's checksums that nothing depends on any
// more, and returns a warning for each that must stay though it may cover live keys.
func (d *podPlan) dropChecksums(all usage) (kept []chartChecksum, warnings []rule.Finding) {
	var dropped []string
	for _, c := range d.chartChecksums(all) {
		if !slices.ContainsFunc(all.uses, func(u use) bool { return c.covers[u.Source] && all.isLive(u) }) {
			kept = append(kept, c)
			continue
		}
		needed, warning := d.neededFor(c, all)
		if needed {
			kept, warnings = append(kept, c), append(warnings, warning...)
		} else {
			d.dropped, dropped = append(d.dropped, c.Value), append(dropped, c.Key())
		}
	}
	if len(dropped) > 0 {
		d.step("drop %s", enumerate(dropped))
	}
	return kept, warnings
}

// neededFor reports whether the checksum may cover something that nothing else would roll the pod for.
func (d *podPlan) neededFor(c chartChecksum, all usage) (needed bool, warning []rule.Finding) {
	warn := func(what, reason, remedy string) (bool, []rule.Finding) {
		return true, []rule.Finding{{
			Severity: rule.Warning, At: c.Value, Remedy: remedy + "remove the annotation if it covers only what reloads",
			Message: fmt.Sprintf("this checksum still restarts the pods, because it may cover %s, which %s", what, reason),
		}}
	}
	for _, u := range all.uses {
		switch {
		case c.exact && !c.covers[u.Source]:
		case u.unsure:
			return warn(u.Source.String(), "is also mounted in container "+u.by.Name(), "")
		case u.frozen == "" || generated(u.Source):
		case u.Source.Object == nil:
			return warn(u.Source.String(), u.frozen+" and is not in the input", "")
		case !d.hashable(u.Source):
			return warn(u.Source.String(), u.frozen, "set reload.hashSecrets, or ")
		case d.forPatches: // ours would be a constant
			needed = true
		}
	}
	if other := d.namedButUnused(all); other != "" && !c.exact && !needed {
		return warn(other, "the pod names but does not mount", "")
	}
	return needed, nil
}

// namedButUnused returns config that the pod may get through an injector or the API, or "".
func (d *podPlan) namedButUnused(all usage) string {
	var texts []string
	for name, value := range d.annotations().Fields() {
		if strings.Contains(name, "inject") && (strings.Contains(name, "secret") || strings.Contains(name, "config")) || strings.Contains(name, "configmap") && !isHash(value) {
			return "the config of annotation " + name
		}
		if texts = append(texts, value.Str()); isHash(value) {
			texts = append(texts, path.Base(name))
		}
	}
	for _, m := range d.containers {
		texts = append(texts, slices.Concat(m.command, m.args)...)
		for _, variable := range m.Get("env").Items() {
			texts = append(texts, variable.Get("value").Str())
		}
	}
	used := map[*manifest.Object]bool{nil: true}
	for _, u := range all.uses {
		used[u.Source.Object] = true
	}
	for word := range strings.FieldsFuncSeq(strings.Join(texts, " "), func(r rune) bool { return r <= ' ' || strings.ContainsRune(`=/,:"'`, r) }) {
		for _, kind := range []kube.Kind{kube.ConfigMapKind, kube.SecretKind} {
			if o := d.index.Find(kind, d.Namespace, word); !used[o] {
				return kind.Name + " " + o.Name
			}
		}
	}
	return ""
}
