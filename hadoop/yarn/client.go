package yarn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/patience"
	"github.com/bobbin/bobbin/internal/poll"
	"github.com/bobbin/bobbin/internal/web"
)

const (
	clientProtocol = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB"

	addressKey  = "yarn.resourcemanager.address"
	hostnameKey = "yarn.resourcemanager.hostname"
	defaultPort = "8032"

	firstPoll = time.Millisecond
)

// Client calls a ResourceManager, or the active one of several. It connects on first use and is safe for concurrent
// calls. Unlike Hadoop's, it does not wait for a lone ResourceManager that is down.
type Client struct {
	rpc         caller
	longestPoll time.Duration
}

// caller makes the calls of the client protocol, over RPC or through REST.
type caller interface {
	Call(ctx context.Context, method string, request, response proto.Message) error
	Close() error
}

// Option changes how a [Client] connects.
type Option func(*clientOptions)

type clientOptions struct {
	user string
	dial ipc.Dialer
}

// WithUser names the user to act as, instead of [conf.User]. Under Kerberos, the user who logs in is then a proxy.
func WithUser(user string) Option { return func(o *clientOptions) { o.user = user } }

// WithDialer opens connections with dial instead of over TCP.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return func(o *clientOptions) { o.dial = dial }
}

// NewClient makes a client of the ResourceManager that site names. It does not connect.
func NewClient(site *conf.Conf, options ...Option) (*Client, error) {
	var chosen clientOptions
	for _, option := range options {
		option(&chosen)
	}
	identity, err := auth.New(site, chosen.user, conf.User())
	if err != nil {
		return nil, err
	}
	r := site.Reader()
	addresses, origin := resourceManagers(site, r)
	config := ipc.ClientConfig{
		Addresses: addresses, Name: "the ResourceManager (" + origin + ")", Protocol: clientProtocol,
		Dial: chosen.dial, ReplyTimeout: patience.Reply(r), FailoverTimeout: patience.ResourceManagers(site, r),
	}
	longestPoll := r.Duration("yarn.client.application-client-protocol.poll-interval-ms", 200*time.Millisecond)
	if err := r.Err(); err != nil {
		return nil, err
	}
	c := &Client{rpc: ipc.NewClient(identity.Dress(config, "yarn.resourcemanager.principal")), longestPoll: max(longestPoll, firstPoll)}
	overHTTP, err := web.Chosen(site)
	if overHTTP {
		c.rpc, err = newRESTCaller(site, identity, config)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// resourceManagers gives the addresses to try, and the setting that chose them.
func resourceManagers(site *conf.Conf, r *conf.Reader) (addresses []string, origin string) {
	if !r.Bool("yarn.resourcemanager.ha.enabled", false) {
		origin = addressKey
		if !site.IsSet(addressKey) {
			origin = hostnameKey
			if !site.IsSet(hostnameKey) {
				origin = addressKey + " is not set, so this is Hadoop's default"
			}
		}
		return []string{readAddress(r, addressKey)}, origin
	}
	const idsKey = "yarn.resourcemanager.ha.rm-ids"
	for _, id := range r.Strings(idsKey) {
		switch {
		case site.IsSet(addressKey + "." + id):
			addresses = append(addresses, readAddress(r, addressKey+"."+id))
		case site.IsSet(hostnameKey + "." + id):
			addresses = append(addresses, readAddress(r, hostnameKey+"."+id))
		default:
			r.Reject(idsKey, fmt.Errorf("neither %s.%s nor %s.%[2]s is set", addressKey, id, hostnameKey))
		}
	}
	if len(addresses) == 0 {
		r.Reject("yarn.resourcemanager.ha.enabled", errors.New(idsKey+" is not set"))
	}
	return addresses, idsKey
}

func readAddress(r *conf.Reader, key string) string {
	address, err := ipc.ParseAddress(r.Trimmed(key, ""), defaultPort)
	if err != nil {
		r.Reject(key, err)
	}
	return address
}

// Close ends the connection and the calls in flight.
func (c *Client) Close() error { return c.rpc.Close() }

// poll calls done until it is true or fails, at once and then ever less often.
func (c *Client) poll(ctx context.Context, done func() (bool, error)) error {
	return poll.Until(ctx, firstPoll, c.longestPoll, done)
}

// IsNotFound reports whether err says that the ResourceManager does not know an application.
func IsNotFound(err error) bool { return exception.ApplicationNotFound.Matches(err) }
