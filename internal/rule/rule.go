// Package rule defines what a rule is and what it may do: read objects and
// report findings, which may carry edits. A rule never changes anything itself.
package rule

import (
	"io/fs"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// A Rule finds one kind of fault or serves one kind of request. It has Each,
// Run or both.
type Rule struct {
	// ID names the defect. Users write it in config, so it never changes.
	ID string

	Phase Phase

	// Each sees one object at a time: in parallel with others before any Run, and
	// again whenever that object has changed. Its pass has no index, and it may edit
	// only that object. A rule that reads a CRD's schema must use it: the tree is
	// freed afterwards.
	Each func(*Pass, *manifest.Object)

	// Run sees all objects, with the fixes of the rules before it, and again whenever
	// any has changed. As with Each, the new findings replace those that were left.
	Run func(*Pass)

	// Serial applies at most one fix to an object in a turn, and runs the rule again
	// for the rest. It is for fixes that choose a free name or add what is missing,
	// two of which could collide.
	Serial bool

	// OffByDefault makes the rule run only when it is enabled.
	OffByDefault bool

	// Hint makes the rule run only in a check, where advice is wanted.
	Hint bool

	// Repository makes the rule run only on the units of a repository.
	Repository bool

	// Lasting says that its repairs keep a value of the previous state, which a later run cannot work out again.
	Lasting bool

	// PerUnit gives Run the index of each unit in turn, and not of the whole cluster. Such a
	// rule is made anew for each unit, from a config that names the unit's applier.
	PerUnit bool

	// Substitution marks a rule that only guards against Flux's variable substitution,
	// or against an applier in Helm's place. A HelmRelease's objects meet neither.
	Substitution bool

	pages fs.FS
}

// SparesUnit reports whether the rule has nothing to do with the unit.
func (r *Rule) SparesUnit(u *source.Unit) bool {
	return r.Substitution && u.Delivery.Applier == source.Helm
}

// A Phase says when a rule has its turn.
type Phase int

// The phases, in their order.
const (
	Normalize Phase = iota - 1 // mends what the API server refuses, so that the rest reads valid objects
	Repair                     // mends what the input proves broken
	Request                    // does what the user asks for, and sees the repairs
)

// Family lists rules in the order in which they run within a phase. The page of each is
// rules/<id>.md in pages.
func Family(pages fs.FS, rules ...Rule) []Rule {
	for i := range rules {
		rules[i].pages = pages
	}
	return rules
}

// Page returns the rule's documentation, in Markdown.
func (r Rule) Page() string {
	page, _ := fs.ReadFile(r.pages, "rules/"+r.ID+".md") // a test reads every page
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

// Summary returns the paragraph under the page's title, on one line.
func (r Rule) Summary() string {
	_, rest, _ := strings.Cut(r.Page(), "\n\n")
	summary, _, _ := strings.Cut(rest, "\n\n")
	return strings.Join(strings.Fields(summary), " ")
}

// IDs returns the id of each rule.
func IDs(rules []Rule) []string {
	ids := make([]string, len(rules))
	for i, r := range rules {
		ids[i] = r.ID
	}
	return ids
}
