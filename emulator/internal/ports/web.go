package ports

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"github.com/gorilla/mux"
)

// webServer is an HTTP server that is handed its connections. To net/http it is the listener.
type webServer struct {
	addr    net.Addr
	closed  <-chan struct{}
	arrived chan net.Conn
	ended   sync.Map // net.Conn to the channel that serve waits on
}

func newWebServer(p *port) *webServer {
	router := mux.NewRouter().SkipClean(true) // HDFS judges its own paths
	for _, routes := range p.routes {
		routes(router)
	}
	set := p.set
	w := &webServer{addr: &net.TCPAddr{Port: p.number}, closed: set.ctx.Done(), arrived: make(chan net.Conn)}
	server := &http.Server{
		Handler:           set.limits.dropStalled(set.refuseForeignRequests(set.wrapped(router))),
		ReadHeaderTimeout: set.limits.webIdle,
		MaxHeaderBytes:    set.limits.webHeader,
		IdleTimeout:       set.limits.webIdle,
		BaseContext:       func(net.Listener) context.Context { return set.ctx },
		ErrorLog:          slog.NewLogLogger(set.config.Log.Handler(), slog.LevelWarn),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				ended, _ := w.ended.LoadAndDelete(conn)
				close(ended.(chan struct{}))
			}
		},
	}
	set.running.Go(func() { _ = server.Serve(w) })
	return w
}

// serve returns when the server has done with conn. A handler drops a connection by panicking with
// http.ErrAbortHandler: one that is hijacked is closed at once.
func (w *webServer) serve(ctx context.Context, conn net.Conn) {
	ended := make(chan struct{})
	w.ended.Store(conn, ended)
	select {
	case w.arrived <- conn:
		<-ended
	case <-ctx.Done():
	}
}

func (w *webServer) Accept() (net.Conn, error) {
	select {
	case conn := <-w.arrived:
		return conn, nil
	case <-w.closed:
		return nil, net.ErrClosed
	}
}

func (w *webServer) Addr() net.Addr { return w.addr }
func (w *webServer) Close() error   { return nil }
