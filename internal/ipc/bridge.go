package ipc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
)

const (
	// bridgedPrefix disguises an exception's class. colinmarc/hdfs replaces the classes that it knows with bare errors
	// such as os.ErrPermission, which lose Hadoop's message.
	bridgedPrefix = "bridged:"

	// rememberedFailures bounds the errors that wait for Cause.
	rememberedFailures = 16
)

// RawCaller has the form of Client.CallRaw.
type RawCaller = func(ctx context.Context, method string, request []byte) ([]byte, error)

// Bridge carries the calls of colinmarc/hdfs over a Client, which then does the authentication, retries and failover.
// Give Dial as its NamenodeDialFunc, with any address and no token, and pass each of its errors through Cause.
// Its connection never breaks, so it never shuns the NameNode.
type Bridge struct {
	ctx  context.Context
	call RawCaller

	mu       sync.Mutex
	failures []error
}

// NewBridge makes a bridge whose calls go to call, under ctx.
func NewBridge(ctx context.Context, call RawCaller) *Bridge { return &Bridge{ctx: ctx, call: call} }

// Dial is a Dialer. It opens no socket and starts no goroutine: a call is made within the Write that completes it.
func (b *Bridge) Dial(context.Context, string, string) (net.Conn, error) {
	return &bridgeConn{bridge: b, frames: bufio.NewReaderSize(nil, 512)}, nil
}

// Cause gives the error that the caller returned, if err is colinmarc's report of it, and else err.
func (b *Bridge) Cause(err error) error {
	var reported interface {
		Exception() string
		Message() string
	}
	if !errors.As(err, &reported) {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	class, message := exception.Class(strings.TrimPrefix(reported.Exception(), bridgedPrefix)), reported.Message()
	for _, failure := range slices.Backward(b.failures) {
		if thrown := exception.From(failure); thrown.Class == class && thrown.Message == message {
			return failure
		}
	}
	return &exception.Error{Class: class, Message: message}
}

func (b *Bridge) answer(h callHeader, rest []byte) ([]byte, error) {
	name, rest, err := cutMethodHeader(rest)
	if err != nil {
		return nil, err
	}
	request, _, err := cutMessage(rest)
	if err != nil {
		return nil, err
	}
	body, err := b.call(b.ctx, string(name.method), request)
	if err == nil {
		return h.reply().appendFrame(nil, body), nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures = append(b.failures[max(0, len(b.failures)-rememberedFailures+1):], err)
	reply := h.reply().failed(statusError, errorApplication, err)
	reply.class = bridgedPrefix + reply.class
	return reply.appendFrame(nil, nil), nil
}

// bridgeConn relies on what colinmarc does: one call at a time, and the preamble and each frame in a Write of their own.
type bridgeConn struct {
	bridge  *Bridge
	frames  *bufio.Reader
	replies bytes.Buffer
}

func (c *bridgeConn) Write(p []byte) (int, error) {
	if bytes.Equal(p, preamble(authNone)) {
		return len(p), nil
	}
	c.frames.Reset(bytes.NewReader(p))
	frame, err := readFrame(c.frames)
	if err != nil {
		return 0, err
	}
	h, rest, err := cutCallHeader(frame)
	if err != nil || h.id < 0 {
		return len(p), err
	}
	reply, err := c.bridge.answer(h, rest)
	c.replies.Write(reply)
	return len(p), err
}

func (c *bridgeConn) Read(p []byte) (int, error) { return c.replies.Read(p) }

func (*bridgeConn) Close() error                     { return nil }
func (*bridgeConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*bridgeConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*bridgeConn) SetDeadline(time.Time) error      { return nil }
func (*bridgeConn) SetReadDeadline(time.Time) error  { return nil }
func (*bridgeConn) SetWriteDeadline(time.Time) error { return nil }
