// Package submitter submits MapReduce jobs to YARN, or runs them in this process, with no Hadoop install and no JVM.
// What it sends is right for Linux nodes whatever this machine runs.
package submitter

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/web"
)

const frameworkKey = "mapreduce.framework.name"

// Client submits jobs to one cluster. It connects on first use and is safe for concurrent use.
type Client struct {
	site *conf.Conf
	options
	identity *auth.Identity
	user     string
	files    *fs.Client
	rm       *yarn.Client // nil with the local framework
	web      *web.Client
	overHTTP bool
	host     func() (name, address string)

	submitted submittedJobs

	localJobs     sync.WaitGroup
	open          context.Context // ends with Close, and local jobs with it
	stopLocalJobs context.CancelFunc
}

// An Option changes how New sets up a client.
type Option func(*options)

type options struct {
	askedUser    string
	dial         func(ctx context.Context, network, address string) (net.Conn, error)
	log          io.Writer
	onProgress   func(mapreduce.Status)
	mimicWindows bool

	goos          string
	masterTimeout time.Duration
}

// WithUser submits as the named user, and not as conf.User.
func WithUser(name string) Option { return func(o *options) { o.askedUser = name } }

// WithDialer makes every connection through dial.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return func(o *options) { o.dial = dial }
}

// WithLog prints what Hadoop's client prints: the steps of a submission, then progress, failed tasks and counters.
// The tasks of a local job write their standard error there too. Without it the client is quiet.
func WithLog(w io.Writer) Option { return func(o *options) { o.log = &lockedWriter{w: w} } }

// WithProgress calls report when the progress of a job that is being waited for changes, in place of a line in the log.
func WithProgress(report func(mapreduce.Status)) Option {
	return func(o *options) { o.onProgress = report }
}

// MimicWindowsClient builds the launch context as Hadoop's own client does on Windows, with %VAR% and semicolons. That
// fails on Linux nodes unless mapreduce.app-submission.cross-platform is true.
func MimicWindowsClient() Option { return func(o *options) { o.mimicWindows = true } }

// New makes a client of the cluster that site describes. Its mapreduce.framework.name chooses between yarn and local.
func New(site *conf.Conf, chosen ...Option) (*Client, error) {
	c := &Client{site: site.Clone(), host: sync.OnceValues(thisHost)}
	c.options = options{dial: new(net.Dialer).DialContext, goos: runtime.GOOS, masterTimeout: masterTimeout}
	for _, option := range chosen {
		option(&c.options)
	}
	if err := c.connect(); err != nil {
		return nil, doctor.Explain(err, c.site)
	}
	c.open, c.stopLocalJobs = context.WithCancel(context.Background())
	return c, nil
}

// connect makes the clients, none of which dials before it is used.
func (c *Client) connect() (err error) {
	if c.identity, err = auth.New(c.site, c.askedUser, conf.User()); err != nil {
		return err
	}
	c.user = c.identity.User
	if c.overHTTP, err = web.Chosen(c.site); err != nil {
		return err
	}
	if c.web, err = web.New(c.site, c.identity, c.dial); err != nil {
		return err
	}
	if c.files, err = fs.New(c.site, fs.WithUser(c.askedUser), fs.WithDialer(c.dial)); err != nil {
		return err
	}
	switch r := c.site.Reader(); r.Trimmed(frameworkKey, "local") {
	case "local":
	case "yarn":
		c.rm, err = yarn.NewClient(c.site, yarn.WithUser(c.askedUser), yarn.WithDialer(c.dial))
	default:
		r.Reject(frameworkKey, errors.New("Cannot initialize Cluster: the framework must be local or yarn"))
		err = r.Err()
	}
	return err
}

// Close kills the local jobs that are still running, and ends the connections. Jobs on YARN go on.
func (c *Client) Close() error {
	c.stopLocalJobs()
	c.localJobs.Wait()
	if c.rm == nil {
		return c.files.Close()
	}
	return errors.Join(c.rm.Close(), c.web.Close(), c.files.Close())
}

// Run submits a job and waits for it. Unless the job succeeds there is an error; see [Handle.Wait].
// If ctx ends first, a local job is killed, and a job on YARN goes on, as it does when Hadoop's client is stopped.
func (c *Client) Run(ctx context.Context, job *mapreduce.Job) (mapreduce.Result, error) {
	handle, err := c.Submit(ctx, job)
	if err != nil {
		return mapreduce.Result{}, err
	}
	result, err := handle.Wait(ctx)
	if ctx.Err() != nil && c.rm == nil {
		err = cmp.Or(handle.Kill(context.WithoutCancel(ctx)), err)
	}
	return result, err
}
