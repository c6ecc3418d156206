package secret

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

const (
	// Below this length a value is masked only where it is quoted, or line numbers and words such as "on" would go.
	shortest = 3
	// Below this length a value is masked only where it is a whole word.
	shortestInsideWords = 8
	// YAML's errors cut a value off after this many bytes.
	yamlQuotes = 7
)

// Values is a set of secret values, to mask in the errors of other programs, which quote their input.
// The zero value is empty.
type Values struct {
	forms  map[string]bool // each value, as it may be quoted
	words  map[string]bool // telling words, and pairs of words, for a value that was folded or cut
	short  []string
	public []string
}

// Add adds a value.
func (v *Values) Add(value string) {
	if v.forms == nil {
		v.forms, v.words = map[string]bool{}, map[string]bool{}
	}
	if value = strings.TrimSpace(value); len(value) < shortest {
		if value != "" {
			v.short = append(v.short, value)
		}
		return
	}
	v.forms[base64.StdEncoding.EncodeToString([]byte(value))] = true
	v.forms[strings.ReplaceAll(value, "'", "''")] = true
	if len(value) > yamlQuotes {
		v.forms[value[:yamlQuotes]+"..."] = true
	}
	asJSON, _ := json.Marshal(value) // a string always marshals
	for _, form := range []string{value, string(asJSON[1 : len(asJSON)-1])} {
		for range 4 { // each layer of an error may quote the one below
			v.forms[form] = true
			quoted := strconv.Quote(form)
			form = quoted[1 : len(quoted)-1]
		}
	}
	previous := ""
	for _, at := range wordsOf(value) {
		word := value[at[0]:at[1]]
		if isTelling(word) {
			v.words[word] = true
		}
		if previous != "" {
			v.words[previous+" "+word] = true
		}
		previous = word
	}
}

// Keep leaves a text readable even if a value stands in it, as "nginx" may in a file's name.
func (v *Values) Keep(text string) { v.public = append(v.public, text) }

// Mask returns the text with *** in place of each value. Bytes that are printed
// as numbers are masked too.
func (v *Values) Mask(text string) string {
	hidden := make([]bool, len(text))
	mark := func(start, end int, hide bool) {
		for i := start; i < end; i++ {
			hidden[i] = hide
		}
	}
	for form := range v.forms {
		for _, start := range occurrences(text, form) {
			if end := start + len(form); len(form) >= shortestInsideWords || isWholeWord(text, start, end) {
				mark(start, end, true)
			}
		}
	}
	for _, value := range v.short {
		for _, start := range occurrences(text, value) {
			if end := start + len(value); start > 0 && strings.ContainsRune("\"'`=", rune(text[start-1])) && isWholeWord(text, start, end) {
				mark(start, end, true)
			}
		}
	}
	words := wordsOf(text)
	for i, at := range words {
		word := text[at[0]:at[1]]
		if v.words[word] {
			mark(at[0], at[1], true)
		}
		if before := words[max(i-1, 0)]; i > 0 && v.words[text[before[0]:before[1]]+" "+word] {
			mark(before[0], at[1], true)
		}
	}
	for _, at := range byteList().FindAllStringIndex(text, -1) {
		mark(at[0], at[1], true)
	}
	for _, public := range v.public {
		for _, start := range occurrences(text, public) {
			mark(start, start+len(public), false)
		}
	}
	var b strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			b.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			b.WriteString("***")
		}
	}
	return b.String()
}

var (
	byteList     = compile(`\[\d{1,3}( \d{1,3})+\]|\{0x[0-9a-f]+(, 0x[0-9a-f]+)+\}`)
	wordOrEscape = compile(`\\+(?:[nrt]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})|[\pL\pN]+`)
)

func compile(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// wordsOf returns the start and end of each run of letters and digits.
func wordsOf(text string) [][]int {
	var words [][]int
	for _, at := range wordOrEscape().FindAllStringIndex(text, -1) {
		if text[at[0]] != '\\' {
			words = append(words, at)
		}
	}
	return words
}

// isTelling reports whether a word is unlikely to be part of a message's own wording.
func isTelling(word string) bool {
	return len(word) > 12 || len(word) > 4 && strings.ContainsFunc(word[1:], func(r rune) bool { return !unicode.IsLower(r) })
}

func isWholeWord(text string, start, end int) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	afterEscape := start > 1 && text[start-2] == '\\'
	return (afterEscape || !inWord(start-1) || !inWord(start)) && (!inWord(end) || !inWord(end-1))
}

func occurrences(text, part string) []int {
	var starts []int
	for from := 0; part != ""; from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		from += i
		starts = append(starts, from)
	}
	return starts
}
