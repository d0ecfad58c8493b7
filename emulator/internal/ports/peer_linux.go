package ports

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// checkPeer refuses a connection whose other end belongs to another OS user.
func checkPeer(conn net.Conn) error {
	owner, err := socketOwner(conn.RemoteAddr().(*net.TCPAddr).AddrPort(), conn.LocalAddr().(*net.TCPAddr).AddrPort())
	switch {
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, errNoOwner) && kernelIsBlind():
		return nil
	case err != nil:
		return err
	case owner != os.Geteuid():
		return fmt.Errorf("it comes from OS user %d, and the cluster belongs to user %d", owner, os.Geteuid())
	}
	return nil
}

// kernelIsBlind reports whether not even a connection that is surely open is found. A kernel built without tcp_diag, as
// small virtual machines have, answers for every socket as it would for one that is gone.
func kernelIsBlind() bool {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return false
	}
	defer listener.Close()
	own, err := net.DialTimeout("tcp4", listener.Addr().String(), time.Second)
	if err != nil {
		return false
	}
	defer own.Close()
	_, err = socketOwner(own.LocalAddr().(*net.TCPAddr).AddrPort(), own.RemoteAddr().(*net.TCPAddr).AddrPort())
	return errors.Is(err, errNoOwner)
}

// socketID, diagRequest and diagReply are the kernel's inet_diag structures; see sock_diag(7).
type socketID struct {
	FromPort, ToPort [2]byte
	From, To         [16]byte
	Interface        uint32
	Cookie           uint64
}

type diagRequest struct {
	Header                     unix.NlMsghdr
	Family, Protocol, Ext, Pad uint8
	States                     uint32
	ID                         socketID
}

type diagReply struct {
	Header                              unix.NlMsghdr
	Family, State, Timer, Retransmits   uint8
	ID                                  socketID
	Expires, Unread, Unsent, UID, Inode uint32
}

// socketOwner asks the kernel who holds the TCP socket that is connected from one address to another.
func socketOwner(from, to netip.AddrPort) (int, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	switch {
	case errors.Is(err, unix.EPROTONOSUPPORT), errors.Is(err, unix.EAFNOSUPPORT), errors.Is(err, unix.EPERM), errors.Is(err, unix.EACCES):
		return 0, errors.ErrUnsupported // a sandbox that cannot tell
	case err != nil:
		return 0, fmt.Errorf("look up its owner: %w", err)
	}
	defer unix.Close(fd)

	message, err := binary.Append(nil, binary.NativeEndian, newDiagRequest(from, to))
	if err != nil {
		return 0, err
	}
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return 0, fmt.Errorf("look up its owner: %w", err)
	}
	var answer [512]byte
	if _, err := unix.Read(fd, answer[:]); err != nil {
		return 0, fmt.Errorf("look up its owner: %w", err)
	}
	var reply diagReply
	if _, err := binary.Decode(answer[:], binary.NativeEndian, &reply); err != nil {
		return 0, err
	}
	// A socket that was closed has no inode and passes for root's; a listener is the kernel's next best match.
	if reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY || reply.Inode == 0 || reply.State == unix.BPF_TCP_LISTEN {
		return 0, errNoOwner
	}
	return int(reply.UID), nil
}

func newDiagRequest(from, to netip.AddrPort) diagRequest {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0)}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if from.Addr().Unmap().Is4() {
		request.Family = unix.AF_INET
	}
	request.ID.Cookie = ^uint64(0)
	binary.BigEndian.PutUint16(request.ID.FromPort[:], from.Port())
	binary.BigEndian.PutUint16(request.ID.ToPort[:], to.Port())
	copy(request.ID.From[:], from.Addr().Unmap().AsSlice())
	copy(request.ID.To[:], to.Addr().Unmap().AsSlice())
	return request
}
