//go:build unix

package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// claim makes the lock file, which gets its name only once it is locked so that no sweep finds it free.
func claim(path string) (*os.File, error) {
	file, err := os.Create(path + ".new")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(lock(file), os.Rename(file.Name(), path)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func lock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func abandoned(root string) bool {
	info, err := os.Lstat(root)
	if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return false
	}
	file, err := os.Open(filepath.Join(root, lockName))
	if err != nil {
		return false
	}
	defer file.Close()
	return lock(file) == nil
}
