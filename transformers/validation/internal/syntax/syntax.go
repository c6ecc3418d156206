// Package syntax knows how the API server wants names and addresses spelt. Where
// apimachinery has the check, it decides, and we only say in few words what is wrong.
package syntax

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A Rule returns what is wrong with a text, as the rest of a sentence that has
// the text for its subject, or "". It never quotes the text.
type Rule func(string) string

const (
	lower  = "abcdefghijklmnopqrstuvwxyz"
	digits = "0123456789"
)

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// made reports whether s holds only letters, digits and the punctuation given.
func made(s, punctuation string) bool {
	for i := range len(s) {
		if !isAlphanumeric(s[i]) && strings.IndexByte(punctuation, s[i]) < 0 {
			return false
		}
	}
	return true
}

// word words what a check refuses in a text that must start and end with a letter or digit.
func word(refusals []string, s string, limit int, punctuation, described string) string {
	switch {
	case len(refusals) == 0:
		return ""
	case s == "":
		return "is empty"
	case !made(s, punctuation):
		return "holds something other than " + described
	case !isAlphanumeric(s[0]) || !isAlphanumeric(s[len(s)-1]):
		return "does not start and end with a letter or digit"
	case len(s) > limit:
		return AtMost(limit)(s)
	case strings.Contains(s, "."):
		return "has a dot that is not between letters or digits"
	case !strings.ContainsAny(s, lower):
		return "has no letter"
	}
	return "has two '-' in a row"
}

func lowerWord(refusals []string, s string, limit int, punctuation, described string) string {
	if strings.ToLower(s) != s {
		return "holds an upper-case letter"
	}
	return word(refusals, s, limit, punctuation, described)
}

// AtMost limits the length.
func AtMost(limit int) Rule {
	return func(s string) string {
		if len(s) > limit {
			return fmt.Sprintf("has %d characters, and %d is the most allowed", len(s), limit)
		}
		return ""
	}
}

// DNSLabel is the name of a namespace, container or volume.
func DNSLabel(s string) string {
	return lowerWord(validation.IsDNS1123Label(s), s, 63, "-", "lower-case letters, digits and '-'")
}

// ServiceName is a DNS label that starts with a letter.
func ServiceName(s string) string {
	if s != "" && strings.IndexByte(digits, s[0]) >= 0 {
		return "starts with a digit"
	}
	return DNSLabel(s)
}

// Subdomain is the name of most objects.
func Subdomain(s string) string {
	return lowerWord(validation.IsDNS1123Subdomain(s), s, 253, "-.", "lower-case letters, digits, '-' and '.'")
}

// Host is a DNS name that may start with "*.".
func Host(s string) string { return Subdomain(strings.TrimPrefix(s, "*.")) }

// PathSegment is the least that the name of any object must be.
func PathSegment(s string) string {
	if len(content.IsPathSegmentName(s)) > 0 {
		return "cannot be a segment of a URL's path"
	}
	return ""
}

// PortName is the name of a container's port.
func PortName(s string) string {
	return lowerWord(validation.IsValidPortName(s), s, 15, "-", "lower-case letters, digits and '-'")
}

// LabelValue is a label's value, which may be empty.
func LabelValue(s string) string {
	return word(content.IsLabelValue(s), s, 63, "-_.", "letters, digits, '-', '_' and '.'")
}

// QualifiedName is a label's key: a name, with or without a DNS name and a slash before it.
func QualifiedName(s string) string {
	refusals := content.IsLabelKey(s)
	prefix, name, ok := strings.Cut(s, "/")
	if !ok || len(refusals) == 0 {
		return word(refusals, s, 63, "-_.", "letters, digits, '-', '_' and '.'")
	}
	if fault := Subdomain(prefix); fault != "" {
		return "has a prefix that " + fault
	}
	return "has a name after its prefix that " + word(refusals, name, 63, "-_.", "letters, digits, '-', '_' and '.'")
}

// AnnotationKey is a qualified name in any case.
func AnnotationKey(s string) string { return QualifiedName(strings.ToLower(s)) }

// DataKey is a key of a ConfigMap or Secret.
func DataKey(s string) string {
	switch {
	case len(validation.IsConfigMapKey(s)) == 0:
		return ""
	case s == "":
		return "is empty"
	case !made(s, "-_."):
		return "holds something other than letters, digits, '-', '_' and '.'"
	case s == "." || strings.HasPrefix(s, ".."):
		return `is "." or starts with ".."`
	}
	return AtMost(253)(s)
}

// EnvName is the name of an environment variable.
func EnvName(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '=' }) {
		return "holds '=' or something other than printable ASCII"
	}
	return ""
}

// HeaderName is the name of a probe's HTTP header.
func HeaderName(s string) string {
	if !made(s, "-") {
		return "holds something other than letters, digits and '-'"
	}
	return ""
}
