package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/run"
)

const (
	// GitHub takes 65,536 characters. The rest is for the closing note, and for what a workflow adds.
	commentLimit = 64_000

	longestLine  = 500
	longestBlock = 8_000 // so that one CRD cannot crowd out the other objects
)

// Markdown returns a pull request's comment: the findings, the gravest first, and then the changes unless those are nil.
// All text from manifests stands in code spans and blocks, where GitHub reads no markup and no mention.
func Markdown(r *run.Result, changes []ObjectChange) []byte {
	var b bytes.Buffer
	verdict, gaps, _ := strings.Cut(summary(r), "\n")
	b.WriteString("### chartmend\n\n" + verdict + "\n\n")
	if gaps != "" {
		b.WriteString(codeBlock("text", gaps))
	}
	add := func(text string) bool {
		fits := b.Len()+len(text) <= commentLimit
		if fits {
			b.WriteString(text)
		}
		return fits
	}

	var omitted []string
	findings := bySeverity(r)
	for i, like := range findings {
		if !add(markdownFinding(r, like)) {
			omitted = append(omitted, phrase.Count(len(findings)-i, "finding"))
			break
		}
	}
	if changes != nil {
		b.WriteString("### Changes\n\n" + countChanges(changes) + "\n\n")
	}
	unit, left := "", 0
	for _, c := range changes {
		if c.verb == folded {
			continue
		}
		text := codeSpan(c.title()) + "\n\n"
		if len(c.hunks.out) > 0 {
			text += codeBlock("diff", string(c.hunks.out))
		}
		if c.unitTitle() != unit {
			text = "#### " + codeSpan(c.unitTitle()) + "\n\n" + text
		}
		if add(text) {
			unit = c.unitTitle()
		} else {
			left++
		}
	}
	if left > 0 {
		omitted = append(omitted, phrase.Count(left, "change"))
	}
	if len(omitted) > 0 {
		fmt.Fprintf(&b, "**Left out to fit a comment: %s.** Without `-o markdown`, chartmend prints everything.\n", phrase.List(omitted))
	}
	return b.Bytes()
}

// bySeverity returns the findings, with those that the text report folds in one group.
func bySeverity(r *run.Result) (groups [][]engine.Finding) {
	for findings := r.Findings; len(findings) > 0; {
		n := 1
		for n < len(findings) && findings[n].Object == findings[0].Object {
			n++
		}
		groups, findings = append(groups, fold(findings[:n])...), findings[n:]
	}
	rank := func(like []engine.Finding) int {
		return slices.Index([]string{"error", "warning", "fixable", "fixed", "info"}, status(r, like[0]))
	}
	slices.SortStableFunc(groups, func(a, b []engine.Finding) int { return cmp.Compare(rank(a), rank(b)) })
	return groups
}

func markdownFinding(r *run.Result, like []engine.Finding) string {
	f := like[0]
	title := fmt.Sprintf("**%s** %s in %s", status(r, f), codeSpan(f.Rule), codeSpan(subject(f)))
	if place := location(f); place != "" {
		title += " at " + codeSpan(place)
	}
	if len(like) > 1 {
		title += fmt.Sprintf(", and %d more like it", len(like)-1)
	}
	var text bytes.Buffer
	Terminal{Width: 110}.paragraph(&text, f.Text())
	return title + "\n\n" + codeBlock("text", strings.TrimSpace(strings.ReplaceAll(text.String(), "\n"+margin, "\n")))
}

func codeSpan(text string) string {
	text = clip(printable(text))
	ticks := backticksFor(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func codeBlock(language, text string) string {
	var b strings.Builder
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		if b.Len() > longestBlock {
			fmt.Fprintf(&b, "... %s left out\n", phrase.Count(len(lines)-i, "line"))
			break
		}
		b.WriteString(clip(printable(line)) + "\n")
	}
	fence := backticksFor(b.String(), 3)
	return fence + language + "\n" + b.String() + fence + "\n\n"
}

// backticksFor returns a run of backticks that is longer than any in the text.
func backticksFor(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// clip shortens a line. It also breaks up runs of backticks, since GitHub counts only so many in a delimiter.
func clip(line string) string {
	if len(line) > longestLine {
		line = strings.ToValidUTF8(line[:longestLine], "") + "..."
	}
	many := strings.Repeat("`", 32)
	return strings.ReplaceAll(line, many, many+" ")
}
