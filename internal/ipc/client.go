package ipc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/kerberos"
	"github.com/bobbin/bobbin/internal/token"
)

const (
	defaultConnectTimeout = 10 * time.Second
	defaultReplyTimeout   = 2 * time.Minute // ipc.client.rpc-timeout.ms
	longestPingGap        = time.Minute     // ipc.ping.interval
)

// DefaultFailoverTimeout is how long a call looks for an active server, unless the user's settings say otherwise.
const DefaultFailoverTimeout = 30 * time.Second

// Dialer opens a connection, like net.Dialer's DialContext.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// ClientConfig describes a Client. Addresses, Protocol, and User or Token are required.
type ClientConfig struct {
	Addresses []string // host:port; several are the members of a highly available service
	Protocol  string
	Name      string // what errors call the server, such as "the NameNode (fs.defaultFS)"

	User     string
	RealUser string       // who acts as User, if anyone does
	Token    *token.Token // used if the server offers to take one
	Dial     Dialer

	// FindToken gives the token for the server at address, or nil, in place of Token.
	FindToken func(ctx context.Context, address string) *token.Token

	// Kerberos starts a session with the server at address, which calls itself service/host. If it is set, a server that
	// asks for no proof is refused, unless AllowSimple.
	Kerberos    func(ctx context.Context, address, service, host string) (*kerberos.Session, error)
	AllowSimple bool
	Protection  []Protection // the levels to take, best liked first; Authentication by default

	ConnectTimeout  time.Duration // for dialling and logging in; 10 s by default
	ReplyTimeout    time.Duration // 2 minutes by default
	FailoverTimeout time.Duration // how long to look for an active server; 30 s by default
	MaxReply        int           // in bytes; 128 MB unless above 0
}

// Client calls one protocol of one service. It connects on first use and is safe for concurrent calls.
//
// A call whose reply is lost is sent again under the same id. That is safe in all of Hadoop's client protocols: each
// method is idempotent, or else the server remembers its reply (Protocol.AtMostOnce).
type Client struct {
	config ClientConfig
	id     [clientIDSize]byte
	calls  atomic.Uint32
	server atomic.Uint32 // how often the client has moved on to the next address

	life    context.Context
	end     context.CancelFunc
	dialing chan struct{} // held while a connection is replaced
	// One for each address, so that a call that moves on does not cut off those that still wait for a reply.
	conns []atomic.Pointer[clientConn]
	// The latest failure to reach each address of a replicated service.
	missed []atomic.Pointer[error]
}

// NewClient makes a client, without connecting.
func NewClient(config ClientConfig) *Client {
	config.Name = cmp.Or(config.Name, "the server")
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	config.ReplyTimeout = cmp.Or(config.ReplyTimeout, defaultReplyTimeout)
	config.FailoverTimeout = cmp.Or(config.FailoverTimeout, DefaultFailoverTimeout)
	if config.MaxReply <= 0 {
		config.MaxReply = maxFrame
	}
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	c := &Client{config: config, dialing: make(chan struct{}, 1)}
	c.conns, c.missed = make([]atomic.Pointer[clientConn], len(config.Addresses)), make([]atomic.Pointer[error], len(config.Addresses))
	c.life, c.end = context.WithCancel(context.Background())
	_, _ = rand.Read(c.id[:]) // never fails
	return c
}

// Close ends the connection and the calls in flight. Later calls fail with net.ErrClosed.
func (c *Client) Close() error {
	c.end()
	c.dialing <- struct{}{}
	defer func() { <-c.dialing }()
	for i := range c.conns {
		if conn := c.conns[i].Load(); conn != nil {
			conn.close(net.ErrClosed)
		}
	}
	return nil
}

// Call makes a call. What the server throws comes back as an *exception.Error. See also ErrOutcomeUnknown,
// ErrUnreachable and ErrNotRPC.
func (c *Client) Call(ctx context.Context, method string, request, response proto.Message) error {
	encoded, err := proto.Marshal(request)
	if err != nil {
		return fmt.Errorf("encoding the request of %s: %w", method, err)
	}
	reply, err := c.CallRaw(ctx, method, encoded)
	if err != nil {
		return err
	}
	if err := proto.Unmarshal(reply, response); err != nil {
		return fmt.Errorf("%w to %s that could be read: %w", ErrOutcomeUnknown, method, err)
	}
	return nil
}

// CallRaw is Call with messages that are encoded.
func (c *Client) CallRaw(ctx context.Context, method string, request []byte) ([]byte, error) {
	if len(c.config.Addresses) == 0 {
		return nil, fmt.Errorf("%w to %s: it has no address", ErrUnreachable, c.config.Name)
	}
	if len(request) > maxFrame-bufferSize {
		return nil, fmt.Errorf("%s: %w", method, frameSizeError{uint32(len(request)), maxFrame})
	}
	header := callHeader{id: int32((c.calls.Add(1) - 1) & math.MaxInt32), client: c.id[:]}
	retries := retries{config: &c.config}
	for ; ; header.retry++ {
		server := c.server.Load()
		reply, err := c.attempt(ctx, server, header, method, request)
		if err == nil {
			return reply, nil
		}
		verdict := retries.judge(c.address(server), err)
		if verdict == giveUp || c.life.Err() != nil {
			return nil, retries.explain(err)
		}
		if verdict == tryNext && len(c.config.Addresses) > 1 && ctx.Err() == nil {
			c.server.CompareAndSwap(server, server+1)
		}
		if err := c.pause(ctx, retries.pause()); err != nil {
			return nil, retries.explain(err)
		}
	}
}

func (c *Client) address(server uint32) string {
	return c.config.Addresses[server%uint32(len(c.config.Addresses))]
}

func (c *Client) attempt(ctx context.Context, server uint32, h callHeader, method string, request []byte) ([]byte, error) {
	conn, err := c.connect(ctx, server)
	if err != nil {
		return nil, err
	}
	return conn.call(ctx, h, method, request)
}

func (c *Client) connect(ctx context.Context, server uint32) (*clientConn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	member := server % uint32(len(c.conns))
	current, missed := &c.conns[member], &c.missed[member]
	if conn := current.Load(); conn.alive() {
		return conn, nil
	}
	missedBefore := missed.Load()
	select {
	case c.dialing <- struct{}{}:
		defer func() { <-c.dialing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.life.Err() != nil {
		return nil, fmt.Errorf("the client of %s: %w", c.config.Name, net.ErrClosed)
	}
	old := current.Load()
	if old.alive() {
		return old, nil
	}
	if miss := missed.Load(); miss != missedBefore { // or each waiting call would sit out a dead host in its turn
		return nil, *miss
	}
	if old != nil {
		<-old.done
	}
	conn, err := c.dial(ctx, c.address(server))
	if err == nil {
		current.Store(conn)
	} else if len(c.conns) > 1 && errors.Is(err, ErrUnreachable) {
		missed.Store(&err)
	}
	return conn, err
}

func (c *Client) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.life.Done():
		return net.ErrClosed
	}
}
