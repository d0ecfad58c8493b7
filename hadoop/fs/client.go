// Package fs reads and writes HDFS and the local disk through one client, with Hadoop's rules for paths and globs.
//
// Errors keep the message of Hadoop's exception, and match os.ErrNotExist, os.ErrExist, os.ErrPermission and
// errors.ErrUnsupported under errors.Is.
package fs

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/web"
)

const (
	localScheme = "file"
	hdfsScheme  = "hdfs"
	umaskKey    = "fs.permissions.umask-mode"

	defaultNameNodePort = "8020"
	defaultRack         = "/default-rack"

	unsupportedFileSystem exception.Class = "org.apache.hadoop.fs.UnsupportedFileSystemException"
)

// store is one file system. Its paths are qualified, and its permissions have had the umask applied.
type store interface {
	stat(ctx context.Context, p Path) (Status, error)
	list(ctx context.Context, p Path, located bool) ([]Status, error)
	blocks(ctx context.Context, p Path) ([]Block, error)
	open(ctx context.Context, p Path) (File, error)
	create(ctx context.Context, p Path, options CreateOptions) (io.WriteCloser, error)
	append(ctx context.Context, p Path) (io.WriteCloser, error)
	mkdirs(ctx context.Context, p Path, permission Permission) error
	rename(ctx context.Context, from, to Path, overwrite bool) error
	delete(ctx context.Context, p Path, recursive bool) error
	setPermission(ctx context.Context, p Path, permission Permission) error
	setOwner(ctx context.Context, p Path, owner, group string) error
	setReplication(ctx context.Context, p Path, replication int) error
	setTimes(ctx context.Context, p Path, modified, accessed time.Time) error
	truncate(ctx context.Context, p Path, length int64) (done bool, err error)
	checkAccess(ctx context.Context, p Path, rights Permission) error
	close() error
}

// Client reaches every file system that a path can name. It connects on first use and is safe for concurrent use.
type Client struct {
	conf        *conf.Conf
	user        string
	identity    *auth.Identity
	dial        func(ctx context.Context, network, address string) (net.Conn, error)
	defaultFS   Path
	workingDir  Path // qualified; zero when each file system has its own
	noLocalDisk bool
	umask       Permission

	mu     sync.Mutex
	stores map[Path]store // by scheme and authority; nil once closed
}

// An Option changes how New sets up a client.
type Option func(*Client)

// WithUser acts on HDFS as the named user, and not as conf.User. Under Kerberos, the user who logs in is then a proxy.
func WithUser(name string) Option { return func(c *Client) { c.user = name } }

// WithDialer makes every connection, to NameNodes and to DataNodes, through dial.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return func(c *Client) { c.dial = dial }
}

// WithWorkingDir starts relative paths at dir. Without it they start at the home folder on HDFS, and at the process's
// working directory on the local disk.
func WithWorkingDir(dir Path) Option { return func(c *Client) { c.workingDir = dir } }

// WithoutLocalDisk makes file: paths act as on another machine, where no such file is and none can be made.
func WithoutLocalDisk() Option { return func(c *Client) { c.noLocalDisk = true } }

// New makes a client whose default file system is the configuration's fs.defaultFS.
func New(site *conf.Conf, options ...Option) (*Client, error) {
	c := &Client{conf: site.Clone(), stores: map[Path]store{}}
	for _, option := range options {
		option(c)
	}
	var err error
	if c.identity, err = auth.New(c.conf, c.user, conf.User()); err != nil {
		return nil, err
	}
	c.user = c.identity.User
	if c.dial == nil {
		c.dial = new(net.Dialer).DialContext
	}
	settings := site.Reader()
	defaultFS, umask := settings.String("fs.defaultFS", "file:///"), settings.String(umaskKey, "022")
	if err := settings.Err(); err != nil {
		return nil, err
	}
	if c.defaultFS, err = parseDefaultFS(strings.TrimSpace(defaultFS)); err != nil {
		return nil, err
	}
	if c.umask, err = parseUmask(strings.TrimSpace(umask)); err != nil {
		return nil, err
	}
	if dir := c.workingDir; dir != (Path{}) {
		c.workingDir = Path{}
		c.workingDir = c.Qualify(dir)
	}
	return c, nil
}

// parseDefaultFS also takes the old forms "local" and "host:port", as FileSystem.fixName does.
func parseDefaultFS(name string) (Path, error) {
	if name == "local" {
		name = "file:///"
	} else if !strings.Contains(name, "/") {
		name = "hdfs://" + name
	}
	root, err := ParsePath(name)
	if err != nil || root.Scheme == "" {
		return Path{}, exception.IllegalArgument.Errorf("No scheme in default FS: %s (fs.defaultFS)", name)
	}
	return rootOf(root), nil
}

func rootOf(p Path) Path {
	return Path{Scheme: strings.ToLower(p.Scheme), Authority: p.Authority, Path: "/"}
}

// User is the user that the client acts as.
func (c *Client) User() string { return c.user }

// Umask is what the client takes from the permissions of new files and folders.
func (c *Client) Umask() Permission { return c.umask }

// Home is the user's home folder on the default file system.
func (c *Client) Home() Path { return c.homeOn(c.defaultFS) }

func (c *Client) homeOn(root Path) Path {
	if root.IsLocal() {
		return localHome()
	}
	return rootOf(root).Join(c.conf.Reader().String("dfs.user.home.dir.prefix", "/user"), c.user)
}

// Qualify gives p a scheme, an authority where the file system has one, and an absolute path.
func (c *Client) Qualify(p Path) Path {
	if p.Scheme == "" && p.Authority == "" && !p.IsAbs() && c.workingDir.Scheme != "" {
		return c.workingDir.Join(p.Path)
	}
	if p.Scheme == "" {
		p.Scheme = c.defaultFS.Scheme
	}
	if p.Authority == "" && strings.EqualFold(p.Scheme, c.defaultFS.Scheme) {
		p.Authority = c.defaultFS.Authority
	}
	switch {
	case p.IsAbs():
		return p
	case p.IsLocal() && p.Authority == "":
		return LocalPath(p.OSPath())
	}
	return c.homeOn(p).Join(p.Path)
}

// Close ends every connection. Files that are still open fail from then on.
func (c *Client) Close() error {
	c.mu.Lock()
	stores := c.stores
	c.stores = nil
	c.mu.Unlock()
	var err error
	for _, s := range stores {
		err = errors.Join(err, s.close())
	}
	return err
}

// resolve qualifies p and finds its file system.
func (c *Client) resolve(ctx context.Context, p Path) (store, Path, error) {
	if ctx.Err() != nil {
		return nil, p, context.Cause(ctx)
	}
	p = c.Qualify(p)
	root := rootOf(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stores == nil {
		return nil, p, errClosed()
	}
	if s, ok := c.stores[root]; ok {
		return s, p, nil
	}
	s, err := c.newStore(p)
	if err == nil {
		c.stores[root] = s
	}
	return s, p, err
}

// onHDFS is resolve for a feature that the local disk lacks.
func (c *Client) onHDFS(ctx context.Context, p Path, feature string) (*nameNode, Path, error) {
	s, p, err := c.resolve(ctx, p)
	n, ok := s.(*nameNode)
	if _, overHTTP := s.(*webHDFS); overHTTP {
		err = exception.UnsupportedOperation.Errorf("bobbin does not support %s over WebHDFS: %s", feature, p)
	} else if err == nil && !ok {
		err = exception.UnsupportedOperation.Errorf("The local file system doesn't support %s: %s", feature, p)
	}
	return n, p, err
}

func (c *Client) newStore(p Path) (store, error) {
	if p.IsLocal() {
		return newLocalDisk(c, p)
	}
	overHTTP, err := web.Chosen(c.conf)
	switch scheme := strings.ToLower(p.Scheme); {
	case err != nil:
		return nil, err
	case scheme == webScheme, scheme == secureWebScheme, scheme == hdfsScheme && overHTTP:
		return newWebHDFS(c, p)
	case scheme == hdfsScheme:
		return newNameNode(c, p)
	}
	return nil, unsupportedError{unsupportedFileSystem.Errorf(
		"No FileSystem for scheme %q: bobbin has hdfs, webhdfs, swebhdfs and file", p.Scheme)}
}

// unsupportedError makes an exception of any class match errors.ErrUnsupported.
type unsupportedError struct{ error }

func (e unsupportedError) Unwrap() []error { return []error{e.error, errors.ErrUnsupported} }

func errClosed() error { return exception.IO.Errorf("Filesystem closed") }

// canonicalRoot is the same for every spelling of a file system's name.
func canonicalRoot(p Path) Path {
	root := rootOf(p)
	root.Authority = withoutDefaultPort(strings.ToLower(root.Authority))
	return root
}
