package crdregex

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chartmend/chartmend/internal/subst"
)

// A hazard is a place in a text at which substitution acts.
type hazard struct {
	text
	subst.Hazard
}

// hazards returns the gravest unintended hazard of each text that has one of the roles.
// A description counts only if it fails the build.
func (c *crd) hazards(roles ...role) []hazard {
	var found []hazard
	for _, t := range c.texts {
		if !slices.Contains(roles, t.role) {
			continue
		}
		all := slices.DeleteFunc(subst.Hazards(c.intent.Mask(t.value)), func(h subst.Hazard) bool { return !c.harms(h) })
		if i := slices.IndexFunc(all, func(h subst.Hazard) bool { return h.Fatal }); i >= 0 || len(all) > 0 && t.role != roleDescription {
			found = append(found, hazard{t, all[max(i, 0)]})
		}
	}
	return found
}

// construct returns the characters that substitution acts on.
func (h hazard) construct() string { return shorten(h.value[h.Start:h.End]) }

// effect says what substitution does, and quotes the text.
func (h hazard) effect() string {
	var format string
	switch h.Kind {
	case subst.Variable:
		format = "Flux's substitution reads %s in %s as a variable"
	case subst.Malformed:
		format = "Flux's substitution fails on the %s in %s"
	case subst.EscapedVariable, subst.Dollars:
		format = "Flux's substitution drops a dollar sign from %s in %s"
	case subst.Backslash:
		format = "substitution in Flux up to 2.2 drops a backslash from %s in %s"
	case subst.QuotedBackslash:
		format = "substitution in Flux up to 2.2 misreads the %s in %s"
	}
	return fmt.Sprintf(format, h.construct(), h.excerpt())
}

// excerpt quotes the hazard with some text on either side. It escapes nothing,
// since the number of backslashes is the point.
func (h hazard) excerpt() string {
	const context = 24
	before, after := h.value[:h.Start], h.value[h.End:]
	if runes := []rune(before); len(runes) > context {
		before = "..." + string(runes[len(runes)-context:])
	}
	if runes := []rune(after); len(runes) > context {
		after = string(runes[:context]) + "..."
	}
	return `"` + strings.Join(strings.Fields(before+h.construct()+after), " ") + `"`
}

// unlessIntended ends a remedy with the way to keep a variable, if h may be one.
func (h hazard) unlessIntended() string {
	if h.Kind != subst.Variable || !subst.ValidName(h.Names[0]) {
		return ""
	}
	return fmt.Sprintf(" (or list %s in flux.variables if it is yours)", shorten(h.Names[0]))
}

// shorten keeps a quotation from the input to a length that can be read.
func shorten(s string) string {
	const limit = 120
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:limit]) + "..."
}
