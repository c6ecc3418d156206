package kube

import (
	"sort"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// A Naming is what the API server demands of one sort of name.
type Naming struct {
	// Limit is the greatest length.
	Limit int

	check func(string) []string // the API server's own
}

var (
	// PortName binds a container's port, and whatever refers to a port by name:
	// probes, targetPort, NetworkPolicies and Ingresses.
	PortName = Naming{Limit: 15, check: validation.IsValidPortName}

	// DNSLabel binds a Service's port, a container, a volume and a namespace.
	DNSLabel = Naming{Limit: validation.DNS1123LabelMaxLength, check: validation.IsDNS1123Label}
)

func isLetter(r rune) bool    { return 'a' <= r && r <= 'z' }
func isSeparator(r rune) bool { return !isLetter(r) && (r < '0' || r > '9') }

// Fault says what is wrong with a name, in fewer words than the API server, or returns "".
func (n Naming) Fault(name string) string {
	switch {
	case n.Valid(name):
		return ""
	case name == "":
		return "is empty"
	case strings.ContainsFunc(name, func(r rune) bool { return isSeparator(r) && r != '-' }):
		return "has characters other than a-z, 0-9 and -"
	case len(name) > n.Limit:
		return "is longer than " + strconv.Itoa(n.Limit) + " characters"
	case strings.Trim(name, "-") != name:
		return "starts or ends with a hyphen"
	case strings.Contains(name, "--"):
		return "has two hyphens in a row"
	}
	return "has no letter"
}

// Valid reports whether the API server accepts the name.
func (n Naming) Valid(name string) bool { return len(n.check(name)) == 0 }

// Free returns the first of the wanted names that is valid and not taken. Failing
// that, it respells, shortens and numbers the last one. It keeps the start, from
// which Istio reads a port's protocol.
func (n Naming) Free(taken func(string) bool, wanted ...string) string {
	var stem string
	for _, stem = range wanted {
		if n.Valid(stem) && !taken(stem) {
			return stem
		}
	}
	if !n.Valid(stem) {
		stem = strings.Join(strings.FieldsFunc(strings.ToLower(stem), isSeparator), "-")
	}
	const oneByOne = 16
	i := 1
	for ; i <= oneByOne; i++ {
		if name := n.numbered(stem, i); !taken(name) {
			return name
		}
	}
	// Search for the end of a long run, so that numbering many names is not quadratic.
	for taken(n.numbered(stem, i)) {
		i *= 2
	}
	return n.numbered(stem, sort.Search(i, func(i int) bool { return i > oneByOne && !taken(n.numbered(stem, i)) }))
}

// numbered returns the stem, cut to fit, and from the second on its number.
func (n Naming) numbered(stem string, i int) string {
	suffix := ""
	if i > 1 {
		suffix = "-" + strconv.Itoa(i)
	}
	cut := func(s string) string { return strings.TrimRight(s[:min(len(s), n.Limit-len(suffix))], "-") }
	if !strings.ContainsFunc(cut(stem), isLetter) {
		stem = "port-" + stem
	}
	return cut(stem) + suffix
}

// IsPlaceholder reports whether a text looks like one that a later step fills in:
// kustomize's vars, envsubst, a template, Argo CD's Vault plugin, or a pipeline's tokens.
func IsPlaceholder(s string) bool {
	if _, after, ok := strings.Cut(s, "$"); ok && after != "" && (after[0] == '(' || 'A' <= after[0] && after[0] <= 'Z') {
		return true
	}
	between := func(start, end string) bool {
		return len(s) > len(start+end) && strings.HasPrefix(s, start) && strings.HasSuffix(s, end)
	}
	return strings.Contains(s, "{{") || strings.Contains(s, "<path:") || strings.Contains(s, "#{") ||
		between("<", ">") || between("%", "%") || between("__", "__") && s == strings.ToUpper(s)
}
