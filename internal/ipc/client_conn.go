package ipc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
)

var (
	errNotSent = errors.New("the connection ended")
	errSilent  = errors.New("timed out")
)

// clientConn is one connection of a Client. Its own goroutine reads it, and so notices at once when an idle server hangs up.
type clientConn struct {
	client  *Client
	address string
	conn    net.Conn
	in      *bufio.Reader
	writing chan struct{}
	done    chan struct{} // closed when the reader has ended, after err is set

	mu      sync.Mutex
	waiting map[int32]chan<- outcome
	err     error
}

type outcome struct {
	body []byte
	err  error
}

func (c *clientConn) String() string { return c.client.config.Name + " at " + c.address }

func (c *clientConn) alive() bool { return c != nil && c.failure() == nil }

func (c *clientConn) failure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// fail ends the connection. The first cause stays.
func (c *clientConn) fail(cause error) {
	c.mu.Lock()
	if c.err == nil {
		c.err = cause
	}
	c.mu.Unlock()
	_ = c.conn.Close()
}

func (c *clientConn) close(cause error) {
	c.fail(cause)
	<-c.done
}

func (c *clientConn) call(ctx context.Context, h callHeader, method string, request []byte) ([]byte, error) {
	replies := make(chan outcome, 1)
	c.mu.Lock()
	c.waiting[h.id] = replies
	c.mu.Unlock()
	defer c.takeWaiter(h.id)

	var header, name [128]byte
	frame := make([]byte, 0, len(header)+len(name)+len(request))
	frame = appendFrame(frame, h.append(header[:0]), appendMethodHeader(name[:0], method, c.client.config.Protocol), request)
	if err := c.send(ctx, frame); err != nil {
		return nil, err
	}
	reply, err := c.await(ctx, replies)
	if err == nil {
		return reply.body, reply.err
	}
	if refusal := c.refusal(err); refusal != nil {
		return nil, refusal
	}
	return nil, fmt.Errorf("%w to %s from %s: %w", ErrOutcomeUnknown, method, c, err)
}

// refusal explains an end of the connection that shows that the server took no call, and is nil for any other.
func (c *clientConn) refusal(cause error) error {
	if thrown, ok := errors.AsType[*exception.Error](cause); ok {
		return fmt.Errorf("%s refused the connection: %w", c, thrown)
	}
	if errors.Is(cause, ErrNotRPC) {
		return fmt.Errorf("%s is %w", c, cause)
	}
	return nil
}

// send fails only if it has written nothing. What a broken write means is for the reader to find out.
func (c *clientConn) send(ctx context.Context, frame []byte) error {
	select {
	case c.writing <- struct{}{}:
		defer func() { <-c.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if cause := c.failure(); cause != nil {
		if refusal := c.refusal(cause); refusal != nil {
			return refusal
		}
		return fmt.Errorf("%s: %w: %w", c, errNotSent, cause)
	}
	defer context.AfterFunc(ctx, func() { c.fail(errors.New("a call was cancelled while it was being sent")) })()
	_ = c.conn.SetWriteDeadline(time.Now().Add(c.client.config.ReplyTimeout))
	if _, err := c.conn.Write(frame); err != nil {
		c.expire()
	}
	return nil
}

// expire gives the reader a moment to find the server's last words.
func (c *clientConn) expire() {
	if c.conn.SetReadDeadline(time.Now().Add(time.Second)) == nil {
		<-c.done
	}
	c.fail(errors.New("the request could not be written"))
}

// await pings during the wait, which keeps the server and firewalls from taking the connection for dead. As in Hadoop,
// a long wait is rounded up to whole gaps between pings.
func (c *clientConn) await(ctx context.Context, replies <-chan outcome) (outcome, error) {
	timeout := c.client.config.ReplyTimeout
	gap := min(timeout/2+1, longestPingGap)
	gaps := time.NewTicker(gap)
	defer gaps.Stop()
	for left := timeout; ; {
		select {
		case reply := <-replies:
			return reply, nil
		case <-ctx.Done():
			return outcome{}, ctx.Err()
		case <-c.done:
			if len(replies) > 0 {
				return <-replies, nil
			}
			return outcome{}, errors.Join(ctx.Err(), c.failure())
		case <-gaps.C:
			if left -= gap; left <= 0 {
				silence := fmt.Errorf("%w after %s", errSilent, timeout)
				c.fail(silence)
				return outcome{}, silence
			}
			_ = c.send(ctx, appendFrame(nil, c.header(pingCallID))) // a failure shows in the next round
		}
	}
}

// header is that of a frame that is not a call.
func (c *clientConn) header(id int32) []byte {
	return callHeader{id: id, client: c.client.id[:], retry: absent}.append(nil)
}

func (c *clientConn) takeWaiter(id int32) chan<- outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiter := c.waiting[id]
	delete(c.waiting, id)
	return waiter
}

func (c *clientConn) readReplies() {
	defer close(c.done)
	for first := true; ; first = false {
		h, body, err := c.readReply(first)
		if err != nil {
			c.fail(err)
			return
		}
		reply := outcome{body: bytes.Clone(body)}
		if h.status == statusError {
			reply.err = h.exception()
		}
		if waiter := c.takeWaiter(h.id); waiter != nil { // none is left of a cancelled call
			waiter <- reply
		}
	}
}

// readReply fails if the connection cannot go on. A first reply that makes no sense shows that the port is a wrong one.
func (c *clientConn) readReply(first bool) (h replyHeader, body []byte, err error) {
	frame, err := readFrameUpTo(c.in, c.client.config.MaxReply)
	switch long, isLong := errors.AsType[frameSizeError](err); {
	case isLong && first && long.size > maxFrame:
		return h, nil, foreignProtocol(binary.BigEndian.AppendUint32(nil, long.size))
	case isLong:
		return h, nil, fmt.Errorf("RPC response has a length of %d exceeds maximum data length %d (ipc.maximum.response.length)", long.size, long.limit)
	case err != nil:
		return h, nil, hungUp(err, first)
	}
	h, rest, err := cutReplyHeader(frame)
	switch {
	case err != nil || h.status < statusSuccess || h.status > statusFatal:
		if first {
			return h, nil, foreignProtocol(frame)
		}
		return h, nil, errors.New("a reply has a malformed header")
	case h.status == statusFatal:
		return h, nil, h.exception()
	case h.status == statusSuccess:
		body, _, err = cutMessage(rest)
	}
	return h, body, err
}

func foreignProtocol(start []byte) error {
	switch {
	case bytes.HasPrefix(start, []byte("HTTP")):
		return fmt.Errorf("%w: it answers in HTTP, so it is a web port", ErrNotRPC)
	case bytes.HasPrefix(start, []byte{0x15, 0x03}): // a TLS alert
		return fmt.Errorf("%w: it answers in TLS, so it may be an HTTPS port", ErrNotRPC)
	}
	return fmt.Errorf("%w: it answers with %.16q", ErrNotRPC, start)
}

func hungUp(err error, first bool) error {
	if first {
		return fmt.Errorf("the connection ended before any answer (is this an RPC port?): %w", err)
	}
	return fmt.Errorf("the connection ended: %w", err)
}
