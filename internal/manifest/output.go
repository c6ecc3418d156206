package manifest

import (
	"bufio"
	"bytes"
	"io"
	"slices"
)

// Output is finished text in pieces, of which most are still the input's own
// bytes. To write it takes no second copy of a large input.
type Output [][]byte

// Bytes returns the text in one piece, which must not be changed.
func (o Output) Bytes() []byte {
	if len(o) == 1 {
		return o[0]
	}
	return bytes.Join(o, nil)
}

// WriteTo writes the text to w.
func (o Output) WriteTo(w io.Writer) (int64, error) {
	buffered := bufio.NewWriterSize(w, 64<<10)
	var total int64
	for _, piece := range o {
		n, _ := buffered.Write(piece) // Flush reports the error
		total += int64(n)
	}
	err := buffered.Flush()
	return total - int64(buffered.Buffered()), err
}

// with appends the pieces that are not empty.
func (o Output) with(pieces ...[]byte) Output {
	for _, piece := range pieces {
		if len(piece) > 0 {
			o = append(o, piece)
		}
	}
	return o
}

func (o Output) endsLine() bool { return len(o) == 0 || endsLine(o[len(o)-1]) }

// Text returns the file's text with all edits, in UTF-8.
func (f *File) Text() ([]byte, error) {
	text, err := f.output()
	return text.Bytes(), err
}

// Bytes returns the file with all edits, in the encoding that it was read in.
func (f *File) Bytes() ([]byte, error) {
	text, err := f.Text()
	if err != nil || f.encoding == nil {
		return text, err
	}
	return f.encoding.NewEncoder().Bytes(text)
}

func (f *File) output() (Output, error) {
	if !f.Changed() && (f.envelope == nil || !f.envelope.Changed()) {
		return Output{f.text}, nil
	}
	return f.write(true, func(_ *document, _ *Object, text Output) Output { return text })
}

// A filter may change the text of a document, or of an object that was added beside it.
type filter func(d *document, o *Object, text Output) Output

// write puts the file together from its documents, with or without the edits.
func (f *File) write(edited bool, through filter) (Output, error) {
	out := make(Output, 0, 2*len(f.docs))
	begun := false
	for i, d := range f.docs {
		text, err := d.write(edited, through)
		if err != nil {
			return nil, err
		}
		lead := d.lead
		if edited {
			lead = f.lead(i, begun)
		}
		out, begun = out.with(lead).with(text...), begun || len(text) > 0
	}
	if f.uncut == nil {
		return out, nil
	}
	envelope, err := f.envelope.doc.write(edited, through)
	if err != nil {
		return nil, err
	}
	return f.wrapItems(envelope.Bytes(), out)
}

// write returns the document's text, and that of the objects that were added after it.
func (d *document) write(edited bool, through filter) (Output, error) {
	if !edited {
		return through(d, d.object, Output{}.with(d.text)), nil
	}
	text, err := d.render()
	if err != nil {
		return nil, err
	}
	added, err := d.renderAdded(text, through)
	return slices.Clip(through(d, d.object, text)).with(added), err
}

// lead returns what to write before document i, given whether any text came
// before it. A removed document takes its marker with it.
func (f *File) lead(i int, begun bool) []byte {
	d := f.docs[i]
	marker := bytes.TrimPrefix(d.lead, []byte(bom))
	sharesMarker := d.form == jsonValue && i+1 < len(f.docs) && len(f.docs[i+1].lead) == 0
	if d.removed() && !sharesMarker || i > 0 && !begun && isMarker(marker, "...") {
		return d.lead[:len(d.lead)-len(marker)]
	}
	return d.lead
}

// Join returns several files as one UTF-8 stream, and a single file as it is.
func Join(files []*File) (Output, error) {
	if len(files) == 1 && files[0].encoding == nil {
		return files[0].output()
	} else if len(files) == 1 {
		data, err := files[0].Bytes()
		return Output{data}, err
	}
	allJSON := !slices.ContainsFunc(files, func(f *File) bool {
		return slices.ContainsFunc(f.docs, func(d *document) bool { return d.form != jsonValue })
	})
	var stream Output
	for _, f := range files {
		text, err := f.Text()
		if err != nil {
			return nil, err
		}
		if text = bytes.TrimPrefix(text, []byte(bom)); len(text) == 0 && f.Changed() {
			continue
		}
		if !stream.endsLine() {
			stream = stream.with([]byte(lineEnding(stream[0])))
		}
		if len(stream) > 0 && !allJSON && !isMarker(text, "---") {
			stream = stream.with([]byte("---" + lineEnding(text)))
		}
		stream = stream.with(text)
	}
	return stream, nil
}
