package ports

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// otherUses holds the places that may name a port and that a repair cannot follow: custom
// resources, annotations, a monitor's patterns and Prometheus's relabelling rules.
type otherUses struct {
	words    map[string]*manifest.Object
	patterns []patternUse
}

type patternUse struct {
	*regexp.Regexp
	in *manifest.Object
}

// portNameLabel ends the labels under which Prometheus discovers the names of ports.
const portNameLabel = "_port_name"

func otherUsesIn(x *kube.Index) *otherUses {
	u := &otherUses{words: map[string]*manifest.Object{}}
	for _, o := range x.All() {
		if o.IsCRD() || kube.KindOf(o) == kube.SecretKind {
			continue
		}
		u.search(o.Get("metadata", "annotations"), false)
		w, isWorkload := kube.AsWorkload(o)
		switch kind := kube.KindOf(o); {
		case isWorkload:
			u.search(w.Pod().Get("metadata", "annotations"), false)
		case kind == kube.ConfigMapKind:
			for _, text := range o.Get("data").Fields() {
				u.search(text, false)
			}
		case kind == kube.ServiceMonitorKind || kind == kube.PodMonitorKind:
			u.addMonitor(kube.Monitor{Object: o})
		case kube.IsCustom(o) || strings.HasSuffix(kind.Group, ".networking.k8s.io") && !kube.IsRoute(o):
			u.search(o.Get("spec"), false)
		}
	}
	u.patterns = distinctBy(u.patterns, patternUse.String)
	return u
}

func (u *otherUses) addMonitor(m kube.Monitor) {
	for _, e := range m.Endpoints() {
		u.search(e.Get("relabelings"), false)
		if name := scrapedPort(e).Name(); isPattern(name) {
			u.addPattern(name, m.Object)
		}
	}
}

func (u *otherUses) addPattern(pattern string, in *manifest.Object) {
	if re := compilePattern(pattern); re != nil {
		u.patterns = append(u.patterns, patternUse{re, in})
	}
}

// search notes the words in and under each field that is about a port.
func (u *otherUses) search(v manifest.Value, aboutPort bool) {
	for _, item := range v.Items() {
		u.search(item, aboutPort)
	}
	if v.Type() == manifest.Map {
		labels := append(v.Get("sourceLabels").Strings(), v.Get("source_labels").Strings()...)
		aboutPort = aboutPort || slices.ContainsFunc(labels, func(label string) bool { return strings.HasSuffix(label, portNameLabel) })
	}
	for key, field := range v.Fields() {
		u.search(field, aboutPort || strings.Contains(strings.ToLower(key), "port"))
	}
	if text := v.Str(); aboutPort || strings.Contains(text, portNameLabel) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"',;:|()[]{}^$`, r) }) {
			if u.words[word] == nil {
				u.words[word] = v.Object()
				if strings.Contains(word, ".*") || strings.Contains(word, ".+") {
					u.addPattern(word, v.Object())
				}
			}
		}
	}
}

// of returns an object that may use a name and would not find the port under its other one, or nil.
func (u *otherUses) of(name, other string) *manifest.Object {
	if o := u.words[name]; o != nil || name == "" {
		return o
	}
	for _, p := range u.patterns {
		if p.MatchString(name) && !p.MatchString(other) && p.String() != "^(?:"+name+")$" {
			return p.in
		}
	}
	return nil
}
