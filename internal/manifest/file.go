package manifest

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding"
)

// A File is one input: a stream of YAML or JSON documents, or a ResourceList.
type File struct {
	Name string
	// Generated says that the text is a program's output, whose lines nobody can look up.
	Generated bool
	// Namespace is where objects that name none will go, if that is known.
	Namespace string

	text       []byte            // as UTF-8
	encoding   encoding.Encoding // nil for UTF-8
	docs       []*document
	lines      int
	eol        string
	hasMarkers bool

	envelope *Object   // the ResourceList, if the file is one
	uncut    *document // that ResourceList in one piece, while docs holds only its items
}

// Open cuts data into documents. It parses only what it must to tell whether
// the file is a ResourceList; Load parses the rest. The file keeps data.
func Open(name string, data []byte) (*File, error) {
	if len(data) > MaxInput {
		return nil, TooLarge(name)
	}
	f := &File{Name: name}
	if f.text, f.encoding = Decode(data); f.encoding != nil {
		// A character that was replaced would be written back changed.
		if again, _ := f.encoding.NewEncoder().Bytes(f.text); !bytes.Equal(again, data) {
			valid, _, _ := bytes.Cut(f.text, []byte("\ufffd"))
			return nil, &Error{File: name, Line: 1 + countLines(valid), Cause: "invalid UTF-16"}
		}
	}
	if f.lines, f.eol = countLines(f.text), lineEnding(f.text); f.lines > maxLines {
		return nil, &Error{File: name, Cause: causeLines}
	}
	if f.docs = f.split(); len(f.docs) > maxDocuments {
		return nil, &Error{File: name, Cause: causeDocuments}
	}
	f.hasMarkers = slices.ContainsFunc(f.docs, func(d *document) bool { return len(d.lead) > 0 && string(d.lead) != bom })
	return f, f.openResourceList()
}

// Parse opens and loads one file.
func Parse(name string, data []byte) (*File, error) {
	f, err := Open(name, data)
	if err != nil {
		return nil, err
	}
	return f, Load([]*File{f}, nil)
}

// Objects returns the objects of a loaded file in the order in which they will
// be written. The items of a List stand for it.
func (f *File) Objects() []*Object { return slices.DeleteFunc(f.AllObjects(), (*Object).Removed) }

// AllObjects is like Objects, with the removed ones in their places.
func (f *File) AllObjects() []*Object {
	var objects []*Object
	for _, d := range f.docs {
		objects = append(d.object.appendTo(objects), d.added...)
	}
	return objects
}

// Documents returns the root of every document of a loaded file that is not
// empty, whether or not it is a Kubernetes object.
func (f *File) Documents() []Value {
	var roots []Value
	for _, d := range f.docs {
		if d.removed() {
			continue
		}
		if d.object != nil {
			roots = append(roots, d.object.Root())
		} else if typeOf(d.tree) != Null {
			roots = append(roots, wrap(d, d.tree).Root())
		}
	}
	return roots
}

// Changed reports whether any object in the file was edited, added or removed.
func (f *File) Changed() bool { return slices.ContainsFunc(f.AllObjects(), (*Object).Changed) }

// Original returns the file's text as it was read, in UTF-8.
func (f *File) Original() []byte { return f.text }
