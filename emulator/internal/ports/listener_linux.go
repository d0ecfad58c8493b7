package ports

import (
	"io"
	"net"
	"syscall"
)

// closeAtOnce also ends the listening of a socket's copies. A child process has one from its fork to its exec, and
// until then would take connections and keep the port from being bound again.
func closeAtOnce(socket io.Closer) {
	if listener, ok := socket.(*net.TCPListener); ok {
		if spare, err := listener.File(); err == nil { // shut down after the close, or Accept would report an error
			defer spare.Close()
			defer func() { _ = syscall.Shutdown(int(spare.Fd()), syscall.SHUT_RD) }()
		}
	}
	_ = socket.Close()
}
