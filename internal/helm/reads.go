package helm

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/chartmend/chartmend/internal/suggest"
)

// Reads are the values that a chart may read, as dotted paths. The text of its templates tells, so a value
// that is read only when a feature is on counts. All below a path count too, since a template may pass it on.
type Reads struct {
	paths     map[string]bool // of the chart and its subcharts alike, since a library reads its parent's; "" is all
	defaults  map[string]bool // each key in a values.yaml, down to the depth of a likely setting
	subcharts map[string]bool // by name and by alias
}

// Reads returns those of a chart and of all its dependencies.
func (c *Client) Reads(ctx context.Context, chart *Chart) (*Reads, error) {
	parts, err := c.assemble(ctx, chart, nil)
	if err != nil {
		return nil, err
	}
	all := newReads()
	for queue := []assembly{parts}; len(queue) > 0; queue = append(queue[1:], queue[0].Added...) {
		own := queue[0].reads
		maps.Copy(all.paths, own.paths)
		maps.Copy(all.defaults, own.defaults)
		maps.Copy(all.subcharts, own.subcharts)
	}
	return all, nil
}

func newReads() *Reads {
	return &Reads{paths: map[string]bool{"global": true, "tags": true}, defaults: map[string]bool{}, subcharts: map[string]bool{}}
}

func (r *Reads) scan(chart *chartv2.Chart) {
	for _, f := range chart.Raw {
		if !strings.HasPrefix(f.Name, "charts/") && !strings.HasPrefix(f.Name, "crds/") && path.Ext(f.Name) != ".md" {
			r.Note(f.Data)
		}
	}
	r.noteDefaults("", chart.Values, 5)
	for _, d := range chart.Metadata.Dependencies {
		r.subcharts[cmp.Or(d.Alias, d.Name)] = true
		read := strings.FieldsFunc(d.Condition, func(c rune) bool { return c == ',' || c == ' ' })
		if len(d.ImportValues) > 0 {
			read = append(read, cmp.Or(d.Alias, d.Name))
		}
		for _, path := range read {
			r.paths[path] = true
		}
	}
	for _, sub := range chart.Dependencies() {
		r.subcharts[sub.Name()] = true
		r.scan(sub)
	}
}

func (r *Reads) noteDefaults(prefix string, values map[string]any, depth int) {
	for key, value := range values {
		if r.defaults[prefix+key] = true; depth > 0 {
			inner, _ := value.(map[string]any)
			r.noteDefaults(prefix+key+".", inner, depth-1)
		}
	}
}

// Note adds what a text reads, if it is run as a template.
func (r *Reads) Note(text []byte) {
	const values = ".Values"
	for _, rest := range bytes.Split(text, []byte("{{"))[1:] {
		action, _, _ := bytes.Cut(rest, []byte("}}"))
		if bytes.Contains(action, []byte(`"Values"`)) && !bytes.Contains(action, []byte("dict")) || bytes.Contains(action, []byte(".Subcharts")) {
			r.paths[""] = true
		}
		for _, after := range bytes.Split(action, []byte(values))[1:] {
			end := bytes.IndexFunc(after, func(c rune) bool { return c != '.' && c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
			if end >= 0 {
				after = after[:end]
			}
			r.paths[strings.Trim(string(after), ".")] = true
		}
	}
}

// An Unread is a key whose value no template can read.
type Unread struct {
	Path   []string
	Likely string // the dotted path that was probably meant, if there is one
}

// Unread returns the outermost such keys. One that the chart's own values.yaml has is not the user's mistake.
func (r *Reads) Unread(values Values) []Unread {
	if r.paths[""] {
		return nil
	}
	leads := map[string]bool{} // to a path that is read
	for read := range r.paths {
		for at := strings.LastIndexByte(read, '.'); at > 0; at = strings.LastIndexByte(read[:at], '.') {
			leads[read[:at]] = true
		}
	}
	var found []Unread
	// Each reading is the path so far, as the chart or one of the subcharts on the way sees it.
	var walk func(path, readings []string, values map[string]any)
	walk = func(path, readings []string, values map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			var next []string
			for _, reading := range readings {
				if next = append(next, reading+key); reading == "" && r.subcharts[key] {
					next = append(next, "")
				}
			}
			has := func(set map[string]bool) bool {
				return slices.ContainsFunc(next, func(p string) bool { return set[p] })
			}
			inner, isMap := values[key].(map[string]any)
			switch here := append(slices.Clip(path), key); {
			case has(r.paths) || values[key] == nil || strings.HasPrefix(key, "x-") || strings.IndexAny(key, "._") == 0: // those hold YAML anchors
			case has(leads) || slices.Contains(next, ""):
				for i := range next {
					next[i] = strings.TrimPrefix(next[i]+".", ".")
				}
				if isMap {
					walk(here, next, inner)
				}
			case !has(r.defaults):
				found = append(found, Unread{here, r.likely(strings.Join(here, "."), inner, leads)})
			}
		}
	}
	walk(nil, []string{""}, values)
	return found
}

// likely looks for the same key at another depth, and then for a misspelling.
func (r *Reads) likely(unread string, inner map[string]any, leads map[string]bool) string {
	parent := unread[:strings.LastIndexByte(unread, '.')+1]
	var moved, siblings []string
	for _, known := range slices.Sorted(maps.Keys(r.defaults)) {
		if !r.paths[known] && !leads[known] {
			continue
		}
		fits := !slices.ContainsFunc(slices.Collect(maps.Keys(inner)), func(key string) bool { return !r.defaults[known+"."+key] && !r.paths[known] })
		if fits && (strings.HasSuffix(known, "."+unread) || strings.HasSuffix(unread, "."+known)) {
			moved = append(moved, known)
		} else if key, ok := strings.CutPrefix(known, parent); ok && !strings.Contains(key, ".") {
			siblings = append(siblings, key)
		}
	}
	if len(moved) > 0 {
		return slices.MinFunc(moved, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	}
	if key, ok := suggest.Closest(unread[len(parent):], siblings); ok {
		return parent + key
	}
	return ""
}
