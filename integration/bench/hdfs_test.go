//go:build hadoop

package bench

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const (
	hdfsClients   = 4
	smallFileSize = 4 << 10
	bigFileSize   = 256 << 20
)

// hdfsLoad is colinmarc/hdfs at work in one folder of a cluster.
type hdfsLoad struct {
	b       *testing.B
	clients []*hdfs.Client
	dir     string
	data    []byte
	batch   int // keeps the names of each run apart
}

func newHDFSLoad(b *testing.B, c *clusters.Cluster, data []byte) *hdfsLoad {
	l := &hdfsLoad{b: b, dir: c.TempDir(b).Path, data: data}
	for range hdfsClients {
		address := strings.TrimPrefix(c.Conf.Get("fs.defaultFS"), "hdfs://")
		client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{address}, User: conf.User()})
		require.NoError(b, err)
		b.Cleanup(func() { client.Close() })
		l.clients = append(l.clients, client)
	}
	for i := range hdfsClients {
		require.NoError(b, l.write(l.clients[i], l.name("small", i), smallFileSize))
	}
	return l
}

func (l *hdfsLoad) name(kind string, i int) string { return fmt.Sprintf("%s/%s-%d", l.dir, kind, i) }

// rate has the clients share a number of calls, and returns the calls per second.
func (l *hdfsLoad) rate(calls int, call func(*hdfs.Client, int) error) float64 {
	l.batch += calls
	var group errgroup.Group
	took := timed(func() {
		for first, client := range l.clients {
			group.Go(func() (err error) {
				for i := first; i < calls && err == nil; i += hdfsClients {
					err = call(client, l.batch+i)
				}
				return err
			})
		}
		require.NoError(l.b, group.Wait())
	})
	return float64(calls) / took.Seconds()
}

func (l *hdfsLoad) write(client *hdfs.Client, name string, size int) error {
	w, err := client.Create(name)
	if err != nil {
		return err
	}
	for offset := 0; offset < size && err == nil; offset += 64 << 10 {
		_, err = w.Write(l.data[offset:min(size, offset+64<<10)])
	}
	if err != nil {
		return err
	}
	// Hadoop may not have heard from the DataNode yet, and the library leaves asking again to its caller.
	for err = w.Close(); hdfs.IsErrReplicating(err); err = w.Close() {
		time.Sleep(200 * time.Microsecond)
	}
	return err
}

// read fills buffer, which has the size of the file.
func (l *hdfsLoad) read(client *hdfs.Client, name string, buffer []byte) error {
	r, err := client.Open(name)
	if err != nil {
		return err
	}
	_, err = io.ReadFull(r, buffer)
	return errors.Join(err, r.Close())
}

func (l *hdfsLoad) makeFolders() float64 {
	return l.rate(20_000, func(c *hdfs.Client, i int) error { return c.Mkdir(l.name("folder", i), 0o755) })
}

func (l *hdfsLoad) stat() float64 {
	return l.rate(50_000, func(c *hdfs.Client, i int) error {
		info, err := c.Stat(l.name("small", i%hdfsClients))
		if err == nil && info.Size() != smallFileSize {
			return fmt.Errorf("%s has %d bytes", info.Name(), info.Size())
		}
		return err
	})
}

func (l *hdfsLoad) writeSmall() float64 {
	return l.rate(1000, func(c *hdfs.Client, i int) error { return l.write(c, l.name("written", i), smallFileSize) })
}

func (l *hdfsLoad) readSmall() float64 {
	return l.rate(3000, func(c *hdfs.Client, i int) error {
		buffer := make([]byte, smallFileSize)
		err := l.read(c, l.name("small", i%hdfsClients), buffer)
		if err == nil && !bytes.Equal(buffer, l.data[:smallFileSize]) {
			return errors.New("read other bytes than were written")
		}
		return err
	})
}

func (l *hdfsLoad) writeBig() float64 {
	require.NoError(l.b, l.clients[0].RemoveAll(l.name("big", 0)))
	took := timed(func() { require.NoError(l.b, l.write(l.clients[0], l.name("big", 0), bigFileSize)) })
	return bigFileSize / 1e6 / took.Seconds()
}

// readBig reads through a small buffer, as a program would, and then once more to check the bytes.
func (l *hdfsLoad) readBig() float64 {
	if _, err := l.clients[0].Stat(l.name("big", 0)); err != nil {
		l.writeBig()
	}
	copyTo := func(w io.Writer) {
		r, err := l.clients[0].Open(l.name("big", 0))
		require.NoError(l.b, err)
		defer r.Close()
		_, err = io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, 1<<20))
		require.NoError(l.b, err)
	}
	took, sum := timed(func() { copyTo(io.Discard) }), crc32.NewIEEE()
	copyTo(sum)
	require.Equal(l.b, crc32.ChecksumIEEE(l.data), sum.Sum32())
	return bigFileSize / 1e6 / took.Seconds()
}

func BenchmarkHDFS(b *testing.B) {
	data := make([]byte, bigFileSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, row := range []struct {
		name, work, unit string
		goal             float64
		measure          func(*hdfsLoad) float64
	}{
		{"Mkdir", "make a folder", "/s", 5, (*hdfsLoad).makeFolders},
		{"Stat", "stat", "/s", 2, (*hdfsLoad).stat},
		{"WriteSmall", "write a 4 KB file", "/s", 10, (*hdfsLoad).writeSmall},
		{"ReadSmall", "read a 4 KB file", "/s", 2, (*hdfsLoad).readSmall},
		{"WriteBig", "write 256 MB, one client", " MB/s", 2, (*hdfsLoad).writeBig},
		{"ReadBig", "read 256 MB, one client", " MB/s", 1, (*hdfsLoad).readBig},
	} {
		b.Run(row.name, func(b *testing.B) {
			// The first run warms the JVM up; the best of the next three counts, on both sides.
			best := func(c *clusters.Cluster) float64 {
				l := newHDFSLoad(b, c, data)
				row.measure(l)
				return max(row.measure(l), row.measure(l), row.measure(l))
			}
			reportRates(b, "HDFS: "+row.work, best(clusters.Real(b)), best(clusters.Emulator(b, emulator.Config{})), row.unit, row.goal)
		})
	}
}
