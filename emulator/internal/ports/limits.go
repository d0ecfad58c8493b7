package ports

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/ipc"
)

const (
	// maxConnections is for a port on which Hadoop sets no limit.
	maxConnections = 10_000

	rpcConnectionsKey = "ipc.server.max.connections"
	transfersKey      = "dfs.datanode.max.transfer.threads"
)

// limits are what a client may ask of a port.
type limits struct {
	rpc                       ipc.Limits
	rpcConnections, transfers int
	webHeader                 int
	webIdle                   time.Duration // 0 for no limit
}

// readLimits takes nil for Hadoop's defaults.
func readLimits(site *conf.Conf) (limits, error) {
	if site == nil {
		site = conf.New()
	}
	settings := site.Reader()
	return limits{
		rpc: ipc.Limits{
			MaxRequest:    settings.Int("ipc.maximum.data.length", 0),
			IdleThreshold: settings.Int("ipc.client.idlethreshold", 0),
			MaxIdle:       2 * settings.Duration("ipc.client.connection.maxidletime", 0),
			WriteTimeout:  settings.DurationIn("ipc.server.purge.interval", time.Minute, 0),
		},
		rpcConnections: settings.Int(rpcConnectionsKey, 0),
		transfers:      settings.Int(transfersKey, 0),
		webHeader:      settings.Int("hadoop.http.max.request.header.size", 64<<10),
		webIdle:        max(0, settings.Duration("hadoop.http.idle_timeout.ms", 0)),
	}, settings.Err()
}

// capacity is how many connections the port takes at once, and what says so.
func (p *port) capacity() (most int, source string) {
	switch limits := p.set.limits; {
	case p.set.config.OnePort || p.routes != nil:
	case p.transfer != nil && limits.transfers > 0:
		return limits.transfers, transfersKey
	case p.transfer == nil && limits.rpcConnections > 0:
		return limits.rpcConnections, rpcConnectionsKey
	}
	return maxConnections, "the emulator"
}

// dropStalled ends a request whose body does not arrive, or whose reply is not read, as Jetty does. WebHDFS is spared:
// the DataNode's server lets a file come from, or go to, a program of any slowness.
func (l limits) dropStalled(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.webIdle > 0 && !strings.HasPrefix(r.URL.Path, "/webhdfs/") {
			timed := timedReply{w, l.webIdle}
			if r.Body != http.NoBody {
				body := &timedBody{ReadCloser: r.Body, reply: timed}
				body.renew() // net/http itself reads what a handler leaves
				defer body.ended.Store(true)
				r = r.WithContext(r.Context())
				r.Body = body
			}
			defer timed.renew() // for what is still in the buffer
			w = timed
		}
		next.ServeHTTP(w, r)
	})
}

// timedBody counts only the time that is spent waiting for the client, and not that of a call which a fault delays.
type timedBody struct {
	io.ReadCloser
	reply timedReply
	ended atomic.Bool // from then on net/http lifts the deadline, and a new one would cancel a request
}

func (b *timedBody) renew() {
	if !b.ended.Load() {
		_ = http.NewResponseController(b.reply).SetReadDeadline(time.Now().Add(b.reply.patience)) // else the read fails
	}
}

func (b *timedBody) Read(p []byte) (int, error) {
	b.renew()
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		b.ended.Store(true)
	}
	return n, err
}

type timedReply struct {
	http.ResponseWriter
	patience time.Duration
}

func (w timedReply) renew() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.patience)) // else the write fails
}

func (w timedReply) Write(p []byte) (int, error) {
	w.renew()
	return w.ResponseWriter.Write(p)
}

// Unwrap is for http.ResponseController.
func (w timedReply) Unwrap() http.ResponseWriter { return w.ResponseWriter }
