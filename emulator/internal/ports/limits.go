package ports

import (
	"net/http"
	"strings"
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
				_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(l.webIdle)) // net/http lifts it at the body's end
			}
			defer timed.renew() // for what is still in the buffer
			w = timed
		}
		next.ServeHTTP(w, r)
	})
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
