// Package folder removes local folders.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// errNotImplemented is Windows's ERROR_INVALID_FUNCTION.
const errNotImplemented = syscall.Errno(1)

// Remove is os.RemoveAll that also works under Wine, which lacks the system call that os.RemoveAll uses on Windows.
func Remove(name string) error {
	err := os.RemoveAll(name)
	if runtime.GOOS != "windows" || !errors.Is(err, errNotImplemented) {
		return err
	}
	return removeEach(name)
}

// Discard removes a temporary folder of bobbin's own, even if a command has made parts of it read-only.
func Discard(root string) error {
	if Remove(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return Remove(root)
}

func removeEach(name string) error {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.IsDir() {
		entries, _ := os.ReadDir(name)
		for _, entry := range entries {
			if err := removeEach(filepath.Join(name, entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.Remove(name)
}
