package argocd

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"
)

// A tree is JSON whose shape only the user knows: a generator's parameters, or a template.
type tree = map[string]any

// A templater fills in templates, in one of a set's two syntaxes.
type templater struct {
	Go      bool     `json:"goTemplate"`
	Options []string `json:"goTemplateOptions"`

	parsed map[string]*template.Template
}

var (
	tag         = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	notInName   = regexp.MustCompile(`[^-a-z0-9.]`)
	knownOption = regexp.MustCompile(`^missingkey=(default|invalid|zero|error)$`)
)

func (t *templater) text(text string, params tree) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if !t.Go {
		return tag.ReplaceAllStringFunc(text, func(found string) string {
			if value, ok := params[strings.TrimSpace(found[2:len(found)-2])].(string); ok {
				return value
			}
			return found
		}), nil
	}
	parsed := t.parsed[text]
	if parsed == nil {
		if i := slices.IndexFunc(t.Options, func(option string) bool { return !knownOption.MatchString(option) }); i >= 0 {
			return "", fmt.Errorf("goTemplateOptions has the unknown option %s", t.Options[i])
		}
		var err error
		if parsed, err = template.New("").Option(t.Options...).Funcs(functions()).Parse(text); err != nil {
			return "", err
		}
		t.parsed[text] = parsed
	}
	var b strings.Builder
	err := parsed.Execute(&b, params)
	return b.String(), err
}

// mapStrings returns a copy of a value in which each string, and each key, has passed through a function.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapStrings(item, change)
		}
		return items
	case tree:
		fields := make(tree, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields[change(key)] = mapStrings(value[key], change)
		}
		return fields
	case map[string]string:
		return withEntries(nil, value, change)
	}
	return value
}

// fill treats each string of a tree as a template of its own.
func (t *templater) fill(template, params tree) (filled tree, err error) {
	filled = mapStrings(template, func(text string) string {
		if err == nil {
			text, err = t.text(text, params)
		}
		return text
	}).(tree)
	return filled, err
}

// merged returns base with other on top: maps are merged, and all else is replaced.
func merged(base, other tree) tree {
	all := make(tree, len(base)+len(other))
	maps.Copy(all, base)
	for key, value := range other {
		if below, above := asTree(all[key]), asTree(value); below != nil && above != nil {
			value = merged(below, above)
		}
		all[key] = value
	}
	return all
}

// asTree returns nil for anything but a map. Labels and values keep their own type until they are
// merged, since index gives "" for a key that they lack.
func asTree(value any) tree {
	texts, ok := value.(map[string]string)
	if !ok {
		fields, _ := value.(tree)
		return fields
	}
	fields := tree{}
	for key, text := range texts {
		fields[key] = text
	}
	return fields
}

// flattened spells each scalar as text, under its keys and indexes joined by dots.
func flattened(params tree) map[string]string {
	flat := map[string]string{}
	var add func(prefix string, value any)
	add = func(prefix string, value any) {
		if items, ok := value.([]any); ok {
			for i, item := range items {
				add(prefix+strconv.Itoa(i)+".", item)
			}
		} else if fields := asTree(value); fields != nil {
			for key, field := range fields {
				add(prefix+key+".", field)
			}
		} else {
			flat[strings.TrimSuffix(prefix, ".")] = fmt.Sprint(value)
		}
	}
	add("", params)
	return flat
}

// inSyntax gives nested parameters the flat keys of the older syntax, if the set has that.
func (t *templater) inSyntax(params tree) tree {
	if t.Go {
		return params
	}
	return asTree(flattened(params))
}

var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	all["normalize"], all["slugify"] = normalize, slugify
	all["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	all["fromYaml"] = func(text string) (fields tree, err error) {
		err = yaml.Unmarshal([]byte(text), &fields)
		return fields, err
	}
	all["fromYamlArray"] = func(text string) (items []any, err error) {
		err = yaml.Unmarshal([]byte(text), &items)
		return items, err
	}
	return all
})

// normalize makes a DNS name of any text.
func normalize(text string) string {
	const longest = 253
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes the text last. Before it may come the longest length, and whether to cut only between words.
func slugify(args ...any) string {
	longest, wholeWords, name := 50, true, ""
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			longest = arg
		case bool:
			wholeWords = arg
		case string:
			name = slug.Make(normalize(arg))
		}
	}
	if longest <= 0 || len(name) <= longest {
		return name
	} else if end := strings.LastIndexByte(name[:longest+1], '-'); wholeWords && end > 0 {
		return name[:end]
	}
	return name[:longest]
}
