package pagecache

import (
	"os"

	"golang.org/x/sys/unix"
)

// Drop starts writing a range to the disk, and frees those of its pages that are there already. A length of 0
// reaches the end.
func Drop(file *os.File, offset, length int64) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Fadvise(int(fd), offset, length, unix.FADV_DONTNEED) }) // only a hint
	}
}
