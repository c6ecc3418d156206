package ruletest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/transformers"
)

// Page checks the outline of a rule's page, and runs its example. For a repair,
// the lines before must become the lines after, where "+ # ..." stands for any
// added lines. For any other finding, the lines after must silence it. An example
// that mentions --against is an upgrade, which gives the finding.
func Page(t *testing.T, r rule.Rule) {
	t.Helper()
	page := r.Page()
	headings := regexp.MustCompile(`(?m)^(## .*|# `+r.ID+`)$`).FindAllString(page, -1)
	require.Equal(t, []string{"# " + r.ID, "## Why", "## Example", "## Options"}, headings)

	_, example, _ := strings.Cut(page, "\n## Example\n")
	example, _, _ = strings.Cut(example, "\n## Options\n")
	var cfg transformers.Config
	if samples := Blocks(example, "yaml"); len(samples) > 0 {
		var err error
		cfg, err = config.Parse(r.ID+".md", []byte(samples[0]))
		require.NoError(t, err)
	}
	diffs := Blocks(example, "diff")
	require.Len(t, diffs, 1, "the example needs one diff block")

	own := func(f engine.Finding) bool { return f.Rule == r.ID }
	before, after := side(diffs[0], '-'), side(diffs[0], '+')
	if strings.Contains(example, "--against") {
		result, _ := fixSample(t, []byte(before), after, cfg)
		assert.True(t, slices.ContainsFunc(result.Findings, own), "the upgrade gives no such finding:\n%s", findings(result))
		result, _ = fixSample(t, []byte(after), after, cfg)
		assert.False(t, slices.ContainsFunc(result.Findings, own), "with no change, the example still gives:\n%s", findings(result))
		return
	}
	result, output := fixSample(t, nil, before, cfg)
	require.True(t, slices.ContainsFunc(result.Findings, own), "the example gives no such finding:\n%s", findings(result))
	if slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return own(f) && f.Repaired() }) {
		if string(output) != after && !elided(after).Match(output) {
			assert.Equal(t, after, string(output))
		}
		return
	}
	result, _ = fixSample(t, nil, after, cfg)
	assert.False(t, slices.ContainsFunc(result.Findings, own), "the corrected example still gives:\n%s", findings(result))
}

// Blocks returns the text of each fenced block of a language in Markdown.
func Blocks(markdown, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// side returns the text before a diff, for '-', or after it, for '+'.
func side(diff string, sign byte) string {
	var b strings.Builder
	for line := range strings.Lines(diff) {
		if line == "\n" {
			b.WriteString(line)
		} else if line[0] == ' ' || line[0] == sign {
			b.WriteString(line[1:])
		}
	}
	return withLargeText(b.String())
}

func elided(text string) *regexp.Regexp {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "# ...") {
			b.WriteString(`(?:.*\n)+`)
		} else {
			b.WriteString(regexp.QuoteMeta(line))
		}
	}
	return regexp.MustCompile(`\A` + b.String() + `\z`)
}
