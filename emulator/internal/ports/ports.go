// Package ports owns a cluster's sockets: where they listen, what clients are told, and who may connect.
package ports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/conf"
)

// Config says where to listen.
type Config struct {
	// Bind is the address to listen on. Anything but a loopback address opens the cluster to everyone who reaches it.
	Bind netip.Addr
	// Endpoints maps each endpoint to its port, or to 0 for a free one.
	Endpoints map[env.Endpoint]int
	// OnePort puts all endpoints on the port of the ResourceManager's web service.
	OnePort bool
	// Site has the limits on connections and requests. Nil stands for Hadoop's defaults.
	Site *conf.Conf
	Log  *slog.Logger
}

// Set is a cluster's ports. Listen takes them, the services are attached, and Serve opens them.
type Set struct {
	config     Config
	limits     limits
	byEndpoint map[env.Endpoint]*port
	ports      []*port
	advertised atomic.Pointer[env.Address] // port 0: each endpoint's own
	hooks

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	sockets []io.Closer
}

// Listen takes the ports.
func Listen(ctx context.Context, config Config) (*Set, error) {
	limits, err := readLimits(config.Site)
	if err != nil {
		return nil, err
	}
	s := &Set{config: config, limits: limits, byEndpoint: map[env.Endpoint]*port{}}
	s.ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	s.advertised.Store(&env.Address{Host: s.local().String()})
	for endpoint, number := range config.Endpoints {
		name := string(endpoint.Service)
		if config.OnePort {
			if len(s.ports) > 0 {
				s.byEndpoint[endpoint] = s.ports[0]
				continue
			}
			name, number = "cluster", config.Endpoints[env.Endpoint{Service: env.ResourceManagerWeb}]
		}
		listener, err := s.listen(ctx, config.Bind, number)
		if err != nil {
			s.Close()
			return nil, fmt.Errorf("take the %s port: %w", name, err)
		}
		p := newPort(s, listener)
		s.byEndpoint[endpoint] = p
		s.ports = append(s.ports, p)
	}
	return s, nil
}

func (s *Set) listen(ctx context.Context, host netip.Addr, number int) (net.Listener, error) {
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false) // the owner of a peer is looked up among plain TCP sockets
	network := "tcp6"
	if host.Is4() {
		network = "tcp4"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, net.ErrClosed
	}
	if number == 0 {
		config.Control = func(_, _ string, socket syscall.RawConn) error { return reuseAddress(socket, false) }
	}
	listener, err := config.Listen(ctx, network, net.JoinHostPort(host.String(), strconv.Itoa(number)))
	if err == nil {
		if socket, err := listener.(*net.TCPListener).SyscallConn(); err == nil {
			_ = reuseAddress(socket, true) // so that the port can be taken again after a failover
		}
		s.sockets = append(s.sockets, listener)
	}
	return listener, err
}

// local is the address at which this process reaches the ports.
func (s *Set) local() netip.Addr {
	switch bind := s.config.Bind; {
	case !bind.IsUnspecified():
		return bind
	case bind.Is4():
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return netip.IPv6Loopback()
}

// Serve starts accepting connections.
func (s *Set) Serve() {
	for _, p := range s.ports {
		p.open()
	}
}

// Advertise changes what clients are told. A port other than 0 needs OnePort.
func (s *Set) Advertise(address env.Address) error {
	if address.Port != 0 && !s.config.OnePort {
		return fmt.Errorf("cannot advertise port %d: only a cluster on one port can advertise another", address.Port)
	}
	s.advertised.Store(&address)
	if address.Port != 0 && isLoopback(address.Host) {
		s.mirror(address.Port)
	}
	return nil
}

// mirror serves a host's mapped port inside the container too, where containers of YARN dial what is advertised.
func (s *Set) mirror(number int) {
	listener, err := s.listen(s.ctx, netip.AddrFrom4([4]byte{127, 0, 0, 1}), number)
	if err != nil {
		return // it is ours already, or it is the mapping itself
	}
	s.running.Go(func() { s.ports[0].accept(s.ctx, listener) })
}

// Advertised implements env.Network.
func (s *Set) Advertised(endpoint env.Endpoint) env.Address {
	address := *s.advertised.Load()
	if address.Port == 0 {
		address.Port = s.byEndpoint[endpoint].number
	}
	return address
}

// Dial implements env.Network.
func (s *Set) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, number, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	advertised := s.advertised.Load()
	if host == advertised.Host || isLoopback(host) {
		for _, p := range s.ports {
			if number == strconv.Itoa(p.number) || advertised.Port != 0 && number == strconv.Itoa(advertised.Port) {
				dialer := net.Dialer{KeepAlive: -1}
				return dialer.DialContext(ctx, network, net.JoinHostPort(s.local().String(), strconv.Itoa(p.number)))
			}
		}
	}
	return nil, fmt.Errorf("%s: %w", address, errForeign)
}

var errForeign = errors.New("the emulator's nodes reach no cluster but their own")

// Close ends every connection and returns once their handlers have.
func (s *Set) Close() {
	s.mu.Lock()
	s.cancel()
	for _, socket := range s.sockets {
		_ = socket.Close()
	}
	s.mu.Unlock()
	s.running.Wait()
}
