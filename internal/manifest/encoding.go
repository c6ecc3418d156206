package manifest

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const bom = "\ufeff"

// utf16ByMark has what PowerShell's > writes. The mark stays in the text, as that of UTF-8 does.
var utf16ByMark = map[string]encoding.Encoding{
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// Decode returns a file's text in UTF-8, and the file's encoding if it is another.
func Decode(data []byte) ([]byte, encoding.Encoding) {
	from := utf16ByMark[string(data[:min(len(data), 2)])]
	if from != nil {
		data, _ = from.NewDecoder().Bytes(data) // it replaces what is invalid
	}
	return data, from
}

// lineEnding returns the ending of text's first line.
func lineEnding(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

func endsLine(text []byte) bool { return len(text) == 0 || text[len(text)-1] == '\n' }
