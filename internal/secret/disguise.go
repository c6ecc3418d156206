package secret

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Placeholder stands for a value that rests on a Secret. It reads as a variable, so no
// rule takes it for evidence, and no message or patch can hold the value.
const Placeholder = "${***}"

// Itself leaves a value as it is.
func Itself(value string) string { return value }

// Disguises each give a value that has the form of the real one, and none of its letters or digits.
// What differs after a render with them rests on the value. The second also changes its length and punctuation.
var Disguises = [...]func(string) string{
	func(value string) string { return shift(value, 1, false) },
	func(value string) string { return shift(value, 4, true) },
}

func shift(value string, by rune, reshape bool) string {
	if value == "true" || value == "false" {
		return value // it would switch whole objects on or off
	}
	shifted := strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z':
			return 'a' + (r-'a'+by)%26
		case 'A' <= r && r <= 'Z':
			return 'A' + (r-'A'+by)%26
		case '0' <= r && r <= '9':
			return '1' + (r-'0'+by)%9 // a leading zero would change a number's base
		case reshape || r > math.MaxInt8:
			return 'q' + by
		}
		return r
	}, value)
	if reshape {
		return shifted + "7"
	}
	return shifted
}

// Scalar applies a disguise to a string or a number, and keeps its type.
func Scalar(scalar any, as func(string) string) any {
	switch scalar := scalar.(type) {
	case string:
		return as(scalar)
	case float64:
		if number, err := strconv.ParseFloat(as(strconv.FormatFloat(scalar, 'f', -1, 64)), 64); err == nil {
			return number
		}
		return scalar + 1
	}
	return scalar
}

// MaskDifferences puts the placeholder wherever an object differs from its render with other values,
// which is nil if that has no such object.
func MaskDifferences(object, other *yaml.Node) {
	for pair := range slices.Chunk(object.Content, 2) {
		if key := pair[0].Value; key != "apiVersion" && key != "kind" {
			maskNode(pair[1], fieldOf(other, key))
		}
	}
}

func maskNode(n, other *yaml.Node) {
	if other != nil && other.Kind != n.Kind {
		other = nil
	}
	switch n.Kind {
	case yaml.ScalarNode:
		if other == nil || other.Value != n.Value {
			*n = yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: Placeholder, Anchor: n.Anchor}
		}
	case yaml.MappingNode:
		// A key that has given way to another is made from the value too.
		renamed := other != nil && len(other.Content) > 0 && hasOtherKeys(other, n)
		for i := 0; i < len(n.Content); i += 2 {
			key, twin := n.Content[i], fieldOf(other, n.Content[i].Value)
			if twin == nil && (renamed || other == nil && isFreeForm(n)) {
				key.Tag, key.Value = yaml.NodeTagString, Placeholder+strconv.Itoa(i/2)
			}
			maskNode(n.Content[i+1], twin)
		}
	case yaml.SequenceNode:
		for i, item := range n.Content {
			maskNode(item, twinOf(n, other, i))
		}
	default: // an alias is masked at its anchor
	}
}

// isFreeForm reports whether a map's keys may be data, as a ConfigMap's are, and not the names of fields.
func isFreeForm(n *yaml.Node) bool {
	return fieldOf(n, "name") == nil && !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return child.Kind != yaml.ScalarNode })
}

func hasOtherKeys(n, than *yaml.Node) bool {
	for i := 0; i < len(n.Content); i += 2 {
		if fieldOf(than, n.Content[i].Value) == nil {
			return true
		}
	}
	return false
}

// twinOf pairs the items of two lists by position or, if their lengths differ, by name or text.
func twinOf(list, other *yaml.Node, i int) *yaml.Node {
	if other == nil {
		return nil
	}
	if len(other.Content) == len(list.Content) {
		return other.Content[i]
	}
	name := func(item *yaml.Node) string {
		if field := fieldOf(item, "name"); field != nil {
			return field.Value
		}
		return item.Value
	}
	if at := slices.IndexFunc(other.Content, func(item *yaml.Node) bool { return name(item) == name(list.Content[i]) }); at >= 0 {
		return other.Content[at]
	}
	return nil
}

func fieldOf(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n != nil && n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return nil
}

// MaskLine returns a line of a file with *** for each line of the values that stands in it as a value.
func MaskLine(line string, values []string) string {
	inWord := func(i int) bool {
		return i >= 0 && i < len(line) && (unicode.IsLetter(rune(line[i])) || unicode.IsDigit(rune(line[i])))
	}
	for _, value := range values {
		for part := range strings.Lines(value + "\n" + base64.StdEncoding.EncodeToString([]byte(value))) {
			part = strings.TrimSpace(part)
			for end := len(line); part != ""; {
				at := strings.LastIndex(line[:end], part)
				if at < 0 {
					break
				}
				if after := at + len(part); !inWord(at-1) && !inWord(after) && !strings.HasPrefix(line[after:]+" ", ": ") {
					line = line[:at] + "***" + line[after:]
				}
				end = at
			}
		}
	}
	return line
}

// KnownWords returns a message with *** for each run of words that do not stand in a public text.
func KnownWords(message, public string) string {
	isEdge := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	known := map[string]bool{"": true}
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(public, `\n`, " "), func(r rune) bool { return unicode.IsSpace(r) || r == '"' }) {
		known[strings.TrimFunc(word, isEdge)] = true
	}
	shown := slices.DeleteFunc(strings.Fields(message), func(word string) bool {
		return !known[strings.TrimFunc(word, isEdge)] || len(word) > 2 && strings.TrimFunc(word, isEdge) == ""
	})
	return CommonWords(message, strings.Join(shown, " "))
}

// CommonWords returns a message with *** for each run of words that its twins, made with other values, do not share.
func CommonWords(message string, twins ...string) string {
	words := strings.Fields(message)
	for _, twin := range twins {
		others := strings.Fields(twin)
		for i, word := range words {
			if !slices.Contains(others, word) {
				words[i] = "***"
			}
		}
	}
	return strings.Join(slices.CompactFunc(words, func(a, b string) bool { return a == "***" && b == "***" }), " ")
}
