package source

import (
	"bytes"
	"errors"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
)

var errTemplate = errors.New("a template")

// IsTemplate reports whether Jinja, Go's templates, ERB or Terraform must run before the file
// is a manifest. Manifests hold such text too, in alerts and dashboards, so it
// counts only where it breaks the YAML or stands in for a value.
func IsTemplate(data []byte) bool {
	var tagged []int
	n := 0
	for line := range bytes.Lines(data) {
		if n++; hasUnquotedTag(line) {
			tagged = append(tagged, n)
		}
	}
	if len(tagged) == 0 {
		return false
	}
	f, err := manifest.Open("", data)
	if err == nil {
		err = manifest.Load([]*manifest.File{f}, func(o *manifest.Object) error {
			if hasPlaceholder(o.Root()) {
				return errTemplate
			}
			return o.Release()
		})
	}
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		// The parser may notice only on the next line.
		return slices.Contains(tagged, fault.Line) || slices.Contains(tagged, fault.Line-1)
	}
	return errors.Is(err, errTemplate)
}

// hasUnquotedTag reports whether a tag opens the line, a list item or a value.
func hasUnquotedTag(line []byte) bool {
	if bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("${")) { // in a value, it is a variable
		return true
	}
	for _, tag := range []string{"{{", "{%", "{#", "<%", "%{"} {
		if before, _, ok := bytes.Cut(line, []byte(tag)); ok {
			before = bytes.TrimRight(before, " \t-")
			if len(before) == 0 || bytes.HasSuffix(before, []byte(":")) {
				return true
			}
		}
	}
	return false
}

// hasPlaceholder looks for "key: {{ name }}", which YAML reads as a map whose only key is a map.
func hasPlaceholder(v manifest.Value) bool {
	for key, field := range v.Fields() {
		if key == "" && v.Len() == 1 && !field.Exists() || hasPlaceholder(field) {
			return true
		}
	}
	return slices.ContainsFunc(v.Items(), hasPlaceholder)
}
