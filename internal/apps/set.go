package apps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/container"
	"github.com/chartmend/chartmend/internal/suggest"
)

// A Set is the built-in profiles and the user's own. The zero Set has only the
// first. It resolves a profile on first use, so it is not for concurrent use.
type Set struct {
	own      []Profile
	resolved map[string]*Profile
	byImage  map[string][]*Profile // by the last part of a repository's name
}

// NewSet returns a set in which the user's profiles, which must pass Check, outrank the built-in ones.
func NewSet(own []Profile) *Set { return &Set{own: own} }

// Check reports the first of the user's profiles that cannot be used, by its index.
func Check(own []Profile) (int, error) {
	for i, p := range own {
		earlier := NewSet(own[:i])
		switch {
		case slices.ContainsFunc(own[:i], func(other Profile) bool { return other.Name == p.Name }):
			return i, fmt.Errorf("the name %q is given twice", p.Name)
		case p.Extends != "" && earlier.Named(p.Extends) == nil:
			return i, fmt.Errorf("extends must name a built-in or an earlier profile: %w", suggest.Unknown("profile", p.Extends, earlier.Names()))
		}
		if err := NewSet(own).Named(p.Name).complete(); err != nil {
			return i, err
		}
	}
	return 0, nil
}

// Names lists the profiles. It parses them all.
func (s *Set) Names() []string {
	var names []string
	for _, d := range builtIn("") {
		names = append(names, d.Name)
	}
	for _, p := range s.own {
		if !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// Reloading lists the profiles that say how their app reloads.
func (s *Set) Reloading() []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool {
		p := s.Named(name)
		return p == nil || p.Reload.By == ""
	})
}

// Named returns a profile, merged with those that it extends, or nil. It must not be changed.
func (s *Set) Named(name string) *Profile {
	p, ok := s.resolved[name]
	if !ok {
		if s.resolved == nil {
			s.resolved = map[string]*Profile{}
		}
		p = s.resolve(name, len(s.own), false)
		s.resolved[name] = p
	}
	return p
}

// resolve looks among the first n of the user's profiles, and then among the built-in ones.
// A built-in build follows the user's changes to its app, unless that would be a cycle.
func (s *Set) resolve(name string, n int, viaBuiltIn bool) *Profile {
	if i := slices.IndexFunc(s.own[:n], func(p Profile) bool { return p.Name == name }); i >= 0 {
		if p := s.own[i]; !viaBuiltIn || p.Extends == name {
			return extend(s.resolve(p.Extends, i, false), p)
		}
	}
	if name == "" {
		return nil
	}
	d, ok := builtInNamed(name)
	if !ok {
		return nil
	}
	return extend(s.resolve(d.Extends, n, true), d.Profile)
}

// extend lays a profile over a copy of its parent, which may be nil.
func extend(parent *Profile, child Profile) *Profile {
	p := &Profile{}
	overlay := func(from *Profile) {
		text, _ := json.Marshal(from) // a Profile always marshals, and reads its own JSON
		_ = json.Unmarshal(text, p)
	}
	if overlay(parent); child.Name != child.Extends {
		p.Images, p.Tags = nil, nil
	} else if parent != nil {
		child.Extends = parent.Extends
	}
	if child.Layout != nil || p.Layout == nil {
		p.Layout = &Layout{}
	}
	overlay(&child)
	p.Title = cmp.Or(p.Title, p.Name)
	for i, name := range p.Images {
		p.Images[i] = container.ParseImage(name).Repository
	}
	return p
}

// Recognize returns the profile of the app that a container runs, or nil.
func (s *Set) Recognize(image container.Image, commandLine []string) *Profile {
	return s.first(image, func(p *Profile) bool { return p.Packages(image) && p.selectedBy(commandLine) })
}

// Resembles returns the profile of an app whose images have the same last name as this one, or nil.
func (s *Set) Resembles(image container.Image, commandLine []string) *Profile {
	fits := func(p *Profile) bool {
		return slices.ContainsFunc(p.Images, image.SharesName) && p.selectedBy(commandLine)
	}
	return cmp.Or(s.first(image, func(p *Profile) bool { return p.Extends == "" && fits(p) }), s.first(image, fits))
}

// Build returns the build of the named profile that lists the image, or nil.
func (s *Set) Build(name string, image container.Image) *Profile {
	return s.first(image, func(p *Profile) bool { return p.Packages(image) && s.Is(p, name) })
}

// Is reports whether p has the name or extends a profile that has.
func (s *Set) Is(p *Profile, name string) bool {
	for seen := map[*Profile]bool{}; p != nil && !seen[p]; p = s.Named(p.Extends) {
		if seen[p] = true; p.Name == name {
			return true
		}
	}
	return false
}

// first tries the user's profiles, then those with tags, then the others.
func (s *Set) first(image container.Image, fits func(*Profile) bool) *Profile {
	base := path.Base(image.Repository)
	if strings.HasPrefix(base, "mirrored-") { // the repository's whole name is in its last part
		base = base[strings.LastIndexByte(base, '-')+1:]
	}
	candidates, ok := s.byImage[base]
	if !ok {
		for _, p := range slices.Backward(s.own) {
			if p.Images != nil { // or else it stands where the built-in one of its name does
				candidates = append(candidates, s.Named(p.Name))
			}
		}
		own := len(candidates)
		for _, d := range slices.Concat(builtIn(base+","), builtIn(base+"]"), builtIn(base+"\n")) {
			if p := s.Named(d.Name); !slices.Contains(candidates, p) {
				candidates = append(candidates, p)
			}
		}
		slices.SortStableFunc(candidates[own:], func(a, b *Profile) int { return min(len(b.Tags), 1) - min(len(a.Tags), 1) })
		if s.byImage == nil {
			s.byImage = map[string][]*Profile{}
		}
		s.byImage[base] = candidates
	}
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i]
	}
	return nil
}

// Entrypoint returns how the profile's images start the app.
func (p *Profile) Entrypoint() container.Entrypoint {
	return container.Entrypoint{Programs: p.Programs, StartScripts: p.Layout.StartScripts, DefaultArgs: p.Layout.DefaultArgs, RunsArgs: p.Layout.RunsArgs}
}

// Packages reports whether the profile lists the image.
func (p *Profile) Packages(image container.Image) bool {
	return slices.ContainsFunc(p.Images, image.Is) && (len(p.Tags) == 0 || slices.ContainsFunc(p.Tags, func(pattern string) bool {
		matches, _ := path.Match(pattern, image.Tag)
		return matches
	}))
}

func (p *Profile) selectedBy(commandLine []string) bool {
	if p.Subcommand == "" || slices.Contains(commandLine, p.Subcommand) {
		return true
	}
	script, _ := container.ScriptOf(commandLine)
	last, _ := script.Last()
	return slices.Contains(last.Words, p.Subcommand)
}
