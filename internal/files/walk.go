package files

import (
	"io/fs"
	"path/filepath"
)

// Walk is filepath.WalkDir with clean paths. It enters a root that is a symbolic
// link, follows no other link, and leaves out Git's own folder.
func Walk(root string, visit fs.WalkDirFunc) error {
	root = filepath.Clean(root)
	// With a final separator, the system resolves the link.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if path = filepath.Clean(path); err == nil && path != root && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return visit(path, entry, err)
	})
}
