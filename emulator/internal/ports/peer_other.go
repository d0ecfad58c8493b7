//go:build !linux

package ports

import "net"

// checkPeer admits every local user: only Linux is asked who owns a connection.
func checkPeer(net.Conn) error { return nil }
