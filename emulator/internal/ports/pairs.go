package ports

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"

	"github.com/bobbin/bobbin/emulator/internal/env"
)

// Share makes a second endpoint answer with the very servers of the first, the memory of recent calls included.
// It is called once the first's services are attached, and before Serve.
func (s *Set) Share(first, second env.Endpoint) {
	from, to := s.byEndpoint[first], s.byEndpoint[second]
	to.routes, to.rpc, to.web = from.routes, from.rpc, from.web
}

// CameTo reports whether the RPC call or HTTP request of this context arrived at the endpoint.
func (s *Set) CameTo(ctx context.Context, endpoint env.Endpoint) bool {
	local, ok := ctx.Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && local.Port == s.byEndpoint[endpoint].number
}

// SetOpen stops or resumes listening. A port that is not open refuses connections, and has ended those that it had.
// Calls for one endpoint must not overlap.
func (s *Set) SetOpen(endpoint env.Endpoint, open bool) error {
	p := s.byEndpoint[endpoint]
	if open == (p.listener != nil) {
		return nil
	}
	if !open {
		s.drop(p.listener)
		p.hangUp()
		p.listener, p.placeholder = nil, s.hold(p.number)
		return nil
	}
	listener, err := s.listen(s.ctx, s.config.Bind, p.number)
	if err != nil {
		return fmt.Errorf("take the %s port again: %w", endpoint.Service, err)
	}
	for _, end := range p.placeholder {
		s.drop(end)
	}
	p.listener, p.placeholder = listener, nil
	p.open()
	return nil
}

// hold keeps the system from giving a port to another program while nothing listens on it, by being both ends of a
// connection to it. If that fails the port is merely at risk.
func (s *Set) hold(number int) (ends []io.Closer) {
	listener, err := s.listen(s.ctx, s.config.Bind, number)
	if err != nil {
		return nil
	}
	defer s.drop(listener)
	near, err := (&net.Dialer{KeepAlive: -1}).DialContext(s.ctx, "tcp", net.JoinHostPort(s.local().String(), strconv.Itoa(number)))
	for err == nil {
		var far net.Conn
		if far, err = listener.Accept(); err != nil {
			_ = near.Close()
		} else if far.RemoteAddr().String() == near.LocalAddr().String() {
			return s.keep(near, far)
		} else {
			_ = far.Close()
		}
	}
	return nil
}

// keep leaves sockets to Close, or closes them if that has been.
func (s *Set) keep(sockets ...io.Closer) []io.Closer {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range sockets {
		if s.sockets = append(s.sockets, socket); s.ctx.Err() != nil {
			_ = socket.Close()
		}
	}
	return sockets
}

func (s *Set) drop(socket io.Closer) {
	closeAtOnce(socket)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(kept io.Closer) bool { return kept == socket })
}
