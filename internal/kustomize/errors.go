package kustomize

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// A LostDocumentsError names a file of which kustomize would build the first document alone, without a word.
type LostDocumentsError struct{ File string }

func (e *LostDocumentsError) Error() string {
	return "kustomize reads only the first document of " + e.File + ", which is not UTF-8 with LF or CRLF line endings"
}

// losesDocuments reports whether a file has several documents, but not the bytes by which kustomize splits them.
func losesDocuments(data []byte) bool {
	if utf8.Valid(data) {
		return bytes.Contains(data, []byte("\r---"))
	}
	f, err := manifest.Parse("", data)
	return err == nil && len(f.Documents()) > 1
}

// maskedLog masks what kustomize logs, such as the value of a var that is a map.
type maskedLog struct {
	out   io.Writer
	build *build
}

func (l maskedLog) Write(line []byte) (int, error) {
	// A map or a list may be from Helm's output, whose Secrets we have not seen.
	text, _, cut := strings.Cut(string(line), "[")
	if cut {
		text += "[***]\n"
	}
	_, err := io.WriteString(l.out, l.build.secrets().Mask(text))
	return len(line), err
}

func (b *build) secrets() *secret.Values { return secret.InBuild(b.read, b.FileSystem.ReadFile) }

// helmError returns what the helm program said, without the way that kustomize took to it. A template can
// quote a value in any form, so only the words of the templates are shown.
func (b *build) helmError(err error) error {
	_, message, found := strings.Cut(err.Error(), "Error: ")
	message, _, _ = strings.Cut(message, "\n\nUse --debug")
	message, _, _ = strings.Cut(message, ": unable to run: ")
	at, cause, located := strings.Cut(message, "): ")
	switch {
	case found && located:
		at += "): "
	case found && strings.Contains(message, "error calling"):
		at, cause, _ = strings.Cut(message, "error calling")
		at += "error calling "
	default:
		return errors.New(b.secrets().Mask(err.Error()))
	}
	var templates strings.Builder
	for _, home := range b.chartHomes {
		_ = files.Walk(home, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && strings.Contains(filepath.ToSlash(path), "/templates/") && !entry.IsDir() {
				text, _ := os.ReadFile(path) // its words are then masked
				templates.Write(text)
			}
			return nil
		})
	}
	return errors.New("helm: " + at + secret.KnownWords(cause, templates.String()))
}
