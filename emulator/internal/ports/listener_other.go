//go:build !linux

package ports

import (
	"io"
	"syscall"
)

// closeAtOnce only closes: no other system lets a listening socket be shut down.
func closeAtOnce(socket io.Closer) { _ = socket.Close() }

func reuseAddress(syscall.RawConn, bool) error { return nil }
