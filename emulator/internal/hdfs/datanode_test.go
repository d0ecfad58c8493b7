package hdfs

import (
	"bufio"
	"bytes"
	"context"
	"hash/crc32"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/clock"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/emulator/internal/scratch"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const text = "warp and weft"

type nowhere struct{ env.Network }

func (nowhere) Advertised(env.Endpoint) env.Address { return env.Address{Host: "127.0.0.1"} }

func newHDFS(t testing.TB, settings map[string]string) (*HDFS, error) {
	return New(&env.Env{
		Conf: conf.FromMap(settings), User: "admin", Clock: &clock.Clock{}, Log: slog.New(slog.DiscardHandler),
		Scratch: &scratch.Folder{Parent: t.TempDir()}, Network: nowhere{},
	})
}

// withFile returns the header that names the one block of a file of text.
func withFile(t testing.TB) (*HDFS, *hdfspb.ClientHeader) {
	h, err := newHDFS(t, nil)
	require.NoError(t, err)
	require.NoError(t, h.Upload(h.User("admin"), "/file", namespace.NewFile{Replication: 1, BlockSize: 1 << 20}, strings.NewReader(text)))
	status, err := h.Namespace.File(h.User("admin"), "/file")
	require.NoError(t, err)
	return h, &hdfspb.ClientHeader{Base: &hdfspb.BlockHeader{Block: h.encodeBlock(status.Locations.Last).Block}}
}

func request(op byte, m proto.Message) []byte {
	out := bytes.NewBuffer([]byte{0, transferVersion, op})
	_, _ = protodelim.MarshalTo(out, m)
	return out.Bytes()
}

// script is a connection on which the client has said all that it has to say.
type script struct {
	net.Conn
	said  *bytes.Reader
	heard *bytes.Buffer
}

func (s script) Read(p []byte) (int, error)     { return s.said.Read(p) }
func (s script) Write(p []byte) (int, error)    { return s.heard.Write(p) }
func (script) SetReadDeadline(time.Time) error  { return nil }
func (script) SetWriteDeadline(time.Time) error { return nil }
func (script) RemoteAddr() net.Addr             { return nil }

func converse(h *HDFS, said []byte) *bufio.Reader {
	var heard bytes.Buffer
	h.ServeTransfer(context.Background(), script{said: bytes.NewReader(said), heard: &heard})
	return bufio.NewReader(&heard)
}

func ask(t *testing.T, h *HDFS, op byte, m proto.Message) *hdfspb.BlockResponse {
	response := &hdfspb.BlockResponse{}
	require.NoError(t, protodelim.UnmarshalFrom(converse(h, request(op, m)), response))
	return response
}

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	h, header := withFile(t)
	other := proto.CloneOf(header)
	other.Base.Block.Id = new(uint64(7))
	checksum := &hdfspb.Checksum{BytesPerChecksum: new(uint32(512))}
	for cause, response := range map[string]*hdfspb.BlockResponse{
		"ReplicaNotFoundException: Replica not found": ask(t, h, opReadBlock, &hdfspb.ReadBlockRequest{Header: other}),
		"Offset 10 and length 4 don't match":          ask(t, h, opReadBlock, &hdfspb.ReadBlockRequest{Header: header, Offset: new(int64(10)), Length: new(int64(4))}),
		"already exists":                              ask(t, h, opWriteBlock, &hdfspb.WriteBlockRequest{Header: header, Checksum: checksum, Stage: hdfspb.WriteStage_CREATE.Enum()}),
		"bytesPerChecksum 0":                          ask(t, h, opWriteBlock, &hdfspb.WriteBlockRequest{Header: header}),
		"does not support op 84 (COPY_BLOCK)":         ask(t, h, 84, header),
	} {
		assert.NotEqual(t, hdfspb.Status_SUCCESS, response.GetStatus(), cause)
		assert.Contains(t, response.GetMessage(), cause)
	}
	_, err := converse(h, []byte{0, 27, opReadBlock, 0}).Peek(1)
	assert.Error(t, err, "another version gets no answer")
}

func TestCompositeCRCCoversTheLengthThatWasAskedFor(t *testing.T) {
	h, header := withFile(t)
	header.Base.Block.Length = new(uint64(4))
	response := ask(t, h, opBlockChecksum, &hdfspb.BlockChecksumRequest{Header: header.Base, Options: &hdfspb.BlockChecksumOptions{Type: new(int32(compositeCRC))}})
	want := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	want.Write([]byte(text[:4]))
	assert.Equal(t, want.Sum(nil), response.GetChecksum().GetChecksum())
}

// FuzzTransfer checks that no conversation changes what a closed file holds.
func FuzzTransfer(f *testing.F) {
	_, header := withFile(f)
	f.Add(request(opReadBlock, &hdfspb.ReadBlockRequest{Header: header, Length: new(int64(5))}))
	f.Add(request(opBlockChecksum, &hdfspb.BlockChecksumRequest{Header: header.Base}))
	appending := request(opWriteBlock, &hdfspb.WriteBlockRequest{
		Header: header, Checksum: &hdfspb.Checksum{BytesPerChecksum: new(uint32(512))},
		MinBytes: new(int64(len(text))), LatestGeneration: header.Base.Block.Generation,
	})
	f.Add(append(appendPacketHeader(appending, 0, 0, 20, 0), "overwrites the start"...))
	f.Fuzz(func(t *testing.T, said []byte) {
		h, _ := withFile(t)
		converse(h, said)
		file, err := h.Open(h.User("admin"), "/file")
		require.NoError(t, err)
		var read strings.Builder
		require.NoError(t, file.Copy(&read, 0, file.Length))
		assert.Equal(t, text, read.String())
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	for key, value := range map[string]string{"dfs.checksum.type": "MD5", "dfs.bytes-per-checksum": "0", memoryKey: "lots", staticGroupsKey: "a=b=c"} {
		_, err := newHDFS(t, map[string]string{key: value})
		assert.ErrorContains(t, err, key)
	}
}

func TestProxyUsers(t *testing.T) {
	h, err := newHDFS(t, map[string]string{
		staticGroupsKey: "ann=staff,guests;bob=", "hadoop.proxyuser.hive.groups": "staff", "hadoop.proxyuser.hive.hosts": "127.0.0.0/8",
	})
	require.NoError(t, err)
	assert.True(t, h.MayImpersonate("hive", "ann", "127.0.0.1"))
	assert.False(t, h.MayImpersonate("hive", "ann", "192.0.2.1"))
	assert.False(t, h.MayImpersonate("hive", "bob", "127.0.0.1"))
	assert.False(t, h.MayImpersonate("oozie", "ann", "127.0.0.1"))
}
