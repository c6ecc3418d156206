package helm

import (
	"bytes"
	"errors"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
)

// Values are a chart's values, whose shape only the chart knows.
type Values map[string]any

// ParseValues reads a values file. Its error quotes nothing of the text.
func ParseValues(text []byte) (Values, error) {
	values, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, errors.New("not a YAML map")
	}
	return values, nil
}

// Merge returns v with other on top: maps are merged, and all else is replaced.
func (v Values) Merge(other Values) Values { return loader.MergeMaps(v, other) }

// Map returns a copy of the values, with each scalar at any depth replaced by what change makes of it.
func (v Values) Map(change func(scalar any) any) Values {
	return mapScalars(map[string]any(v), change).(map[string]any)
}

// clone has no nil map or list in it, as toYaml would print one as null.
func (v Values) clone() map[string]any { return v.Map(func(scalar any) any { return scalar }) }

func mapScalars(value any, change func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = mapScalars(field, change)
		}
		return fields
	case Values:
		return mapScalars(map[string]any(value), change)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapScalars(item, change)
		}
		return items
	}
	return change(value)
}

// Delete removes the key at a path, in place.
func (v Values) Delete(path []string) {
	if inner, ok := v[path[0]].(map[string]any); ok && len(path) > 1 {
		Values(inner).Delete(path[1:])
	} else if len(path) == 1 {
		delete(v, path[0])
	}
}

// Strings returns every string in the values, at any depth.
func (v Values) Strings() []string {
	var texts []string
	v.Map(func(scalar any) any {
		if text, ok := scalar.(string); ok {
			texts = append(texts, text)
		}
		return scalar
	})
	return texts
}

// A SetMode says how Set reads its text.
type SetMode int

// The modes are Helm's flags.
const (
	SetTyped   SetMode = iota // --set: 1 is an int64, true a bool, and {a,b} a list
	SetString                 // --set-string
	SetLiteral                // --set-literal: commas, braces and backslashes are text too
)

// Set does what Helm does with path=text. Like Helm, it changes the maps on the way
// in place, so v must not be nil. Its error quotes nothing of the text.
func (v Values) Set(path, text string, as SetMode) error {
	parse := [...]func(string, map[string]any) error{strvals.ParseInto, strvals.ParseIntoString, strvals.ParseLiteralInto}[as]
	switch {
	case parse(path+"="+text, v) == nil:
		return nil
	case parse(path+"=x", map[string]any{}) != nil:
		return errors.New("the path is not valid for Helm's --set")
	case parse(path+"="+text, map[string]any{}) != nil:
		return errors.New("Helm's --set cannot read the value: it has an unescaped comma or an unclosed brace") //nolint:staticcheck // a name
	}
	return errors.New("the path leads through a value that is not a map or a list")
}
