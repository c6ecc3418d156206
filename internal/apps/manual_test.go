package apps_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
)

// generate replaces the rows of the table with that header in a page of the manual.
func generate(t *testing.T, page, header string, rows []string) {
	t.Helper()
	path := "../../docs/" + page
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	header += "\n" + strings.Repeat("| --- ", strings.Count(header, "|")-1) + "|\n"
	before, rest, ok := strings.Cut(string(text), header)
	require.True(t, ok, "%s lacks the table %s", path, header)
	for strings.HasPrefix(rest, "|") {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	ruletest.Golden(t, path, before+header+strings.Join(rows, "")+rest)
}

func code(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }

func TestTheTableOfProfilesIsGenerated(t *testing.T) {
	set := &apps.Set{}
	var rows []string
	for _, name := range set.Names() {
		p := set.Named(name)
		if p.Reload.By == "" {
			continue
		}
		images := code(slices.DeleteFunc(slices.Clone(p.Images), func(image string) bool { return strings.HasPrefix(image, "bitnamilegacy/") }))
		if p.Tags != nil {
			images += " tagged " + code(p.Tags)
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |\n", name, images, mechanism(p), obstacles(p)))
	}
	generate(t, "reload-profiles.md", "| Profile | Images | Reloads by | Not if |", rows)
}

func mechanism(p *apps.Profile) string {
	r := p.Reload
	text := map[apps.Mechanism]string{apps.ByWatch: "Watching", apps.ByPost: "POST", apps.BySignal: r.Signal.Name, apps.ByRestart: "Restart"}[r.By]
	if r.Since != "" {
		text += ", from " + r.Since
	}
	if r.OnlyNamed != nil {
		text += ", *named*"
	}
	if r.By == apps.BySignal && p.Layout.NoShell {
		text += ", needs `reload.watcherImage`"
	}
	return text
}

func obstacles(p *apps.Profile) string {
	var reasons []string
	for _, c := range slices.Concat(p.Reload.Requires, p.Reload.Unless) {
		reasons = append(reasons, strings.TrimSuffix(c.Reason, ", which rules that out"))
	}
	return strings.Join(reasons, "; ")
}

func TestEveryBuiltInProfilePassesTheChecksOfAUsers(t *testing.T) {
	names := (&apps.Set{}).Names()
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), len(names))
	for _, name := range names {
		text, _ := apps.Text(name)
		own, _, _ := strings.Cut(text, "---\n")
		_, err := config.Parse(name, []byte(withProfiles("    -\n      "+strings.ReplaceAll(own, "\n", "\n      "))))
		assert.NoError(t, err)
	}
}

func withProfiles(items string) string {
	return "apiVersion: chartmend.dev/v1alpha1\nkind: Chartmend\nspec:\n  reload:\n    profiles:\n" + items
}

func TestAFaultInAProfileIsNamedWithItsLine(t *testing.T) {
	for profile, want := range map[string]string{
		"{name: b, image: [a]}":                          `unknown key "image"; did you mean "images"?`,
		"{images: [a]}":                                  "name is required",
		"{name: first}":                                  `the name "first" is given twice`,
		"{name: none}":                                   "and not auto, restart or none",
		"{name: b, extends: ngnix}":                      `did you mean "nginx"?`,
		"{name: b, extends: b}":                          "extends must name a built-in or an earlier profile",
		"{name: b, images: ['a:1']}":                     "with no tag or digest",
		"{name: b, reload: {by: signal}}":                "programs is required",
		"{name: b, reload: {signal: {name: HUP}}}":       "reload.by is required",
		"{name: b, programs: [b], reload: {by: watch}}":  "config needs flags, default, from or positional",
		"{name: b, extends: nginx, reload: {by: post}}":  "reload.post needs a path and a port",
		"{name: b, extends: nginx, reload: {since: v2}}": `since "v2" must be a version`,
		"{name: b, config: {flags: [config]}}":           "must start with a dash",
		"{name: b, config: {includes: ['[']}}":           "is not a valid pattern",
		"{name: b, reload: {unless: [{reason: x}]}}":     "a condition needs flags, env, directive or mounted",
		"{name: b, layout: {linkDir: /etc}}":             "would hide what the container needs to run",
	} {
		_, err := config.Parse("config.yaml", []byte(withProfiles("    - name: first\n    - "+profile)))
		assert.ErrorContains(t, err, "config.yaml:7: spec.reload.profiles[1]", profile)
		assert.ErrorContains(t, err, want, profile)
	}
}
