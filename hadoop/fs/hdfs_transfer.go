package fs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/ipc"
)

// dataNodeConnectTimeout is far below Java's minute, since a DataNode that a client cannot reach is a common fault.
const dataNodeConnectTimeout = 5 * time.Second

// answerer stands between colinmarc/hdfs and the NameNode for one file. A nil reply lets the call through.
type answerer func(ctx context.Context, method string, request []byte) (reply proto.Message, err error)

// transfer moves one file's data through a colinmarc/hdfs client of its own, which costs no socket: its NameNode calls
// go over our connection. That library knows no contexts, so the transfer owns its DataNode connections and cuts them.
type transfer struct {
	nameNode *nameNode
	ctx      context.Context
	cancel   context.CancelCauseFunc
	library  *hdfs.Client
	bridge   *ipc.Bridge
	unwatch  func() bool
	ended    sync.Once
	cutOff   atomic.Bool // the latest read from a DataNode failed

	busy    sync.Mutex // held while the library is at work
	release func()     // stops what the library has started; guarded by busy

	mu    sync.Mutex
	conns map[*dataNodeConn]struct{}
	spare *dataNodeConn // dialled ahead of the library
}

func (n *nameNode) newTransfer(ctx context.Context, answer answerer) (*transfer, error) {
	defaults, err := n.serverDefaults(ctx)
	if err != nil {
		return nil, err
	}
	protection, encrypted := n.protection, defaults.GetDefaults().GetEncryptDataTransfer()
	if encrypted {
		protection = ipc.Privacy
	}
	t := &transfer{nameNode: n, conns: map[*dataNodeConn]struct{}{}}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	t.bridge = ipc.NewBridge(t.ctx, func(ctx context.Context, method string, request []byte) ([]byte, error) {
		reply, err := answer(ctx, method, request)
		if method == "getServerDefaults" {
			reply, err = defaults, nil
		}
		if err != nil {
			return nil, err
		} else if reply == nil {
			return n.rpc.CallRaw(ctx, method, request)
		}
		return proto.Marshal(reply)
	})
	t.library, err = hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{"bridge"}, User: n.client.user, UseDatanodeHostname: n.useHostNames,
		NamenodeDialFunc: t.bridge.Dial, DatanodeDialFunc: t.dial,
		DataTransferProtection: string(protection), SkipSaslForPrivilegedDatanodePorts: !encrypted,
	})
	if err != nil {
		t.cancel(err)
		return nil, err
	}
	if !n.track(t) {
		t.end(errClosed())
		return nil, errClosed()
	}
	return t, nil
}

// track has t end with its context or with the client. It reports false if the client is closed already.
func (n *nameNode) track(t *transfer) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	t.unwatch = context.AfterFunc(t.ctx, func() { t.end(nil) })
	if n.transfers != nil {
		n.transfers[t] = struct{}{}
	}
	return n.transfers != nil
}

// end cuts the connections, which frees a blocked call, and returns once the library has let go.
func (t *transfer) end(cause error) {
	t.ended.Do(func() {
		t.nameNode.mu.Lock()
		t.unwatch()
		t.nameNode.mu.Unlock()
		t.cancel(cause)
		t.mu.Lock()
		for conn := range t.conns {
			conn.Conn.Close()
		}
		t.mu.Unlock()
		t.busy.Lock()
		defer t.busy.Unlock()
		if t.release != nil {
			t.release()
		}
		t.library.Close()
		t.nameNode.mu.Lock()
		defer t.nameNode.mu.Unlock()
		delete(t.nameNode.transfers, t)
	})
}

// do runs a step of the library's, and gives its error as we would have.
func (t *transfer) do(step func() error) (err error) {
	t.busy.Lock()
	defer t.busy.Unlock()
	defer func() {
		if cause := recover(); cause != nil { // the library trusts the lengths that a DataNode sends
			err = fmt.Errorf("a reply is malformed: %v", cause)
		}
	}()
	if t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	}
	err = step()
	switch {
	case err == nil:
		return nil
	case t.ctx.Err() != nil:
		return context.Cause(t.ctx)
	}
	return t.bridge.Cause(err)
}

func (t *transfer) dial(_ context.Context, _, address string) (net.Conn, error) {
	t.mu.Lock()
	spare := t.spare
	t.spare = nil
	t.mu.Unlock()
	if spare != nil && spare.address == address {
		return spare, nil
	}
	ctx, cancel := context.WithTimeout(t.ctx, dataNodeConnectTimeout)
	defer cancel()
	socket, err := t.nameNode.client.dial(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the DataNode at %s: %w", address, err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		socket.Close()
		return nil, context.Cause(t.ctx)
	}
	conn := &dataNodeConn{Conn: socket, address: address, transfer: t}
	conn.in = bufio.NewReader(socketReader{conn})
	t.conns[conn] = struct{}{}
	return conn, nil
}

// dialAhead finds out whether a DataNode can be reached, and keeps the connection for the library's next dial.
func (t *transfer) dialAhead(address string) error {
	conn, err := t.dial(t.ctx, "tcp", address)
	if err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.spare = conn.(*dataNodeConn)
	}
	return err
}

// dataNodeConn gives up on a silent DataNode, and names it in every error.
type dataNodeConn struct {
	net.Conn
	address  string
	transfer *transfer
	in       *bufio.Reader // the library reads each length, header and list of checksums by itself
}

func (c *dataNodeConn) Read(b []byte) (int, error) {
	n, err := c.in.Read(b)
	c.transfer.cutOff.Store(err != nil)
	return n, err
}

type socketReader struct{ *dataNodeConn }

func (c socketReader) Read(b []byte) (int, error) {
	_ = c.SetReadDeadline(c.deadline()) // a closed connection fails just below
	n, err := c.Conn.Read(b)
	return n, c.explain(err)
}

func (c *dataNodeConn) Write(b []byte) (int, error) {
	_ = c.SetWriteDeadline(c.deadline())
	n, err := c.Conn.Write(b)
	return n, c.explain(err)
}

func (c *dataNodeConn) deadline() time.Time {
	if timeout := c.transfer.nameNode.socketTimeout; timeout > 0 {
		return time.Now().Add(timeout)
	}
	return time.Time{}
}

func (c *dataNodeConn) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF): // the library would take it for the end of the block
		return fmt.Errorf("the DataNode at %s closed the connection", c.address)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the DataNode at %s was silent for %v (dfs.client.socket-timeout): %w",
			c.address, c.transfer.nameNode.socketTimeout, os.ErrDeadlineExceeded)
	}
	return fmt.Errorf("the DataNode at %s: %w", c.address, err)
}

func (c *dataNodeConn) Close() error {
	c.transfer.mu.Lock()
	defer c.transfer.mu.Unlock()
	delete(c.transfer.conns, c)
	return c.Conn.Close()
}
