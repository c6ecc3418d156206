package helm

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func values(t *testing.T, text string) Values {
	t.Helper()
	v, err := ParseValues([]byte(text))
	require.NoError(t, err)
	return v
}

func TestMergeJoinsMapsAndReplacesTheRest(t *testing.T) {
	below := values(t, "{a: {x: 1, w: [1, 2]}, b: {x: 1}, c: 1}")
	merged := below.Merge(values(t, "{a: {w: [3], z: null}, b: off}"))
	assert.Equal(t, values(t, "{a: {x: 1, w: [3], z: null}, b: false, c: 1}"), merged)
	assert.Equal(t, values(t, "{a: {x: 1, w: [1, 2]}, b: {x: 1}, c: 1}"), below)
}

func TestASettingIsReadAsHelmReadsIt(t *testing.T) {
	for _, c := range []struct {
		path, text string
		mode       SetMode
		want       string
	}{
		{"a.b", "8080", SetTyped, `{"a": {"b": 8080, "c": 1}}`},
		{"a.b", "8080", SetString, `{"a": {"b": "8080", "c": 1}}`},
		{"a.c", "0755", SetTyped, `{"a": {"c": "0755"}}`},
		{"a.c", "True", SetTyped, `{"a": {"c": true}}`},
		{"a.c", "null", SetTyped, `{"a": {"c": null}}`},
		{"a.c", "", SetTyped, `{"a": {"c": ""}}`},
		{"a", `{x,2,y\,z}`, SetTyped, `{"a": ["x", 2, "y,z"]}`},
		{`a.app\.yaml`, "k=v", SetTyped, `{"a": {"app.yaml": "k=v", "c": 1}}`},
		{"a", `{x,y\}`, SetLiteral, `{"a": "{x,y\\}"}`},
		{"a.list[1].name", "x", SetTyped, `{"a": {"c": 1, "list": [null, {"name": "x"}]}}`},
	} {
		t.Run(c.path+"="+c.text, func(t *testing.T) {
			got := values(t, "a: {c: 1}")
			require.NoError(t, got.Set(c.path, c.text, c.mode))
			text, err := json.Marshal(got)
			require.NoError(t, err)
			assert.JSONEq(t, c.want, string(text))
		})
	}
}

func TestBadValuesAreNotQuoted(t *testing.T) {
	_, err := ParseValues([]byte("CANARY"))
	assert.EqualError(t, err, "not a YAML map")
	assert.EqualError(t, Values{}.Set("a", "x,CANARY", SetTyped), "Helm's --set cannot read the value: it has an unescaped comma or an unclosed brace")
	assert.EqualError(t, Values{}.Set("a[x]", "CANARY", SetLiteral), "the path is not valid for Helm's --set")
	assert.EqualError(t, Values{"a": "CANARY"}.Set("a.b", "CANARY", SetString), "the path leads through a value that is not a map or a list")
}
