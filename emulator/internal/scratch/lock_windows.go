package scratch

import (
	"os"
	"path/filepath"
)

// claim relies on Windows, which refuses to delete a file that a process has open.
func claim(path string) (*os.File, error) {
	return os.Create(path)
}

func abandoned(root string) bool {
	return os.Remove(filepath.Join(root, lockName)) == nil
}
