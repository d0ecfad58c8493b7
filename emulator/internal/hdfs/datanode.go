package hdfs

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/blockstore"
	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const (
	transferVersion = 28

	opWriteBlock    = 80
	opReadBlock     = 81
	opBlockChecksum = 85

	maxRequestSize = 1 << 20

	replicaNotFound exception.Class = "org.apache.hadoop.hdfs.server.datanode.ReplicaNotFoundException"
)

// errDone ends a connection after an operation that succeeded and leaves no room for another.
var errDone = errors.New("done")

// transfer is one connection to the DataNode.
type transfer struct {
	*HDFS
	conn     net.Conn
	patience time.Duration // of the next read from conn
	in       *bufio.Reader
	out      []byte // what is yet to be sent
	packet   []byte
}

// ServeTransfer speaks the data transfer protocol on conn until either side has done. The caller closes conn, at the
// latest when ctx ends.
func (h *HDFS) ServeTransfer(ctx context.Context, conn net.Conn) {
	t, _ := h.transfers.Get().(*transfer)
	if t == nil {
		t = &transfer{HDFS: h, in: bufio.NewReaderSize(nil, 8<<10)}
	}
	t.conn, t.out, t.patience = conn, t.out[:0], h.timeouts.read
	t.in.Reset(t)
	defer h.transfers.Put(t)
	var err error
	for err == nil {
		err = t.serveOne()
		t.patience = h.timeouts.keepAlive
	}
	if !errors.Is(err, errDone) && !errors.Is(err, io.EOF) && ctx.Err() == nil {
		h.env.Log.Warn("data transfer failed", "from", conn.RemoteAddr(), "error", err)
	}
}

func (t *transfer) serveOne() error {
	var opening [3]byte
	if _, err := io.ReadFull(t.in, opening[:]); errors.Is(err, os.ErrDeadlineExceeded) {
		return errDone
	} else if err != nil {
		return err
	}
	t.patience = t.timeouts.read
	if version := binary.BigEndian.Uint16(opening[:]); version != transferVersion {
		return fmt.Errorf("Version Mismatch (Expected: %d, Received: %d )", transferVersion, version)
	}
	if t.DataNodeIsDown() {
		return errDone
	}
	switch op := opening[2]; op {
	case opWriteBlock:
		return serve(t, t.writeBlock)
	case opReadBlock:
		return serve(t, t.readBlock)
	case opBlockChecksum:
		return serve(t, t.blockChecksum)
	default:
		return serve(t, func(*hdfspb.Empty) error {
			return t.refuse(hdfspb.Status_ERROR_UNSUPPORTED, fmt.Errorf("bobbin's DataNode does not support op %d (%s)", op, opName(op)))
		})
	}
}

// DataNodeIsDown reports whether a fault keeps a client from the DataNode now.
func (h *HDFS) DataNodeIsDown() bool {
	return h.env.Faults.Strikes(fault.DataNodeUnreachable, "") || h.env.Faults.Strikes(fault.NoDataNode, "")
}

func opName(op byte) string {
	name, known := map[byte]string{
		82: "READ_METADATA", 83: "REPLACE_BLOCK", 84: "COPY_BLOCK", 86: "TRANSFER_BLOCK", 87: "REQUEST_SHORT_CIRCUIT_FDS",
		88: "RELEASE_SHORT_CIRCUIT_FDS", 89: "REQUEST_SHORT_CIRCUIT_SHM", 90: "BLOCK_GROUP_CHECKSUM", 127: "CUSTOM",
	}[op]
	if !known {
		return "unknown"
	}
	return name
}

func serve[Req any, PReq interface {
	*Req
	proto.Message
}](t *transfer, op func(*Req) error) error {
	request := new(Req)
	if err := t.receive(PReq(request)); err != nil {
		return err
	}
	return op(request)
}

func (t *transfer) receive(m proto.Message) error {
	return protodelim.UnmarshalOptions{MaxSize: maxRequestSize}.UnmarshalFrom(t.in, m)
}

// queue adds a message to what the next flush sends.
func (t *transfer) queue(m proto.Message) {
	t.out = binary.AppendUvarint(t.out, uint64(proto.Size(m)))
	t.out, _ = proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(t.out, m) // no field of ours can be invalid
}

func (t *transfer) flush() error {
	err := t.send(net.Buffers{t.out})
	t.out = t.out[:0]
	return err
}

// refuse tells the client why its operation failed, and returns the cause.
func (t *transfer) refuse(status hdfspb.Status, cause error) error {
	t.queue(&hdfspb.BlockResponse{Status: &status, Message: new(exception.From(cause).Java())})
	return errors.Join(cause, t.flush())
}

func (h *HDFS) openReplica(b *hdfspb.Block) (*blockstore.Reader, error) {
	replica, err := h.store.Open(b.GetId())
	if err == nil && (b.GetPool() != h.Pool || replica.Generation < b.GetGeneration()) {
		replica.Close()
		err = blockstore.ErrNotFound
	}
	if errors.Is(err, blockstore.ErrNotFound) {
		return nil, replicaNotFound.Errorf("Replica not found for %s:%s", b.GetPool(), decodeBlock(b))
	}
	return replica, err
}

func (c caller) getReplicaVisibleLength(r *hdfspb.ReplicaRequest) (*hdfspb.NumberResponse, error) {
	if c.DataNodeIsDown() {
		return nil, ipc.ErrDropReply
	}
	replica, err := c.openReplica(r.Block)
	if err != nil {
		return nil, err
	}
	defer replica.Close()
	return &hdfspb.NumberResponse{Value: new(uint64(replica.Length))}, nil
}
