package manual_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/transformers"
)

// texts returns the repository's files of one extension, by path.
func texts(t *testing.T, extension string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && filepath.Ext(path) == extension {
			var text []byte
			text, err = os.ReadFile(path)
			files[filepath.ToSlash(path)] = string(text)
		}
		return err
	}))
	return files
}

func TestEveryConfigSampleDecodes(t *testing.T) {
	samples := map[string][]string{}
	for path, text := range texts(t, ".md") {
		samples[path] = ruletest.Blocks(text, "yaml")
	}
	for path, text := range texts(t, ".yaml") {
		samples[path] = []string{text}
	}
	isConfig, decoded := regexp.MustCompile(`(?m)^kind: (Chartmend|ConfigMap\nmetadata:\n  name: mend)$`), 0
	for path, blocks := range samples {
		for _, sample := range slices.DeleteFunc(blocks, func(text string) bool { return !isConfig.MatchString(text) }) {
			_, err := config.Parse(path, []byte(sample))
			assert.NoError(t, err)
			decoded++
		}
	}
	assert.Greater(t, decoded, 10)
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	pages := texts(t, ".md")
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(path), link[1]))
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, path)
			heading := regexp.MustCompile("(?mi)^#+ " + strings.ReplaceAll(link[2], "-", "[- ]") + "$")
			assert.True(t, link[2] == "" || heading.MatchString(pages[target]), "%s: %s", path, link[0])
		}
	}
}

func TestTheListOfRulesIsGenerated(t *testing.T) {
	const path, header = "docs/rules.md", "| Rule | What it does |\n| --- | --- |\n"
	introduction, _, _ := strings.Cut(texts(t, ".md")[path], header)
	var table strings.Builder
	for _, r := range transformers.Rules(transformers.Config{}) {
		pages, err := filepath.Glob("transformers/*/rules/" + r.ID + ".md")
		require.NoError(t, err)
		require.Len(t, pages, 1)
		fmt.Fprintf(&table, "| [`%s`](../%s) | %s |\n", r.ID, filepath.ToSlash(pages[0]), r.Summary())
	}
	ruletest.Golden(t, path, introduction+header+table.String())
}

type schema struct {
	Properties map[string]schema
	Items      *schema
}

// undocumented returns the paths of the keys that no page documents.
func (s schema) undocumented(pages []string, path ...string) (missing []string) {
	if s.Items != nil {
		return s.Items.undocumented(pages, path...)
	}
	for key, inner := range s.Properties {
		path := append(slices.Clip(path), key)
		if !slices.ContainsFunc(pages, func(page string) bool { return documents(page, path) }) {
			missing = append(missing, strings.Join(path, "."))
		} else if !slices.Contains([]string{"resources", "volumeMounts", "target", "exclude", "protect"}, key) { // Kubernetes' and kustomize's own types
			missing = append(missing, inner.undocumented(pages, path...)...)
		}
	}
	return missing
}

// documents wants a top-level key in the table of keys, and any other on a page that shows the key above it.
func documents(page string, path []string) bool {
	if len(path) == 1 {
		_, table, _ := strings.Cut(page, "| Key | Flag | Meaning |")
		table, _, _ = strings.Cut(table, "\n\n")
		return names(table, path[0])
	}
	above := path[len(path)-2]
	return names(page, path[len(path)-1]) && (names(page, above) || strings.Contains(page, " "+above+":"))
}

// names reports whether a page has the key as code, alone or in a path.
func names(page, key string) bool {
	return regexp.MustCompile("`([\\w\\[\\]]+\\.)*" + key + "[`:.\\[]").MatchString(page)
}

func TestTheManualNamesEveryConfigKey(t *testing.T) {
	var pages []string
	for path, text := range texts(t, ".md") {
		if strings.HasPrefix(path, "docs/") || strings.Contains(path, "/rules/") {
			pages = append(pages, text)
		}
	}
	var root schema
	require.NoError(t, json.Unmarshal([]byte(config.Schema), &root))
	spec := root.Properties["spec"]
	assert.Empty(t, spec.undocumented(pages))

	// The check can fail: one is a common word in the manual, and the other a key of another section.
	spec.Properties["json"], spec.Properties["openPorts"].Items.Properties["hashSecrets"] = schema{}, schema{}
	assert.Subset(t, spec.undocumented(pages), []string{"json", "openPorts.hashSecrets"})
}
