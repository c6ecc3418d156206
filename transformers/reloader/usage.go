package reloader

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/chartmend/chartmend/internal/container"
)

// A use is one way in which a key reaches a container.
type use struct {
	container.File // without a path, for a variable
	by             *podContainer
	// frozen says why a change does not reach the running container, if it does not.
	frozen string
	// unsure marks a key that is live for an app, in the directory of a container
	// that may or may not notice.
	unsure bool

	volume  string
	updates bool // the kubelet brings a change to the file
}

const (
	bySubPath = "is mounted with subPath, which never updates"
	notReread = "may be read only at start-up"
)

type sourceKey struct {
	source *container.Source
	key    string
}

// A usage lists the uses of ConfigMaps and Secrets in a pod.
type usage struct {
	uses   []use
	frozen map[sourceKey]string // one frozen use freezes the key
}

func (d *podPlan) usage() usage {
	var uses []use
	live := map[sourceKey]*podContainer{}
	// Without an app all keys fare alike, and many pods may share a source of many keys.
	byKey := len(d.reloading()) > 0
	for _, m := range d.containers {
		for _, mt := range m.mounts {
			for _, f := range mt.uses(byKey) {
				u := use{File: f, by: m, frozen: m.frozenBy(mt, f), volume: mt.Name, updates: mt.updates()}
				if u.frozen == "" {
					live[u.id()] = m
				}
				u.unsure = m.app == nil && mt.updates()
				uses = append(uses, u)
			}
		}
		uses = append(uses, m.variableUses(byKey)...)
	}
	all := usage{frozen: map[sourceKey]string{}}
	for _, u := range uses {
		// An init container most likely makes a copy, unless the user says that the app reloads.
		reader := live[u.id()]
		if u.unsure = u.unsure && reader != nil && (u.by.keepsRunning() || reader.app.Named); u.unsure {
			u.frozen = ""
		}
		if _, known := all.frozen[u.id()]; u.frozen != "" && !known {
			all.frozen[u.id()] = u.frozen
		}
		all.uses = append(all.uses, u)
	}
	return all
}

// uses returns the mount's files. Unless byKey, one with no key stands for a whole source.
func (m mount) uses(byKey bool) []container.File {
	if byKey || m.SubPath != "" {
		return m.Files()
	}
	var files []container.File
	for i := 0; i < len(m.Volume.Files); i++ {
		f := m.Volume.Files[i]
		if f.Whole {
			i += max(len(f.Source.Keys), 1) - 1
			f.Path, f.Key = "", ""
		}
		f.Path = path.Join(m.Path, f.Path)
		files = append(files, f)
	}
	return files
}

func (u use) id() sourceKey { return sourceKey{u.Source, u.Key} }

func (u use) String() string {
	if u.Key == "" || u.Whole {
		return u.Source.String()
	}
	return fmt.Sprintf("key %q of %s", u.Key, u.Source)
}

// frozenBy says why a change to a mounted file does not reach the container, or "".
func (m *podContainer) frozenBy(mt mount, f container.File) string {
	switch {
	case generated(f.Source):
		return "is renamed by kustomize at each change, unless disableNameSuffixHash is set"
	case immutable(f.Source):
		return "is immutable"
	case m.app != nil && !m.app.rereads(f) && !m.app.setup.Serves(f.Path):
		return notReread
	case !mt.updates():
		return bySubPath
	case m.app == nil && !m.keepsRunning():
		return "is read once, by init container " + m.Name()
	case m.app == nil:
		return "is read by container " + m.Name()
	case mt.hasVariable():
		return "is mounted at a path that holds a variable"
	}
	return ""
}

// servesAsIs reports whether the app sees a change to the file with no reload.
func (m *podContainer) servesAsIs(f container.File) bool {
	return len(m.app.Watch) == 0 && m.app.setup.Serves(f.Path)
}

func (m *podContainer) variableUses(byKey bool) []use {
	var uses []use
	add := func(files ...container.File) {
		for _, f := range files {
			f.Path = ""
			uses = append(uses, use{File: f, by: m, frozen: "is in the environment of container " + m.Name()})
		}
	}
	for _, source := range m.Env().Sources() {
		if whole := (container.File{Source: source, Whole: true}); byKey {
			add(whole.EveryKey()...)
		} else {
			add(whole)
		}
	}
	add(m.Env().Keys()...)
	return uses
}

// isLive reports whether no use of the same key is frozen.
func (all usage) isLive(u use) bool {
	return all.frozen[u.id()] == "" && all.frozen[sourceKey{source: u.Source}] == ""
}

// requireLive returns why a reload would bring the app nothing, or nil.
func (all usage) requireLive(m *podContainer) error {
	var frozen *use
	serves := false
	for _, u := range all.uses {
		switch {
		case u.by != m || u.Path == "":
		case all.isLive(u) && m.servesAsIs(u.File):
			serves = true
		case all.isLive(u):
			return nil
		case frozen == nil || !m.app.rereads(frozen.File) && m.app.rereads(u.File):
			frozen = &u // the one that the user is likeliest to mean
		}
	}
	mattersMost := frozen != nil && m.app.rereads(frozen.File) && !m.servesAsIs(frozen.File)
	switch {
	case !mattersMost && (serves || len(m.app.Watch) > 0):
		return nil
	case frozen == nil:
		return errors.New("its mounts show no key of a ConfigMap or Secret")
	case frozen.frozen == bySubPath && mattersMost && m.app.setup.RefusesSymlink(frozen.Path):
		return fmt.Errorf("%s must stay a subPath mount, since %s may refuse a symbolic link", frozen, m.app.setup.Title)
	case frozen.frozen == bySubPath && mattersMost:
		return refusal{fmt.Sprintf("%s %s", frozen, bySubPath), "mount it as a directory, or set replaceDirs or linkDir in reload.targets"}
	case frozen.frozen == notReread:
		return refusal{fmt.Sprintf("%s %s", frozen, notReread), "if the app rereads it, set watch in reload.targets"}
	}
	return fmt.Errorf("%s %s", frozen, all.why(*frozen))
}

func (all usage) why(u use) string {
	return cmp.Or(u.frozen, all.frozen[u.id()], all.frozen[sourceKey{source: u.Source}])
}

// inInput reports whether the pod uses config from the input that kustomize does not roll it for.
func (all usage) inInput() bool {
	return slices.ContainsFunc(all.uses, func(u use) bool { return u.Source.Object != nil && !generated(u.Source) })
}

// sourcesOf names the sources of the uses that pass the test.
func sourcesOf(uses []use, test func(use) bool) []string {
	var names []string
	for _, u := range uses {
		if test(u) {
			names = append(names, u.Source.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
