package render

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/chartmend/chartmend/internal/files"
)

// IsYAML reports whether Flux takes a file for YAML.
func IsYAML(name string) bool { return filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml" }

func steps(name string) []string { return strings.Split(name, string(filepath.Separator)) }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func within(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// rebase moves a path that is within one folder to another.
func rebase(name, from, to string) string { return filepath.Join(to, strings.TrimPrefix(name, from)) }

// join resolves a path of a source against its root. As in Flux, ".." cannot leave it.
func join(root, inside string) string {
	return files.RealPath(filepath.Join(root, filepath.FromSlash(path.Clean("/"+inside))))
}
