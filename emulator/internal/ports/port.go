package ports

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/internal/ipc"
)

// greetingTimeout is how long a client of a shared port may stay silent before its first byte.
const greetingTimeout = time.Minute

type connHandler = func(context.Context, net.Conn)

// port is one listener and what it speaks. Servers are built on first use, which keeps a cluster's start short.
type port struct {
	set         *Set
	number      int
	connections atomic.Int64

	listener    net.Listener // nil while the port refuses connections
	hangUp      context.CancelFunc
	placeholder []io.Closer

	protocols []func() []ipc.Protocol
	routes    []func(*mux.Router)
	transfer  connHandler

	rpc func() *ipc.Server
	web func() *webServer
}

func newPort(set *Set, listener net.Listener) *port {
	p := &port{set: set, listener: listener, number: listener.Addr().(*net.TCPAddr).Port}
	p.rpc = sync.OnceValue(func() *ipc.Server {
		config := ipc.ServerConfig{Log: set.config.Log, Intercept: set.intercept, MayImpersonate: set.mayImpersonate, Limits: set.limits.rpc}
		for _, protocols := range p.protocols {
			config.Protocols = append(config.Protocols, protocols()...)
		}
		return ipc.NewServer(config)
	})
	p.web = sync.OnceValue(func() *webServer { return newWebServer(p) })
	return p
}

// RPC attaches Hadoop RPC protocols to an endpoint.
func (s *Set) RPC(endpoint env.Endpoint, protocols func() []ipc.Protocol) {
	p := s.byEndpoint[endpoint]
	p.protocols = append(p.protocols, protocols)
}

// Web attaches HTTP routes to an endpoint. On a shared port all routes go to one router, in the order of these calls.
func (s *Set) Web(endpoint env.Endpoint, routes func(*mux.Router)) {
	p := s.byEndpoint[endpoint]
	p.routes = append(p.routes, routes)
}

// Transfer attaches HDFS data transfer to an endpoint.
func (s *Set) Transfer(endpoint env.Endpoint, serve func(context.Context, net.Conn)) {
	s.byEndpoint[endpoint].transfer = serve
}

func (p *port) open() {
	ctx, hangUp := context.WithCancel(p.set.ctx)
	listener := p.listener
	p.hangUp = hangUp
	p.set.running.Go(func() { p.accept(context.WithValue(ctx, http.LocalAddrContextKey, listener.Addr()), listener) })
}

func (p *port) accept(ctx context.Context, listener net.Listener) {
	most, source := p.capacity()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of file descriptors, as a rule
			p.set.config.Log.Warn("cannot accept a connection", "port", p.number, "error", err)
			select {
			case <-time.After(50 * time.Millisecond):
			case <-ctx.Done():
			}
			continue
		}
		if p.connections.Add(1) > int64(most) { // Hadoop too hangs up without a word
			p.connections.Add(-1)
			p.set.config.Log.Warn("refused a connection: the port has as many as it takes", "port", p.number, "limit", most, "of", source)
			_ = conn.Close()
			continue
		}
		p.set.running.Go(func() {
			defer p.connections.Add(-1)
			p.serve(ctx, conn)
		})
	}
}

func (p *port) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if p.set.private() {
		if err := checkPeer(conn); err != nil {
			level := slog.LevelWarn
			if errors.Is(err, errNoOwner) { // as a rule, a client that has hung up already
				level = slog.LevelDebug
			}
			p.set.config.Log.Log(ctx, level, "refused a connection", "port", p.number, "from", conn.RemoteAddr(), "cause", err)
			return
		}
	}
	switch {
	case p.set.config.OnePort:
		p.serveAny(ctx, conn)
	case p.transfer != nil:
		p.transfer(ctx, conn)
	case p.routes != nil:
		p.web().serve(ctx, conn)
	default:
		p.rpc().ServeConn(ctx, conn)
	}
}

// serveAny tells the protocols apart by their first byte: RPC opens with "hrpc", data transfer with the zero of its
// version, and HTTP with a method in capitals.
func (p *port) serveAny(ctx context.Context, conn net.Conn) {
	peeked := &peekedConn{Conn: conn, reader: bufio.NewReaderSize(conn, 16)}
	_ = conn.SetReadDeadline(time.Now().Add(greetingTimeout))
	first, err := peeked.reader.Peek(1)
	if err != nil || conn.SetReadDeadline(time.Time{}) != nil {
		return
	}
	switch first[0] {
	case 'h':
		p.rpc().ServeConn(ctx, peeked)
	case 0:
		p.transfer(ctx, peeked)
	default:
		p.web().serve(ctx, peeked)
	}
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
