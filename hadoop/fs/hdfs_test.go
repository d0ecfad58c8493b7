package fs_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

var (
	oldFile = fs.Path{Path: "/old"}
	newFile = fs.Path{Path: "/new"}
)

// withDataNode gives a client whose connections to the DataNode come from dial, and a cluster that holds oldFile.
func withDataNode(t *testing.T, settings map[string]string, dial func(address string) (net.Conn, error)) (_ *fs.Client, address string) {
	site := emulator.StartT(t, emulator.Config{}).Conf()
	require.NoError(t, newClient(t, site).WriteFile(t.Context(), oldFile, make([]byte, 300_000), fs.CreateOptions{}))
	for key, value := range settings { // only now, or a short time-out would hold for that write too
		site.Set(key, value)
	}
	address = site.Get("dfs.datanode.address")
	return newClient(t, site, fs.WithDialer(func(_ context.Context, network, to string) (net.Conn, error) {
		if to == address {
			return dial(to)
		}
		return net.Dial(network, to)
	})), address
}

// silent is a DataNode that takes the request, calls heard, and never answers.
func silent(heard func()) func(string) (net.Conn, error) {
	return func(string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			_, _ = far.Read(make([]byte, 1))
			heard()
			_, _ = io.Copy(io.Discard, far)
		}()
		return near, nil
	}
}

func TestUnreachableDataNodeIsNamed(t *testing.T) {
	files, address := withDataNode(t, nil, func(string) (net.Conn, error) { return nil, errors.New("no route") })
	_, readErr := files.ReadFile(t.Context(), oldFile)
	_, sumErr := files.Checksum(t.Context(), oldFile)
	for _, err := range []error{readErr, sumErr, files.WriteFile(t.Context(), newFile, []byte("x"), fs.CreateOptions{})} {
		assert.ErrorContains(t, err, "cannot reach the DataNode at "+address+": no route")
	}
}

func TestSilentDataNodeTimesOut(t *testing.T) {
	files, address := withDataNode(t, map[string]string{"dfs.client.socket-timeout": "20"}, silent(func() {}))
	_, err := files.ReadFile(t.Context(), oldFile)
	assert.ErrorContains(t, err, address+" was silent")
}

func TestContextEndsBlockedTransfers(t *testing.T) {
	var cancel context.CancelFunc
	files, _ := withDataNode(t, nil, silent(func() { cancel() }))
	for _, transfer := range []func(context.Context) error{
		func(ctx context.Context) error { _, err := files.ReadFile(ctx, oldFile); return err },
		func(ctx context.Context) error { return files.WriteFile(ctx, newFile, []byte("x"), fs.CreateOptions{}) },
	} {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		assert.ErrorIs(t, transfer(ctx), context.Canceled)
		cancel()
	}
}

type cutConn struct {
	net.Conn
	left io.Reader
}

func (c cutConn) Read(b []byte) (int, error) { return c.left.Read(b) }

func TestLostConnectionIsNoEndOfFile(t *testing.T) {
	files, address := withDataNode(t, nil, func(address string) (net.Conn, error) {
		conn, err := net.Dial("tcp", address)
		return cutConn{conn, io.LimitReader(conn, 100)}, err
	})
	_, err := files.ReadFile(t.Context(), oldFile)
	assert.ErrorContains(t, err, address+" closed the connection")
}

func TestCloseEndsOpenFiles(t *testing.T) {
	before := goleak.IgnoreCurrent()
	cluster, err := emulator.Start(t.Context(), emulator.Config{})
	require.NoError(t, err)
	files, data := newClient(t, cluster.Conf()), bytes.Repeat([]byte("x"), 100_000)
	require.NoError(t, files.WriteFile(t.Context(), oldFile, data, fs.CreateOptions{}))
	reader, err := files.Open(t.Context(), oldFile)
	require.NoError(t, err)
	writer, err := files.Create(t.Context(), newFile, fs.CreateOptions{})
	require.NoError(t, err)
	_, err = io.CopyN(writer, reader, 70_000)
	require.NoError(t, err)

	require.NoError(t, errors.Join(files.Close(), cluster.Close()))
	goleak.VerifyNone(t, before)
	assert.ErrorContains(t, writer.Close(), "Filesystem closed")
	_, err = io.ReadAll(reader)
	assert.ErrorContains(t, err, "Filesystem closed")
}

func TestErrorsKeepHadoopsClassAndMessage(t *testing.T) {
	files := newClient(t, emulator.StartT(t, emulator.Config{}).Conf(), fs.WithUser("eve"))
	err := files.WriteFile(t.Context(), newFile, nil, fs.CreateOptions{})
	assert.ErrorIs(t, err, os.ErrPermission)
	assert.True(t, exception.AccessControl.Matches(err))
	assert.ErrorContains(t, err, "Permission denied: user=eve, access=WRITE")
}

// The emulator has neither feature, so a small NameNode stands for a cluster that has.
func TestEncryptedAndErasureCodedFilesAreRefused(t *testing.T) {
	server := ipc.NewServer(ipc.ServerConfig{Protocols: []ipc.Protocol{{
		Name: "org.apache.hadoop.hdfs.protocol.ClientProtocol",
		Methods: map[string]ipc.Method{
			"getBlockLocations": ipc.Handle(func(_ context.Context, _ *ipc.Call, request *hdfspb.PathRequest) (*hdfspb.GetBlockLocationsResponse, error) {
				located, field := new(hdfspb.LocatedBlocks), map[string]protowire.Number{"/encryption": 6, "/erasure": 7}[request.GetPath()]
				located.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), nil))
				return &hdfspb.GetBlockLocationsResponse{Locations: located}, nil
			}),
			"getServerDefaults": ipc.Handle(func(context.Context, *ipc.Call, *hdfspb.Empty) (*hdfspb.Empty, error) { return new(hdfspb.Empty), nil }),
			"create": ipc.Handle(func(context.Context, *ipc.Call, *hdfspb.CreateRequest) (*hdfspb.Empty, error) {
				return nil, exception.Class("org.apache.hadoop.hdfs.UnknownCryptoProtocolVersionException").Errorf("none")
			}),
		},
	}}})
	files := newClient(t, conf.FromMap(map[string]string{"fs.defaultFS": "hdfs://nn"}),
		fs.WithDialer(func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go server.ServeConn(t.Context(), far)
			return near, nil
		}))
	for name, cause := range map[string]string{"/encryption": "encryption zone", "/erasure": "erasure coded"} {
		_, err := files.Open(t.Context(), fs.Path{Path: name})
		assert.ErrorIs(t, err, errors.ErrUnsupported)
		assert.ErrorContains(t, err, cause)
	}
	assert.ErrorContains(t, files.WriteFile(t.Context(), newFile, nil, fs.CreateOptions{}), "encryption zone")
}

func TestTrashKeepsEveryDeletionOfAName(t *testing.T) {
	site := emulator.StartT(t, emulator.Config{Settings: map[string]string{"fs.trash.interval": "60"}}).Conf()
	site.Set("fs.trash.interval", "0") // the NameNode's value wins
	files, kept := newClient(t, site), map[fs.Path]string{}
	for i, name := range []string{"/a", "/a", "/a/b"} {
		text := strings.Repeat("x", i)
		require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: name}, []byte(text), fs.CreateOptions{}))
		moved, err := files.MoveToTrash(t.Context(), fs.Path{Path: name})
		require.NoError(t, err)
		require.True(t, files.Home().Join(".Trash/Current").Contains(moved), moved)
		kept[moved] = text
	}
	require.Len(t, kept, 3)
	for place, text := range kept {
		data, err := files.ReadFile(t.Context(), place)
		require.NoError(t, err)
		assert.Equal(t, text, string(data))
	}
}
