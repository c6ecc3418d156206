package apps_test

import (
	"encoding/json"
	"fmt"
	"maps"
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
		images := code(p.Images)
		if p.Tags != nil {
			images += " with the tag " + code(p.Tags)
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |\n", name, images, mechanism(p), limits(p)))
	}
	generate(t, "reload-profiles.md", "| Profile | Images | Reloads by | Limits |", rows)
}

func mechanism(p *apps.Profile) string {
	r := p.Reload
	text := map[apps.Mechanism]string{
		apps.ByWatch: "Its own watch", apps.ByPost: "POST `" + r.Post.Path + "`", apps.BySignal: "`" + r.Signal.Name + "`", apps.ByRestart: "A restart",
	}[r.By]
	if r.By == apps.BySignal && len(r.Signal.Check) > 0 {
		text += ", after a check"
	}
	if len(r.Enable) > 0 {
		text += ", with `" + r.Enable[0].Arg + "`"
	}
	return text
}

func limits(p *apps.Profile) string {
	r := p.Reload
	if r.By == apps.ByRestart {
		return strings.ToUpper(r.Reason[:1]) + r.Reason[1:] + "."
	}
	var sentences []string
	if r.OnlyNamed != nil {
		sentences = append(sentences, "**Only when named**: "+*r.OnlyNamed+".")
	}
	if r.Since != "" {
		sentences = append(sentences, "Needs version "+r.Since+".")
	}
	for _, c := range slices.Concat(r.Requires, r.Unless) {
		sentences = append(sentences, "Not if "+strings.TrimSuffix(c.Reason, ", which rules that out")+".")
	}
	if r.By == apps.BySignal && p.Layout.NoShell {
		sentences = append(sentences, "Has no shell, so it needs `reload.watcherImage`.")
	}
	return strings.Join(sentences, " ")
}

type schema struct {
	Description string
	Properties  map[string]schema
	Items       *schema
}

func TestTheTableOfKeysIsGenerated(t *testing.T) {
	var root schema
	require.NoError(t, json.Unmarshal([]byte(config.Schema), &root))
	var rows []string
	var list func(prefix string, s schema)
	list = func(prefix string, s schema) {
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			field := s.Properties[key]
			_, meaning, _ := strings.Cut(field.Description, " ") // the first word is the Go name
			meaning = strings.TrimPrefix(strings.TrimPrefix(meaning, "is "), "are ")
			rows = append(rows, fmt.Sprintf("| `%s%s` | %s |\n", prefix, key, strings.ToUpper(meaning[:1])+meaning[1:]))
			if _, isSetting := field.Properties["directive"]; !isSetting && key != "listeners" {
				list(prefix+key+".", field)
			}
		}
	}
	profile := root.Properties["spec"].Properties["reload"].Properties["profiles"].Items
	require.NotNil(t, profile)
	list("", *profile)
	generate(t, "reload-own-profiles.md", "| Key | Meaning |", rows)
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
