package source

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/manifest"
)

// Stdin is the name of standard input, in findings and diffs.
const Stdin = "stdin"

// A reader collects input, up to the limit on a run's size.
type reader struct {
	*Unit

	size int64
	seen map[string]bool // real paths, so that no file is read and written twice
}

// Paths opens files, the manifests under directories, and stdin for "-".
func Paths(paths []string, stdin io.Reader) (*Unit, error) {
	r := reader{Unit: &Unit{onDisk: map[*manifest.File]stored{}, kustomizations: newKustomizations()}, seen: map[string]bool{}}
	for _, path := range paths {
		var err error
		if path == "-" {
			err = r.stream(Stdin, stdin)
		} else if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = r.directory(path)
		} else {
			err = r.file(filepath.Clean(path))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, f := range r.Files {
		if f.ResourceList() != nil && len(r.Files) > 1 {
			return nil, &manifest.Error{File: f.Name, Cause: "a ResourceList must be the only input"}
		}
		if file, ok := r.onDisk[f]; ok {
			file.kustomization = r.kustomizations.listedBy[file.path]
			r.onDisk[f] = file
		}
	}
	return r.Unit, nil
}

func (r *reader) file(path string) error {
	data, fresh, err := r.contents(path)
	if err != nil || !fresh {
		return err
	}
	r.kustomizations.readAround(filepath.Dir(files.RealPath(path)))
	return r.open(path, data)
}

func (r *reader) skip(path, reason string) { r.Skipped = append(r.Skipped, Skip{path, reason}) }

// contents returns false for a file that has been read already, under any name.
func (r *reader) contents(path string) (data []byte, fresh bool, err error) {
	id := files.RealPath(path)
	if r.seen[id] {
		return nil, false, nil
	}
	r.seen[id] = true
	f, err := os.Open(path)
	if err != nil {
		return nil, false, files.Located(path, err)
	}
	defer func() { _ = f.Close() }()
	data, err = r.readAll(path, f)
	return data, true, err
}

func (r *reader) stream(name string, in io.Reader) error {
	data, err := r.readAll(name, in)
	if err != nil {
		return err
	}
	f, err := manifest.Open(name, data)
	r.Files = append(r.Files, f)
	return err
}

func (r *reader) open(path string, data []byte) error {
	f, err := manifest.Open(path, data)
	r.Files, r.onDisk[f] = append(r.Files, f), stored{path: files.RealPath(path), data: data}
	return err
}

func (r *reader) readAll(name string, in io.Reader) ([]byte, error) {
	room := manifest.MaxInput - r.size
	var size int64
	if f, ok := in.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	if size > room {
		return nil, manifest.TooLarge(name)
	}
	var (
		data []byte
		err  error
	)
	if in = io.LimitReader(in, room+1); size == 0 {
		data, err = io.ReadAll(in)
	} else {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buffer.ReadFrom(in)
		data = buffer.Bytes()
	}
	if r.size += int64(len(data)); r.size > manifest.MaxInput {
		return nil, manifest.TooLarge(name)
	}
	return data, files.Located(name, err)
}
