package place

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
	"github.com/chartmend/chartmend/internal/secret"
)

// Masked returns both texts for a diff. The lines around a change may be a Secret,
// or what one is made from: a release's values, a generator's literals or a patch.
func (c Change) Masked() (before, after []byte, err error) {
	before, after = c.Before, c.After
	if c.ours {
		return before, after, nil
	}
	if c.edited != nil {
		if before, after, err = c.edited.Masked(); err != nil {
			return nil, nil, err
		}
	} else if c.manifests {
		for _, text := range []*[]byte{&before, &after} {
			f, err := manifest.Parse(c.Path, *text)
			if err == nil {
				*text, _, err = f.Masked()
			}
			if err != nil {
				return nil, nil, err
			}
		}
	}
	shown := linesShown(before, after)
	var values []string
	for _, u := range c.serves {
		if u.Release != nil {
			values = append(values, u.Release.SecretsIn(shown)...)
		}
		for _, o := range u.Objects() {
			for _, value := range secret.Data(o) {
				if u.Release == nil && secret.Is(o) {
					values = append(values, value)
				}
			}
		}
	}
	if len(values) == 0 {
		return before, after, nil
	}
	// Only the user's lines are masked: those that were there, and one that gains an entry in flow style.
	masked := map[string]string{}
	mask := func(text []byte, users func(line string) bool) []byte {
		var b bytes.Buffer
		for line := range strings.Lines(string(text)) {
			bare := strings.TrimRight(line, "\r\n")
			if _, done := masked[bare]; !done && users(bare) {
				masked[bare] = secret.MaskLine(bare, values)
			}
			b.WriteString(cmp.Or(masked[bare], bare) + line[len(bare):])
		}
		return b.Bytes()
	}
	before = mask(before, func(line string) bool { return strings.Contains(shown, line) })
	return before, mask(after, func(line string) bool {
		return strings.Contains(line, mark.ComponentName) && !strings.Contains(line, "#")
	}), nil
}

// linesShown returns the lines of a file that a diff shows.
func linesShown(before, after []byte) string {
	var b strings.Builder
	lines := slices.Collect(strings.Lines(string(before)))
	for _, edit := range udiff.Lines(string(before), string(after)) {
		first, last := bytes.Count(before[:edit.Start], []byte("\n")), bytes.Count(before[:edit.End], []byte("\n"))
		b.WriteString(strings.Join(lines[max(0, first-udiff.DefaultContextLines):min(len(lines), last+udiff.DefaultContextLines+1)], ""))
	}
	return b.String()
}
