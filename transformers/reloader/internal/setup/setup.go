// Package setup applies an app's profile to one container: what must be added for
// the app to reload, and which of its mounted files a reload then reads again.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/container"
)

// A Container is what the input shows of a container, with the changes planned so far.
type Container struct {
	Image         container.Image
	Command, Args []string
	WorkingDir    string
	PostStart     []string
	Env           container.Env
	Mounts        container.Mounts
}

// A Request says what the user vouches for.
type Request struct {
	// Named says that the user asked for this very workload.
	Named bool
	// OwnURL says that they gave the address that reloads the app.
	OwnURL bool
	// Described says that they described the app, so that it reads all its mounts again.
	Described bool
	// Foreign says that the profile does not list the container's image.
	Foreign bool
}

// A Setup is a profile applied to one container.
type Setup struct {
	apps.Profile
	Request
	// Added lists the flags that the app needs and lacks.
	Added []string

	container Container
	launch    container.Launch
	flags     container.Flags
	files
}

// New checks that the container can reload as the profile says, or says why not.
func New(p apps.Profile, c Container, r Request, cache Cache) (*Setup, error) {
	s := &Setup{Profile: p, Request: r, container: c}
	s.readFlags()
	switch reason := *cmp.Or(p.Reload.OnlyNamed, new(string)); {
	case p.Reload.By == apps.ByRestart:
		return nil, errors.New(p.Reload.Reason)
	case reason != "" && !r.Named:
		return nil, fmt.Errorf("%s, so you must name its profile", reason)
	case s.launch.Hidden != "" && (!r.Named || p.Reload.By == apps.ByWatch):
		return nil, s.errHidden()
	}
	s.readFiles(cache)
	if slices.ContainsFunc(p.Reload.WatchesIf, s.holds) {
		s.Reload = apps.Reload{By: apps.ByWatch}
	}
	if err := s.checkConditions(); err != nil {
		return nil, err
	}
	err := s.enable()
	if err != nil && !r.OwnURL {
		return nil, err
	}
	return s, nil
}

func (s *Setup) checkConditions() error {
	if s.OwnURL || s.launch.Hidden != "" {
		return nil
	}
	for _, c := range s.Reload.Requires {
		if !s.holds(c) {
			return errors.New(c.Reason)
		}
	}
	for _, c := range s.Reload.Unless {
		switch {
		case s.holds(c):
			return errors.New(c.Reason)
		case c.Directive != "" && s.unread != "" && !s.Named && s.Reload.By == apps.ByPost:
			return fmt.Errorf("its config %s, which may close the reload endpoint, is not in the input", s.unread)
		}
	}
	return nil
}

// checkVersion trusts a named workload whose tag shows no version.
func (s *Setup) checkVersion() error {
	since, _ := apps.ParseVersion(s.Reload.Since) // the profile has been validated
	switch older, known := s.container.Image.OlderThan(since); {
	case older:
		return fmt.Errorf("that needs %s %s or later", s.Title, since)
	case s.Reload.Since != "" && !known && !s.Named:
		return fmt.Errorf("that needs %s %s or later, and the image's tag shows no version", s.Title, since)
	}
	return nil
}

// ForImage returns the profile for an image that it may not list. It then claims
// no knowledge of the image's CMD and user, nor of what a mount would hide.
func ForImage(set *apps.Set, name string, image container.Image) (p apps.Profile, foreign bool) {
	if build := set.Build(name, image); build != nil {
		return *build, false
	}
	if p = *set.Named(name); len(p.Images) == 0 || slices.ContainsFunc(p.Images, image.Is) {
		return p, false
	}
	layout := *p.Layout
	layout.User, layout.NoShell = nil, layout.NoShell && p.Extends != ""
	if layout.Hides == "" {
		layout.ReplaceDirs = nil
	}
	if len(layout.DefaultArgs) > 0 { // an entrypoint that takes flags alone is inherited
		layout.DefaultArgs = nil
	}
	p.Layout = &layout
	return p, true
}
