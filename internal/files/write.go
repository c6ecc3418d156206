// Package files walks folders, and replaces files safely.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/memory"
)

// A Content is what a file should hold.
type Content struct {
	Path string
	Data []byte

	// Was, unless nil, is what the file held when it was read. If it holds
	// something else by now, that is someone's work, and nothing is replaced.
	Was []byte
}

// Write creates or replaces files, each atomically. All are written out beside
// their places before any is renamed, so a full disk, a folder that cannot be
// written, SIGINT or SIGTERM changes nothing and leaves nothing behind. Modes are
// kept, a new file's follows the umask, and symbolic links are followed.
func Write(contents ...Content) error {
	memory.BeginWriting()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	return write(contents, interrupts)
}

func write(contents []Content, interrupts <-chan os.Signal) error {
	var staged []string
	defer func() {
		for _, temporary := range staged {
			_ = os.Remove(temporary) // gone already if it was renamed
		}
	}()
	cleared := map[string]bool{}
	for _, c := range contents {
		if dir := filepath.Dir(RealPath(c.Path)); !cleared[dir] {
			cleared[dir] = true
			clearLeftovers(dir)
		}
		temporary, err := stage(RealPath(c.Path), c.Data)
		if temporary != "" {
			staged = append(staged, temporary)
		}
		if err != nil {
			return Located(c.Path, err)
		}
		if len(interrupts) > 0 {
			return errors.New("interrupted; no file was replaced")
		}
	}
	for _, c := range contents {
		if c.Was == nil {
			continue
		}
		if now, err := os.ReadFile(c.Path); err != nil || !bytes.Equal(now, c.Was) {
			return &manifest.Error{File: c.Path, Cause: "it has changed since it was read; no file was replaced, so run again"}
		}
	}
	// From here on, stopping would leave some files repaired and others not.
	for i, c := range contents {
		if err := os.Rename(staged[i], RealPath(c.Path)); err != nil {
			return Located(c.Path, err)
		}
	}
	if len(interrupts) > 0 {
		return errors.New("interrupted, after all files had been replaced")
	}
	return nil
}

// Writable returns the error that Write would give for a path, as far as that can be told beforehand.
func Writable(path string) error {
	temporary, err := stage(RealPath(path), nil)
	if temporary != "" {
		_ = os.Remove(temporary)
	}
	return Located(path, err)
}

// A temporary file's name is this, and a number.
const temporaryPrefix = ".chartmend-"

// clearLeftovers removes the temporary files of a run that was killed. A run that is
// writing to the folder at this very moment fails, and damages no file.
func clearLeftovers(dir string) {
	entries, _ := os.ReadDir(dir) // if that matters, the write fails
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name(), temporaryPrefix); ok && number != "" && strings.Trim(number, "0123456789") == "" && entry.Type().IsRegular() {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func stage(path string, data []byte) (temporary string, err error) {
	mode := fs.FileMode(0o666) // less the umask
	old, err := os.Stat(path)
	switch {
	case err == nil && !old.Mode().IsRegular():
		return "", errors.New("not a regular file")
	case err == nil:
		mode = old.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	name := fmt.Sprintf("%s%d", temporaryPrefix, rand.Uint64())
	f, err := os.OpenFile(filepath.Join(filepath.Dir(path), name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	if old != nil {
		keepOwner(f, old)
		err = f.Chmod(mode)
	}
	if err == nil {
		_, err = f.Write(data)
	}
	if err == nil {
		err = f.Sync()
	}
	return f.Name(), errors.Join(err, f.Close())
}

// RealPath returns the absolute path with no links in it, even of a file that does not exist.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if path = filepath.Clean(path); filepath.Dir(path) != path {
		return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	// filepath.Abs would take ".." from the name by which the shell entered the folder.
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Located puts the user's name for a file in front of the cause.
func Located(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return &manifest.Error{File: name, Cause: err.Error()}
}
