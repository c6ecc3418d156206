package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// An entry is a line of git ls-tree.
type entry struct{ mode, hash, name string }

const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Export writes the files that a commit has at or below a real path into dest, under their
// paths from the top folder. Unlike git archive or a checkout, it runs no filter and leaves out nothing.
func (r *Repository) Export(ctx context.Context, commit, below, dest string) error {
	listing, err := r.line(ctx, "ls-tree", "-r", "-z", "--full-tree", commit, "--", r.relative(below))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dest)
	if err != nil {
		return err
	}
	defer root.Close()

	var blobs []entry
	var hashes bytes.Buffer
	for line := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		switch fields := strings.Fields(about); {
		case len(fields) != 3:
		case fields[0] == submoduleMode: // an empty folder, as in a clone
			if err := root.MkdirAll(name, 0o700); err != nil {
				return err
			}
		default:
			blobs = append(blobs, entry{fields[0], fields[2], name})
			hashes.WriteString(fields[2] + "\n")
		}
	}
	contents, sink := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		sink.CloseWithError(r.run(ctx, &hashes, sink, "cat-file", "--batch"))
	}()
	err = writeBlobs(root, blobs, bufio.NewReader(contents))
	_ = contents.Close() // it ends git, if that has more to write
	<-done
	return err
}

func writeBlobs(root *os.Root, blobs []entry, contents *bufio.Reader) error {
	for _, blob := range blobs {
		var size int
		if _, err := fmt.Fscanf(contents, blob.hash+" blob %d\n", &size); err != nil {
			return fmt.Errorf("git cannot read %s: %w", blob.name, err)
		}
		data := make([]byte, size+1) // a newline follows
		_, err := io.ReadFull(contents, data)
		if err == nil {
			err = root.MkdirAll(path.Dir(blob.name), 0o700)
		}
		if err == nil && blob.mode == linkMode {
			err = root.Symlink(string(data[:size]), blob.name)
		} else if err == nil {
			err = root.WriteFile(blob.name, data[:size], 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
