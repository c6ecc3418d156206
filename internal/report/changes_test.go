package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/chartmend/chartmend/internal/engine"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

func release(t *testing.T, name, objects string) *source.Unit {
	t.Helper()
	f, err := manifest.Open(name, []byte(objects))
	require.NoError(t, err)
	u := source.Of(f)
	u.ID = source.ID{Cluster: "prod", Ref: manifest.Ref{Kind: "HelmRelease", Name: name}}
	return u
}

func changesOf(t *testing.T, before, after []*source.Unit) []report.ObjectChange {
	t.Helper()
	changes, err := report.Changes(&source.Snapshot{Units: before}, &source.Snapshot{Units: after})
	require.NoError(t, err)
	return changes
}

func configMap(name, data string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %q}\ndata: {key: %q}\n", name, data)
}

func TestTheDiffOfTwoSnapshotsShowsOnlyWhatMatters(t *testing.T) {
	const chart = `apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {generated: %[1]s, same: CANARY, set: CANARY%[2]d}
---
apiVersion: v1
kind: Pod
metadata:
  name: noise
  labels: {helm.sh/chart: shop-%[2]d.0.0}
  annotations: {checksum/config: sum%[2]d, rollme: %[1]s}
---
apiVersion: v1
kind: Pod
metadata: {name: test-%[1]s}
`
	rendered := func(random string, version int, more string) *source.Unit {
		text := fmt.Sprintf(chart, random, version) + more
		u := release(t, "shop", text)
		u.Delivery.Renders = [2][]byte{[]byte(text), []byte(strings.ReplaceAll(text, random, "other"))}
		return u
	}
	failed := func(name string) *source.Unit {
		u := release(t, name, "")
		u.Fault = &source.Fault{Status: source.Broken, Reason: "a template fails"}
		return u
	}
	changes := changesOf(t,
		[]*source.Unit{rendered("xxxx", 1, configMap("moves", "a")), release(t, "gone", configMap("old", "a")), release(t, "breaks", configMap("b", "a")), failed("mended")},
		[]*source.Unit{rendered("zzzz", 2, ""), release(t, "new", configMap("moves", "b")), failed("breaks"), release(t, "mended", configMap("m", "a"))})

	assert.Equal(t, `# HelmRelease shop in prod
# Secret db changed
--- a/Secret db
+++ b/Secret db
@@ -5,4 +5,4 @@
 stringData:
   generated: ***
   same: ***
-  set: *** (previous)
+  set: *** (changed)
# HelmRelease new in prod
# ConfigMap moves moved from HelmRelease shop
--- a/ConfigMap moves
+++ b/ConfigMap moves
@@ -1,6 +1,6 @@
 apiVersion: v1
 data:
-  key: a
+  key: b
 kind: ConfigMap
 metadata:
   name: moves
# HelmRelease breaks in prod
# not compared: a template fails
# HelmRelease mended in prod
# not compared: in the previous state, a template fails
# HelmRelease gone in prod
# ConfigMap old removed
--- a/ConfigMap old
+++ /dev/null
@@ -1,6 +0,0 @@
-apiVersion: v1
-data:
-  key: a
-kind: ConfigMap
-metadata:
-  name: old
# Objects: 1 changed, 1 removed, 1 moved, 1 with only new version labels, checksums or random values. Not compared: 2 units.
`, string(report.ChangesText(changes, report.Terminal{})))
}

func TestTextFromManifestsIsCodeInMarkdown(t *testing.T) {
	for _, hostile := range []string{"@team", "` @team `", "\n```\n@team <img src=x>\n````\n", "</details>@team\r\r@team", strings.Repeat("`", 300) + "@team", "@team`"} {
		result := &run.Result{Findings: []engine.Finding{{
			Rule: "lost-data", Severity: rule.Error, Message: hostile, Remedy: hostile, Field: hostile, File: hostile, Resource: manifest.Ref{Kind: "Pod", Name: hostile},
		}}}
		comment := report.Markdown(result, changesOf(t, nil, []*source.Unit{release(t, hostile, configMap(hostile, hostile))}))

		require.Contains(t, string(comment), "@team")
		require.NoError(t, ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(comment)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			switch n := n.(type) {
			case *ast.CodeSpan:
				return ast.WalkSkipChildren, nil
			case *ast.Text:
				assert.NotRegexp(t, "[@`<]", string(n.Value(comment)), "%q", hostile)
			case *ast.RawHTML, *ast.HTMLBlock:
				t.Errorf("%q gives HTML", hostile)
			}
			return ast.WalkContinue, nil
		}))
	}
}

func TestACommentFitsAndHasTheErrorsFirst(t *testing.T) {
	var objects strings.Builder
	result := &run.Result{}
	for i := range 100 {
		objects.WriteString(configMap(fmt.Sprint("c", i), strings.Repeat("a line of text\n", 100)))
		result.Findings = append(result.Findings, engine.Finding{Rule: "changed-secret", Severity: rule.Warning, Message: fmt.Sprint(i)})
	}
	result.Findings = append(result.Findings, engine.Finding{Rule: "lost-data", Severity: rule.Error})

	comment := string(report.Markdown(result, changesOf(t, nil, []*source.Unit{release(t, "shop", objects.String())})))

	assert.Less(t, len(comment), 65_000)
	assert.Regexp(t, `(?s)^[^*]*\*\*error\*\*.*\*\*warning\*\*.*### Changes.*Left out to fit a comment: \d+ changes`, comment)
}
