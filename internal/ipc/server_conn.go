package ipc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"
)

const (
	// maxCallsInFlight is how many calls of one connection run at once. Further ones wait, unread.
	maxCallsInFlight = 256

	// lingerFor is how long a refused client gets to read why.
	lingerFor = 2 * time.Second

	httpOnRPCPort = "HTTP/1.1 404 Not Found\r\nContent-type: text/plain\r\n\r\n" +
		"It looks like you are making an HTTP request to a Hadoop IPC port. " +
		"This is not the correct port for the web interface on this daemon.\r\n"
)

// serverConn is one client's connection. One goroutine at a time is its reader, and owns in and login.
type serverConn struct {
	server  *Server
	conn    net.Conn
	ctx     context.Context
	hangUp  context.CancelFunc
	workers sync.WaitGroup
	relay   relay
	slots   chan struct{}
	active  atomic.Bool // a frame has come or gone since the last look

	in    *bufio.Reader
	login login

	writing   sync.Mutex
	body, out []byte // reused for each reply
}

// pendingCall is a call that has been decoded, and shares no memory with the connection's buffer.
type pendingCall struct {
	Call
	reply  replyHeader
	client [clientIDSize]byte
	handle Handler
}

// ServeConn answers the calls on conn. It returns, with conn closed, once the connection or ctx has ended and the
// handlers are done.
func (s *Server) ServeConn(ctx context.Context, conn net.Conn) {
	c := &serverConn{server: s, conn: conn, in: bufio.NewReaderSize(conn, bufferSize), slots: make(chan struct{}, maxCallsInFlight)}
	c.ctx, c.hangUp = context.WithCancel(ctx)
	c.relay.workers, c.relay.read = &c.workers, c.read
	c.login = login{server: s, caller: Call{Remote: conn.RemoteAddr()}}
	c.workers.Go(func() {
		if c.readPreamble() {
			c.read()
		}
	})
	c.awaitEnd()
	_ = conn.Close()
	c.workers.Wait()
	c.relay.stop()
}

// awaitEnd ends an idle connection after between one and two times MaxIdle, which spares each call a timer.
func (c *serverConn) awaitEnd() {
	defer c.hangUp()
	limits, connections := c.server.config.Limits, &c.server.connections
	connections.Add(1)
	defer connections.Add(-1)
	for looks := time.Tick(limits.MaxIdle); ; {
		select {
		case <-c.ctx.Done():
			return
		case <-looks:
			if len(c.slots) == 0 && !c.active.Swap(false) && connections.Load() >= int64(limits.IdleThreshold) {
				return
			}
		}
	}
}

func (c *serverConn) readPreamble() bool {
	var preamble [preambleSize]byte
	if _, err := io.ReadFull(c.in, preamble[:]); err != nil {
		c.hangUp()
		return false
	}
	magic, version, auth := string(preamble[:4]), preamble[4], preamble[6]
	var err error
	switch {
	case magic == "GET ":
		c.sayLast([]byte(httpOnRPCPort))
		return false
	case magic != Magic || version != wireVersion:
		err = fatalError{fatalVersionMismatch, versionMismatch.Errorf(
			"Server IPC version %d cannot communicate with client version %d", wireVersion, version)}
	default:
		err = c.login.open(auth)
	}
	if err != nil {
		c.refuse(replyHeader{id: noCallID, retry: absent}, err)
	}
	return err == nil
}

// read serves calls until the connection ends, or a slow call has made another goroutine the reader.
func (c *serverConn) read() {
	for {
		call, ok := c.next()
		if !ok {
			c.hangUp()
			return
		}
		if call == nil {
			continue
		}
		c.slots <- struct{}{}
		if c.in.Buffered() > 0 {
			c.workers.Go(func() { c.run(call) })
			continue
		}
		turn := c.relay.begin()
		c.run(call)
		if !c.relay.end(turn) {
			return
		}
	}
}

// next reads a frame. The call is nil if the frame was part of the login, or a ping.
func (c *serverConn) next() (call *pendingCall, ok bool) {
	frame, err := readFrameUpTo(c.in, c.server.config.Limits.MaxRequest)
	c.active.Store(true)
	if tooLong, is := errors.AsType[frameSizeError](err); is {
		c.refuse(replyHeader{id: noCallID, retry: absent}, invalidHeader("%v", tooLong))
	}
	if err != nil {
		return nil, false
	}
	header, rest, err := cutCallHeader(frame)
	if err != nil {
		err = undecodable("RpcRequestHeaderProto", err)
	} else {
		call, err = c.accept(header, rest)
	}
	if err != nil {
		c.refuse(header.reply(), err)
	}
	return call, err == nil
}

func (c *serverConn) accept(h callHeader, rest []byte) (*pendingCall, error) {
	switch {
	case h.op == absent:
		return nil, invalidHeader(" IPC Server: No rpc op in rpcRequestHeader")
	case h.op != opFinalPacket:
		return nil, invalidHeader("IPC Server does not implement rpc header operation %d", h.op)
	case h.kind == absent:
		return nil, invalidHeader(" IPC Server: No rpc kind in rpcRequestHeader")
	case h.id == pingCallID:
		return nil, nil
	case h.id == contextCallID:
		return nil, c.login.readContext(rest)
	case h.id == saslCallID:
		answer, err := c.login.negotiate(rest)
		if answer != nil {
			c.send(replyHeader{id: saslCallID, retry: absent}, answer)
		}
		return nil, err
	case h.id < 0:
		return nil, invalidHeader("Unknown out of band call #%d", h.id)
	case !c.login.complete:
		return nil, invalidHeader("Connection context not established")
	case h.kind != kindProtobuf:
		return nil, invalidHeader("Unknown rpc kind in rpc header %d", h.kind)
	}
	return c.decodeCall(h, rest)
}

func (c *serverConn) decodeCall(h callHeader, rest []byte) (*pendingCall, error) {
	name, rest, err := cutMethodHeader(rest)
	if err != nil {
		return nil, undecodable("RequestHeaderProto", err)
	}
	call := &pendingCall{Call: c.login.caller, reply: h.reply()}
	call.reply.client = append(call.client[:0], h.client...)
	protocol, method := c.server.route(name, &call.Call)
	if err := c.login.admit(protocol); err != nil {
		return nil, err
	}
	call.handle = method.handle
	if method.newRequest == nil {
		return call, nil
	}
	call.Request = method.newRequest()
	if err := decodeMessage(rest, call.Request); err != nil {
		call.handle = refusal(invalidProtobuf.Errorf("the request of %s is malformed: %v", call.Method, err)).handle
	} else if slices.Contains(protocol.AtMostOnce, call.Method) {
		call.handle = c.server.replies.guard(h, method.handle)
	}
	return call, nil
}

func (c *serverConn) run(call *pendingCall) {
	defer func() { <-c.slots }()
	response, err := c.server.invoke(c.ctx, &call.Call, call.handle)
	switch {
	case err == nil:
		c.send(call.reply, response)
	case errors.Is(err, ErrDropReply), c.ctx.Err() != nil: // a call cut short by the end has no answer
		c.hangUp()
	default:
		c.send(call.reply.failed(statusError, detailOf(err), err), nil)
	}
}

func (c *serverConn) send(h replyHeader, response proto.Message) {
	c.writing.Lock()
	defer c.writing.Unlock()
	body, err := proto.MarshalOptions{}.MarshalAppend(c.body[:0], response)
	if err != nil {
		h = h.failed(statusError, errorApplication, err)
	}
	out := h.appendFrame(c.out[:0], body)
	if len(out) <= 8*bufferSize {
		c.body, c.out = body, out
	}
	if timeout := c.server.config.Limits.WriteTimeout; timeout > 0 {
		_ = c.conn.SetWriteDeadline(time.Now().Add(timeout)) // a closed connection fails just below
	}
	if _, err := c.conn.Write(out); err != nil {
		c.hangUp()
	}
	c.active.Store(true)
}

// refuse reports a fatalError and ends the connection.
func (c *serverConn) refuse(h replyHeader, err error) {
	c.server.config.Log.Warn("RPC connection refused", "client", c.login.caller.Remote, "cause", err)
	fatal, _ := errors.AsType[fatalError](err)
	c.sayLast(h.failed(statusFatal, fatal.detail, err).appendFrame(nil, nil))
}

// sayLast sends the connection's last bytes. It reads on meanwhile, because closing a socket with unread input resets
// it, and the client would lose them.
func (c *serverConn) sayLast(last []byte) {
	defer c.hangUp()
	_ = c.conn.SetDeadline(time.Now().Add(lingerFor))
	drained := make(chan struct{})
	c.workers.Go(func() {
		defer close(drained)
		_, _ = io.Copy(io.Discard, c.in)
	})
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = c.conn.Write(last)
	if half, ok := c.conn.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		<-drained
	}
}
