package upgrade

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/source"
)

// successors finds, for objects that are gone, the new one that is the same under another name.
// Each kind of evidence counts only where it leaves one object on each side.
func (h *history) successors(p *rule.Pass, gone []state) map[*manifest.Object]state {
	added := slices.DeleteFunc(slices.Clone(h.added), func(s state) bool { return stakeIn(s.Object) == "" || s.isHook() })
	mountsBefore, mountsNow := mountsOf(h.all), mountsOf(h.statesOf(p.Units))
	type key struct {
		kind                kube.Kind
		unit                source.ID
		namespace, evidence string
	}
	found, taken := map[*manifest.Object]state{}, map[*manifest.Object]bool{}
	for _, evidence := range []func(state, mounts) string{
		func(s state, m mounts) string { return m[[2]string{s.Namespace, s.Name}].volume },
		func(s state, m mounts) string { return m[[2]string{s.Namespace, s.Name}].path },
		func(s state, _ mounts) string { return s.own.Template() },
		func(s state, _ mounts) string { return roleOf(s.Object) },
	} {
		group := func(states []state, m mounts) map[key][]state {
			groups := map[key][]state{}
			for _, s := range states {
				k := key{kube.KindOf(s.Object), s.unit.ID, s.Namespace, ""}
				switch k.kind {
				case claimKind:
					k.evidence = evidence(s, m)
				case kube.StatefulSetKind, kube.ServiceKind:
					k.evidence = evidence(s, nil)
				}
				if k.evidence != "" && !taken[s.own] {
					groups[k] = append(groups[k], s)
				}
			}
			return groups
		}
		before, after := group(gone, mountsBefore), group(added, mountsNow)
		for k, old := range before {
			if len(old) == 1 && len(after[k]) == 1 {
				found[old[0].own], taken[old[0].own], taken[after[k][0].own] = after[k][0], true, true
			}
		}
	}
	return found
}

// roleOf says what a StatefulSet runs or a Service serves. A claim's own fields say nothing of its data.
func roleOf(o *manifest.Object) string {
	var words []string
	if w, ok := kube.AsWorkload(o); ok && len(w.Containers()) > 0 {
		image := w.Containers()[0].Image()
		name, _, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
		words = append(claimTemplateNames(o), name)
	}
	for _, port := range o.Get("spec", "ports").All {
		words = append(words, port.Get("port").Str())
	}
	return strings.Join(words, " ")
}

// A mount is where a claim is used: by which workload's volume, and at what path.
type mount struct{ volume, path string }

// mounts holds the first mount of each claim, by its namespace and name.
type mounts map[[2]string]mount

func mountsOf(states []state) mounts {
	all := mounts{}
	for _, s := range states {
		w, ok := kube.AsWorkload(s.Object)
		if !ok {
			continue
		}
		for _, volume := range w.PodSpec().Get("volumes").All {
			claim := [2]string{s.Namespace, volume.Get("persistentVolumeClaim", "claimName").Str()}
			if _, seen := all[claim]; seen || claim[1] == "" {
				continue
			}
			m := mount{volume: w.Kind + "/" + w.Name + "/" + volume.Get("name").Str()}
			for _, c := range slices.Backward(w.Containers()) {
				if at, found := kube.Named(c.Get("volumeMounts"), volume.Get("name").Str()); found {
					m.path = c.Name() + ":" + at.Get("mountPath").Str()
				}
			}
			all[claim] = m
		}
	}
	return all
}

// A reference is what a field refers to.
type reference struct{ kind, name string }

// references holds the fields that name a claim, a StatefulSet or a Service, and the words in config that may.
type references struct {
	fields map[reference][]manifest.Value
	words  map[string]bool
}

func referencesOf(p *rule.Pass) references {
	r := references{map[reference][]manifest.Value{}, map[string]bool{}}
	add := func(kind string, v manifest.Value) {
		r.fields[reference{kind, v.Str()}] = append(r.fields[reference{kind, v.Str()}], v)
	}
	for _, b := range p.RouteBackends() {
		add("Service", b.Service)
	}
	for _, o := range p.All() {
		if o.IsCRD() {
			continue
		}
		for v := range o.Root().Walk {
			switch key := v.Key(); {
			case key == "claimName":
				add(claimKind.Name, v)
			case key == "serviceName" && kube.KindOf(o) == kube.StatefulSetKind:
				add("Service", v)
			case key == "scaleTargetRef" || key == "targetRef":
				add(v.Get("kind").Str(), v.Get("name"))
			case key == "service" && v.Has("namespace"): // a webhook's or an APIService's
				r.words[v.Get("name").Str()] = true
			case key == "value" || key == "args" || key == "command" || key == "data" || key == "stringData":
				for text := range v.Walk {
					for word := range strings.FieldsFuncSeq(text.Str(), func(r rune) bool { return r != '-' && classOf(r) == punctuation }) {
						r.words[word] = true
					}
				}
			}
		}
	}
	return r
}

// keepName returns the edits that give an object its previous name, or none if text that we cannot edit has the new one.
func keepName(p *rule.Pass, c change) []manifest.Edit {
	o, r := c.after.own, rule.Shared(p, func() references { return referencesOf(p) })
	if o.Get("metadata", "name").Unknown() || o.Kind == "Service" && r.words[o.Name] || o.Kind == "StatefulSet" && r.words[o.Name+"-0"] {
		return nil
	}
	var edits []manifest.Edit
	for _, field := range r.fields[reference{o.Kind, o.Name}] {
		if kube.MayBeOneNamespace(field.Object().Namespace, o.Namespace) {
			edits = append(edits, field.Set(c.before.Name))
		}
	}
	return append(edits, o.Get("metadata", "name").Set(c.before.Name))
}
