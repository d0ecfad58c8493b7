package pipe

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold more, so that its two ends wait less for each other. It is no loss if the kernel refuses.
func widen(pipe *os.File, size int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) })
	}
}
