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

// reuseAddress sets SO_REUSEADDR. With it, Linux looks for a free port in a quarter of its range first, and from about
// 500 clusters on would search all of that for each port.
func reuseAddress(socket syscall.RawConn, on bool) error {
	value := 0
	if on {
		value = 1
	}
	return socket.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, value) })
}
