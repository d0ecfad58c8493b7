// Package folder removes local folders.
package folder

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Discard removes a temporary folder of bobbin's own, even if a command has made parts of it read-only.
func Discard(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}
