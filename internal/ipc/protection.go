package ipc

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/proto/rpcpb"
)

// Protection is a value of hadoop.rpc.protection.
type Protection string

// The levels, from the lowest.
const (
	Authentication Protection = "authentication"
	Integrity      Protection = "integrity"
	Privacy        Protection = "privacy"
)

// maxWrapped is what a client puts in one WRAP message, well below the 64 KB that Java's SASL takes.
const maxWrapped = 60 << 10

// Protections lists the levels in the order of their bits in GSSAPI's mask.
func Protections() []Protection { return []Protection{Authentication, Integrity, Privacy} }

func (p Protection) bit() byte { return 1 << slices.Index(Protections(), p) }

func (p Protection) qop() string {
	return [...]string{"auth", "auth-int", "auth-conf"}[slices.Index(Protections(), p)]
}

// agree takes the first of the client's levels that the server offers.
func agree(wanted []Protection, offers func(Protection) bool) (Protection, error) {
	if len(wanted) == 0 {
		wanted = []Protection{Authentication}
	}
	if i := slices.IndexFunc(wanted, offers); i >= 0 {
		return wanted[i], nil
	}
	offered := slices.DeleteFunc(Protections(), func(p Protection) bool { return !offers(p) })
	return "", saslFailure.Errorf("No common protection layer between client and server: "+
		"the client has %s and the server offers %s; set hadoop.rpc.protection as on the cluster", wanted, offered)
}

// layer signs messages, and with seal encrypts them.
type layer interface {
	Wrap(message []byte, seal bool) ([]byte, error)
	Unwrap(token []byte, seal bool) ([]byte, error)
}

// protect sends all further bytes of the connection inside WRAP messages, if the level calls for that.
func (c *clientConn) protect(l layer, level Protection) {
	if level != Authentication {
		c.conn = &protectedConn{Conn: c.conn, frames: c.in, header: c.header(saslCallID), layer: l, seal: level == Privacy}
		c.in = bufio.NewReaderSize(c.conn, bufferSize)
	}
}

type protectedConn struct {
	net.Conn
	frames *bufio.Reader
	header []byte
	layer  layer
	seal   bool
	unread []byte
}

func (c *protectedConn) Write(p []byte) (int, error) {
	var out []byte
	for chunk := range slices.Chunk(p, maxWrapped) {
		token, err := c.layer.Wrap(chunk, c.seal)
		if err != nil {
			return 0, err
		}
		message, err := proto.Marshal(&rpcpb.Sasl{Step: rpcpb.Sasl_WRAP.Enum(), Payload: token})
		if err != nil {
			return 0, err
		}
		out = appendFrame(out, c.header, message)
	}
	if _, err := c.Conn.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *protectedConn) Read(p []byte) (n int, err error) {
	for len(c.unread) == 0 {
		if c.unread, err = c.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *protectedConn) next() ([]byte, error) {
	frame, err := readFrame(c.frames)
	if err != nil {
		return nil, err
	}
	var message rpcpb.Sasl
	h, rest, err := cutReplyHeader(frame)
	if err != nil || h.id != saslCallID || decodeMessage(rest, &message) != nil || message.GetStep() != rpcpb.Sasl_WRAP {
		return nil, errors.New("Server sent non-wrapped response")
	}
	plain, err := c.layer.Unwrap(message.Payload, c.seal)
	if err != nil {
		return nil, fmt.Errorf("unwrap a reply: %w", err)
	}
	return plain, nil
}
