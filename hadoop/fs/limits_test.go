package fs_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestReadGoesOnWhereTheDataNodeHungUp(t *testing.T) {
	site, data := emulator.StartT(t, emulator.Config{}).Conf(), bytes.Repeat([]byte("warp and weft"), 30_000)
	require.NoError(t, newClient(t, site).WriteFile(t.Context(), oldFile, data, fs.CreateOptions{}))
	for transport, key := range map[string]string{"rpc": "dfs.datanode.address", "http": "dfs.datanode.http.address"} {
		site.Set("bobbin.transport", transport)
		dataNode := site.Get(key)
		got, err := newClient(t, site, fs.WithDialer(func(_ context.Context, network, to string) (net.Conn, error) {
			conn, err := net.Dial(network, to)
			if to == dataNode {
				conn = cutConn{conn, io.LimitReader(conn, 100_000)}
			}
			return conn, err
		})).ReadFile(t.Context(), oldFile)
		require.NoError(t, err, transport)
		assert.True(t, bytes.Equal(data, got), transport)
	}
}

func TestBytesOfATornPacketAreReadAgain(t *testing.T) {
	site, data := emulator.StartT(t, emulator.Config{}).Conf(), bytes.Repeat([]byte("warp and weft"), 3000)
	require.NoError(t, newClient(t, site).WriteFile(t.Context(), oldFile, data, fs.CreateOptions{}))
	var torn atomic.Bool
	file, err := newClient(t, site, fs.WithDialer(func(_ context.Context, network, to string) (net.Conn, error) {
		conn, err := net.Dial(network, to)
		if to == site.Get("dfs.datanode.address") && !torn.Swap(true) {
			conn = cutConn{conn, io.MultiReader(io.LimitReader(conn, 5000), bytes.NewBufferString("corrupt"))}
		}
		return conn, err
	})).Open(t.Context(), oldFile)
	require.NoError(t, err)
	defer file.Close()
	got := make([]byte, len(data))
	_, err = io.ReadFull(file, got)
	require.NoError(t, err)
	assert.True(t, torn.Load() && bytes.Equal(data, got))
}

func TestAWebReadDoesNotGoOnInAnotherFile(t *testing.T) {
	site := emulator.StartT(t, emulator.Config{}).Conf()
	writer := newClient(t, site)
	require.NoError(t, writer.WriteFile(t.Context(), oldFile, make([]byte, 30_000), fs.CreateOptions{}))
	site = site.Clone()
	site.Set("bobbin.transport", "http")
	file, err := newClient(t, site, fs.WithDialer(func(_ context.Context, network, to string) (net.Conn, error) {
		conn, err := net.Dial(network, to)
		if to == site.Get("dfs.datanode.http.address") {
			conn = cutConn{conn, io.LimitReader(conn, 10_000)}
		}
		return conn, err
	})).Open(t.Context(), oldFile)
	require.NoError(t, err)
	defer file.Close()
	_, err = io.ReadFull(file, make([]byte, 5000))
	require.NoError(t, err)
	require.NoError(t, writer.WriteFile(t.Context(), oldFile, make([]byte, 40_000), fs.CreateOptions{Overwrite: true}))
	_, err = io.ReadAll(file)
	assert.ErrorContains(t, err, "changed while it was being read")
}

func TestLengthsFromADataNodeAreNotTrusted(t *testing.T) {
	limittest.Cap(t)
	const (
		accepted = "\x0d\x08\x00\x22\x09\x0a\x05\x08\x02\x10\x80\x04\x10\x00" // CRC32C over 512 bytes
		packet   = "\x00\x00\x00\x04\x00\x19\x09\x00\x00\x00\x00\x00\x00\x00\x00\x11\x00\x00\x00\x00\x00\x00\x00\x00\x18\x00\x25"
	)
	for answer, want := range map[string]string{
		"\xff\xff\xff\xff\x07":                 "Could not obtain block",
		accepted + packet + "\x00\x00\x00\x80": "malformed",
		accepted + packet + "\xff\xff\xff\x7f": "closed the connection",
	} {
		files, _ := withDataNode(t, nil, func(address string) (net.Conn, error) {
			conn, err := net.Dial("tcp", address)
			return cutConn{conn, bytes.NewBufferString(answer)}, err
		})
		_, err := files.ReadFile(t.Context(), oldFile)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzWebHDFSReplies checks that no reply makes the client crash.
func FuzzWebHDFSReplies(f *testing.F) {
	const status = `{"pathSuffix":"a","type":"FILE","length":1,"permission":"644"}`
	f.Add(`{"FileStatus":` + status + `,"BlockLocations":{"BlockLocation":[{"hosts":["a"],"length":1},null]}}`)
	f.Add(`{"FileStatus":{"type":"DIRECTORY"},"DirectoryListing":{"remainingEntries":1,"partialListing":{"FileStatuses":{"FileStatus":[` + status + `]}}}}`)
	var reply atomic.Value
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) > 8 { // a listing could go on for ever
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = io.WriteString(w, reply.Load().(string))
	}))
	defer server.Close()
	files, err := fs.New(conf.FromMap(map[string]string{"fs.defaultFS": "webhdfs://" + server.Listener.Addr().String()}))
	require.NoError(f, err)
	defer files.Close()
	f.Fuzz(func(t *testing.T, text string) {
		reply.Store(text)
		calls.Store(0)
		_, _ = files.Stat(t.Context(), oldFile)
		_, _ = files.ListLocated(t.Context(), oldFile)
	})
}
