// Package flink submits Flink jobs to YARN and controls them, for Flink 1.14 to 2.2. It builds the launch context that
// Flink's own client builds on Linux, whatever OS it runs on. Only per-job mode and [Client.Info] need Java.
package flink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/web"
)

// Mode is a way to run Flink on YARN, under the name that execution.target has for it.
type Mode string

// The modes.
const (
	Application Mode = "yarn-application" // a cluster for one program, whose main runs in the JobManager
	PerJob      Mode = "yarn-per-job"     // a cluster for each job of a program, whose main runs here; gone in Flink 2
	Session     Mode = "yarn-session"     // a cluster that waits for jobs
)

// Client deploys Flink clusters on one YARN cluster. It is safe for concurrent use.
type Client struct {
	options
	site     *conf.Conf
	identity *auth.Identity
	config   *Config
	files    *fs.Client
	rm       *yarn.Client
	web      *http.Client
}

// Option changes how a [Client] works.
type Option func(*options)

type options struct {
	user         string
	dial         func(ctx context.Context, network, address string) (net.Conn, error)
	log          io.Writer
	mimicWindows bool
}

// WithUser names the user to act as, instead of [conf.User]. Under Kerberos, the user who logs in is then a proxy.
func WithUser(name string) Option { return func(o *options) { o.user = name } }

// WithDialer opens every connection with dial instead of over TCP.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return func(o *options) { o.dial = dial }
}

// WithLog writes a line to w for each step of a deployment.
func WithLog(w io.Writer) Option { return func(o *options) { o.log = w } }

// MimicWindowsClient builds the class path as Flink's own client does on Windows, with semicolons and %VARIABLES%.
// A Linux node then cannot find the JobManager's main class (FLINK-17858).
func MimicWindowsClient() Option { return func(o *options) { o.mimicWindows = true } }

// New makes a client, without connecting. The keys flink.hadoop.* and flink.yarn.* of config are laid over site.
// Later changes to either do not reach the client.
func New(site *conf.Conf, config *Config, choices ...Option) (*Client, error) {
	c := &Client{site: site.Clone(), config: config.clone()}
	c.options = options{dial: (&net.Dialer{Timeout: connectTimeout}).DialContext, log: io.Discard}
	for _, choose := range choices {
		choose(&c.options)
	}
	for key, value := range config.under("flink.hadoop.") {
		c.site.SetFrom(key, value, "flink.hadoop."+key)
	}
	for key, value := range config.under("flink.yarn.") {
		c.site.SetFrom("yarn."+key, value, "flink.yarn."+key)
	}
	err := config.applyLogin(c.site)
	if err != nil {
		return nil, err
	}
	if c.identity, err = auth.New(c.site, c.user, conf.User()); err != nil {
		return nil, err
	}
	if c.rm, err = yarn.NewClient(c.site, yarn.WithUser(c.user), yarn.WithDialer(c.dial)); err != nil {
		return nil, err
	}
	if c.files, err = fs.New(c.site, fs.WithUser(c.user), fs.WithDialer(c.dial)); err != nil {
		return nil, err
	}
	c.web = &http.Client{Transport: web.NewTransport(c.dial, replyTimeout)}
	return c, nil
}

// Conf returns a copy of the Hadoop configuration that the client uses, with Flink's keys laid over it.
func (c *Client) Conf() *conf.Conf { return c.site.Clone() }

// Close ends the client's connections. Its clusters run on.
func (c *Client) Close() error {
	c.web.CloseIdleConnections()
	return errors.Join(c.rm.Close(), c.files.Close())
}

func (c *Client) logf(format string, args ...any) { fmt.Fprintf(c.log, format+"\n", args...) }

// unsupported makes an error that matches errors.ErrUnsupported.
func unsupported(format string, args ...any) error {
	return exception.UnsupportedOperation.Errorf(format, args...)
}
