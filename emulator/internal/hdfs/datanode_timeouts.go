package hdfs

import (
	"net"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// timeouts are how long the DataNode waits for a client, or 0 for ever. They run on the machine's clock, as the
// clients' heartbeats do.
type timeouts struct{ read, write, keepAlive time.Duration }

func readTimeouts(settings *conf.Reader) timeouts {
	t := timeouts{
		read:      settings.Duration("dfs.client.socket-timeout", 0),
		write:     settings.Duration("dfs.datanode.socket.write.timeout", 0),
		keepAlive: max(time.Nanosecond, settings.Duration("dfs.datanode.socket.reuse.keepalive", 0)), // 0 means no reuse
	}
	if t.read > 0 { // a test shortens it for its clients, and Go's writers beat every 30 s whatever it is
		t.read = max(t.read, time.Minute)
	}
	return t
}

func deadline(timeout time.Duration) time.Time {
	if timeout <= 0 {
		return time.Time{}
	}
	return time.Now().Add(timeout)
}

func (t *transfer) Read(p []byte) (int, error) {
	_ = t.conn.SetReadDeadline(deadline(t.patience)) // a closed connection fails just below
	return t.conn.Read(p)
}

func (t *transfer) send(pieces net.Buffers) error {
	_ = t.conn.SetWriteDeadline(deadline(t.timeouts.write))
	_, err := pieces.WriteTo(t.conn)
	return err
}
