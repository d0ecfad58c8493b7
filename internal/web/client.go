// Package web is the client of Hadoop's REST APIs: verified TLS, simple or Kerberos authentication, failover, and Java
// exceptions as errors.
package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/ipc"
)

// The keys of a client's configuration.
const (
	TransportKey = "bobbin.transport" // rpc or http
	CAKey        = "bobbin.tls.ca"    // a PEM file
)

const (
	connectTimeout = 10 * time.Second
	replyTimeout   = 2 * time.Minute
	sessionCookie  = "hadoop.auth"
)

// Chosen reports whether the settings say to reach the cluster through its web ports alone.
func Chosen(settings auth.Settings) (bool, error) {
	switch transport := strings.TrimSpace(settings.Get(TransportKey)); strings.ToLower(transport) {
	case "", "rpc":
		return false, nil
	case "http":
		return true, nil
	default:
		return false, fmt.Errorf("%s is %q, and must be rpc or http", TransportKey, transport)
	}
}

// Client makes requests as one user. It connects on first use and is safe for concurrent use.
type Client struct {
	transport *Transport
	identity  *auth.Identity
	needsTLS  bool

	sessions sync.Map // cookies by scheme, host and port; a cookie jar would share them among ports
}

// New makes a client that trusts the CAs of CAKey, or else the system's. Dial may be nil.
func New(settings auth.Settings, identity *auth.Identity, dial ipc.Dialer) (*Client, error) {
	trust := &tls.Config{}
	if name := strings.TrimSpace(settings.Get(CAKey)); name != "" {
		certificates, err := os.ReadFile(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", CAKey, err)
		}
		if trust.RootCAs = x509.NewCertPool(); !trust.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s: %s holds no PEM certificate; `keytool -list -rfc` prints those of a Java trust store", CAKey, name)
		}
	}
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	transport := NewTransport(func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		return dial(ctx, network, address)
	}, replyTimeout)
	transport.TLSClientConfig, transport.TLSHandshakeTimeout = trust, connectTimeout
	protection := identity.Dress(ipc.ClientConfig{}, "").Protection
	return &Client{
		identity:  identity,
		needsTLS:  identity.Kerberized() && len(protection) > 0 && !slices.Contains(protection, ipc.Protections()[0]),
		transport: transport,
	}, nil
}

// Close ends the connections that are not in use.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

// nameUser adds the parameters that say who is calling, where no ticket does.
func (c *Client) nameUser(query url.Values) {
	user := c.identity.User
	if c.identity.Proxied() {
		query.Set("doAs", user)
		user = c.identity.Dress(ipc.ClientConfig{}, "").RealUser
	}
	if !c.identity.Kerberized() {
		query.Set("user.name", user)
	}
}

// send makes a request, under Kerberos in a session with the server. Its body must be one that can be sent again.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	if !c.identity.Kerberized() {
		return c.roundTrip(request)
	}
	server := request.URL.Scheme + "://" + request.URL.Host
	if cookie, ok := c.sessions.Load(server); ok {
		response, err := c.roundTrip(withHeader(request, "Cookie", cookie.(string)))
		if err != nil || response.StatusCode != http.StatusUnauthorized {
			return response, err
		}
		discard(response) // the session has expired
	}
	ticket, err := c.identity.Ticket(request.Context(), "HTTP", auth.CanonicalName(request.Context(), request.URL.Hostname()))
	if err != nil {
		return nil, refusal{err}
	}
	response, err := c.roundTrip(withHeader(request, "Authorization", "Negotiate "+base64.StdEncoding.EncodeToString(ticket)))
	if err != nil {
		return nil, err
	}
	for _, cookie := range response.Cookies() {
		if cookie.Name == sessionCookie && cookie.Value != "" {
			c.sessions.Store(server, (&http.Cookie{Name: cookie.Name, Value: cookie.Value, Quoted: cookie.Quoted}).String())
			return response, nil
		}
	}
	if response.StatusCode < http.StatusMultipleChoices {
		discard(response)
		return nil, refusal{errors.New("the server passed over the Kerberos ticket, and would act as an anonymous user")}
	}
	return response, nil
}

// refusal is a failure that no other try or server would mend.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// roundTrip follows no redirect, and gives errors without the URL, whose query can hold a token.
func (c *Client) roundTrip(request *http.Request) (*http.Response, error) {
	if c.needsTLS && request.URL.Scheme != "https" {
		return nil, refusal{errors.New("plain HTTP would give less than hadoop.rpc.protection asks for; the cluster's HTTP policy must allow HTTPS")}
	}
	response, err := c.transport.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, refusal{fmt.Errorf("%w; set %s to a PEM file with the certificate of the cluster's CA", err, CAKey)}
	}
	return response, err
}

func withHeader(request *http.Request, name, value string) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set(name, value)
	if request.GetBody != nil {
		request.Body, _ = request.GetBody() // of bytes in memory
	}
	return request
}

func discard(response *http.Response) {
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	response.Body.Close()
}
