package fs_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const deadHost = "dead.invalid"

type forward func(ctx context.Context, method string, request, response proto.Message) error

// behindProxy gives a client whose NameNode has one method replaced, and for whom deadHost is down.
func behindProxy(t *testing.T, site *conf.Conf, name string, replace func(forward) ipc.Method) *fs.Client {
	const protocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol"
	address := newClient(t, site).Home().Authority
	behind := ipc.NewClient(ipc.ClientConfig{Addresses: []string{address}, Protocol: protocol, User: conf.User()})
	t.Cleanup(func() { behind.Close() })
	methods := map[string]ipc.Method{name: replace(behind.Call)}
	for _, name := range []string{"getServerDefaults", "getFileInfo", "create", "append", "abandonBlock", "complete"} {
		methods[name] = ipc.Handle(func(ctx context.Context, _ *ipc.Call, request *hdfspb.Empty) (*hdfspb.Empty, error) {
			response := new(hdfspb.Empty) // both keep the fields that they do not know
			return response, behind.Call(ctx, name, request, response)
		})
	}
	nameNode := ipc.NewServer(ipc.ServerConfig{Protocols: []ipc.Protocol{{Name: protocol, Methods: methods}}})
	return newClient(t, site, fs.WithDialer(func(_ context.Context, network, to string) (net.Conn, error) {
		if host, _, _ := net.SplitHostPort(to); host == deadHost {
			return nil, errors.New("no route")
		} else if to != address {
			return net.Dial(network, to)
		}
		near, far := net.Pipe()
		go nameNode.ServeConn(t.Context(), far)
		return near, nil
	}))
}

// withDeadDataNode gives a client whose NameNode puts a DataNode that is down second in the pipeline of each block from
// the given one on, unless it is excluded. The emulator's own DataNode refuses such a pipeline.
func withDeadDataNode(t *testing.T, site *conf.Conf, fromBlock int) *fs.Client {
	t.Cleanup(func() { assert.Less(t, fromBlock, -1, "a block was asked for again") })
	return behindProxy(t, site, "addBlock", func(call forward) ipc.Method {
		return ipc.Handle(func(ctx context.Context, _ *ipc.Call, request *hdfspb.AddBlockRequest) (*hdfspb.LocatedBlockResponse, error) {
			response, excluded := new(hdfspb.LocatedBlockResponse), len(request.Excluded) > 0
			request.Excluded = slices.DeleteFunc(request.Excluded, func(n *hdfspb.DataNode) bool { return n.Id.GetIp() == deadHost })
			err := call(ctx, "addBlock", request, response)
			if fromBlock--; err == nil && fromBlock < 0 && !excluded {
				dead := proto.CloneOf(response.Block.Nodes[0])
				dead.Id.Ip = new(deadHost)
				response.Block.Nodes = append(response.Block.Nodes, dead)
			}
			return response, err
		})
	})
}

func TestAReadFollowsABlockThatHasMovedButNotIntoAnotherFile(t *testing.T) {
	site := emulator.StartT(t, emulator.Config{}).Conf()
	write := func(text string) {
		require.NoError(t, newClient(t, site).WriteFile(t.Context(), oldFile, []byte(text), fs.CreateOptions{Overwrite: true}))
	}
	openBeforeTheMove := func() fs.File {
		var moved atomic.Bool
		file, err := behindProxy(t, site, "getBlockLocations", func(call forward) ipc.Method {
			return ipc.Handle(func(ctx context.Context, _ *ipc.Call, request *hdfspb.Empty) (*hdfspb.GetBlockLocationsResponse, error) {
				response := new(hdfspb.GetBlockLocationsResponse)
				err := call(ctx, "getBlockLocations", request, response)
				if err == nil && !moved.Swap(true) {
					response.Locations.Blocks[0].Nodes[0].Id.Ip = new(deadHost)
				}
				return response, err
			})
		}).Open(t.Context(), oldFile)
		require.NoError(t, err)
		return file
	}
	write("old")
	text, err := io.ReadAll(openBeforeTheMove())
	require.NoError(t, err)
	assert.Equal(t, "old", string(text))

	file := openBeforeTheMove()
	write("new")
	_, err = io.ReadAll(file)
	assert.ErrorContains(t, err, deadHost)
}

func TestAWriteGoesRoundADeadDataNodeDownThePipeline(t *testing.T) {
	const blockSize = 100 << 10 // a piece of a write then straddles two blocks
	site := emulator.StartT(t, emulator.Config{Settings: map[string]string{"dfs.namenode.fs-limits.min-block-size": "0"}}).Conf()
	site.Set("dfs.blocksize", "100k")
	files, data := newClient(t, site), make([]byte, 4*blockSize+7)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	holdsData := func(t *testing.T) {
		stored, err := files.ReadFile(t.Context(), newFile)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(data, stored))
		require.NoError(t, files.Delete(t.Context(), newFile, false))
	}
	for fromBlock := range 3 {
		require.NoError(t, withDeadDataNode(t, site, fromBlock).WriteFile(t.Context(), newFile, data, fs.CreateOptions{}))
		holdsData(t)
	}
	for _, before := range []int{0, 1000, blockSize} {
		require.NoError(t, files.WriteFile(t.Context(), newFile, data[:before], fs.CreateOptions{}))
		w, err := withDeadDataNode(t, site, 0).Append(t.Context(), newFile)
		require.NoError(t, err)
		_, err = w.Write(data[before:])
		require.NoError(t, errors.Join(err, w.Close()))
		holdsData(t)
	}
}
