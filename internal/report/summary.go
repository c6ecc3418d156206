package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

// summary counts the findings in one line, and then says what was not looked at.
func summary(r *run.Result) string {
	counts := map[string]int{}
	for _, f := range r.Findings {
		counts[status(r, f)]++
		if f.Outcome == engine.Suggested {
			counts["suggested"]++
		}
	}
	objects := 0
	for _, unit := range r.Units {
		objects += unit.Objects
	}
	var parts []string
	for _, state := range []string{"fixed", "fixable"} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	for _, kind := range [][2]string{{"error", "error"}, {"warning", "warning"}, {"info", "hint"}} {
		if n := counts[kind[0]]; n > 0 {
			parts = append(parts, phrase.Count(n, kind[1]))
		}
	}
	checked, nothing := phrase.Count(objects, "object"), "nothing to repair"
	if all := units(r); all != nil {
		tally := map[source.Status]int{}
		for _, u := range all {
			tally[u.Status]++
		}
		checked += fmt.Sprintf(" in %s (%d rendered, %d broken, %d not inspected)",
			phrase.Count(len(all), "unit"), tally[source.Rendered], tally[source.Broken], tally[source.NotInspected])
		if tally[source.Rendered] < len(all) {
			nothing += " in those that were rendered"
		}
	}
	line := fmt.Sprintf("Checked %s: %s", checked, cmp.Or(strings.Join(parts, ", "), nothing))
	if n := counts["suggested"]; n > 0 {
		line += fmt.Sprintf("; --accept RULE applies %s", phrase.Count(n, "suggestion"))
	}
	return strings.Join(append([]string{line + "."}, gaps(r)...), "\n")
}

// HasGaps reports whether part of the input was skipped, or seen only in part.
func HasGaps(r *run.Result) bool { return len(gaps(r)) > 0 }

// gaps returns a line for each reason why something was skipped or seen only in part.
func gaps(r *run.Result) []string {
	const shown = 5
	var reasons, lines []string
	names := map[string][]string{}
	for _, skip := range skipped(r) {
		if names[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		names[skip.Reason] = append(names[skip.Reason], skip.Name)
	}
	for _, reason := range reasons {
		list := strings.Join(names[reason][:min(shown, len(names[reason]))], ", ")
		if more := len(names[reason]) - shown; more > 0 {
			list += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, printable(fmt.Sprintf("Skipped %s: %s.", list, reason)))
	}
	for _, why := range partial(r) {
		lines = append(lines, "Seen only in part: "+why+".")
	}
	return lines
}

func skipped(r *run.Result) []source.Skip {
	all := slices.Clone(r.Skipped)
	seen := map[source.Skip]bool{}
	for _, unit := range r.Units {
		for _, skip := range unit.NotInspected() {
			if !seen[skip] {
				all, seen[skip] = append(all, skip), true
			}
		}
	}
	return all
}

func partial(r *run.Result) []string {
	var all []string
	for _, unit := range r.Units {
		all = append(all, unit.Partial...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
