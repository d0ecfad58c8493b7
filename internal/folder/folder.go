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
