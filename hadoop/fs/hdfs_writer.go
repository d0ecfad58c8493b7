package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const (
	flagCreate    = 1
	flagOverwrite = 2
	flagReplicate = 0x80

	packetSize      = 64 << 10
	leaseRenewalGap = 30 * time.Second // half of the soft limit
	replicaWait     = 13 * time.Second // what DFSOutputStream's retries add up to

	notReplicatedYet      exception.Class = "org.apache.hadoop.hdfs.server.namenode.NotReplicatedYetException"
	unknownCryptoProtocol exception.Class = "org.apache.hadoop.hdfs.UnknownCryptoProtocolVersionException"
)

// hdfsWriter writes one file. It makes the NameNode calls in the library's place, which lacks the options of create,
// does not wait for replicas, and never asks for another DataNode.
type hdfsWriter struct {
	transfer *transfer
	path     Path
	stream   *hdfs.FileWriter
	err      error // the first failure, or os.ErrClosed

	// The library makes one NameNode call at a time, and its lease renewal uses only renewed.
	opened   proto.Message // the reply to create or append
	status   *hdfspb.FileStatus
	block    *hdfspb.LocatedBlock
	asked    *hdfspb.AddBlockRequest // the latest
	added    bool                    // block is the answer to that
	filled   int64                   // how much of block the stream has taken
	excluded []*hdfspb.DataNode
	renewed  time.Time
}

func (n *nameNode) create(ctx context.Context, p Path, options CreateOptions) (io.WriteCloser, error) {
	request := &hdfspb.CreateRequest{
		Path: &p.Path, Masked: options.Permission.wire(), Flags: new(uint32(flagCreate)), CreateParent: new(true),
		Replication: new(uint32(cmp.Or(options.Replication, n.replication))), BlockSize: new(cmp.Or(options.BlockSize, n.blockSize)),
	}
	if options.NoErasureCoding {
		*request.Flags |= flagReplicate
	}
	if options.Overwrite {
		// The refusal below would come after the old file is gone.
		if folder, err := n.stat(ctx, p.Parent()); err == nil && folder.ErasureCoded && !options.NoErasureCoding {
			return nil, errErasureCoded(p)
		}
		*request.Flags |= flagOverwrite
	}
	return n.newWriter(ctx, p, func(w *hdfsWriter) (err error) {
		response := new(hdfspb.FileStatusResponse)
		request.Client = new(w.transfer.library.Name())
		if err := n.call(w.transfer.ctx, p, "create", request, response); unknownCryptoProtocol.Matches(err) {
			return errEncrypted(p)
		} else if err != nil {
			return err
		}
		if response.Status == nil {
			return exception.IO.Errorf("The NameNode gave no status for the new file %s", p)
		} else if statusFromWire(p, response.Status).ErasureCoded {
			return errors.Join(errErasureCoded(p), n.delete(ctx, p, false))
		}
		w.opened, w.status = response, response.Status
		w.stream, err = w.transfer.library.CreateFile(p.Path, int(request.GetReplication()), request.GetBlockSize(), 0)
		return err
	})
}

func (n *nameNode) append(ctx context.Context, p Path) (io.WriteCloser, error) {
	return n.newWriter(ctx, p, func(w *hdfsWriter) (err error) {
		if before, _ := n.stat(ctx, p); before.Encrypted { // any other failure comes again from append
			return errEncrypted(p)
		} else if before.ErasureCoded {
			return errErasureCoded(p)
		}
		response := new(hdfspb.AppendResponse)
		request := &hdfspb.AppendRequest{Path: &p.Path, Client: new(w.transfer.library.Name())}
		if err := n.call(w.transfer.ctx, p, "append", request, response); err != nil {
			return err
		}
		if response.Status == nil || response.Block != nil && len(response.Block.Nodes) == 0 {
			return exception.IO.Errorf("Unable to retrieve blocks locations for append to last block of file %s", p)
		}
		w.opened, w.status, w.block = response, response.Status, response.Block
		w.filled = int64(w.block.GetBlock().GetLength())
		w.stream, err = w.transfer.library.Append(p.Path)
		return err
	})
}

func (n *nameNode) newWriter(ctx context.Context, p Path, open func(*hdfsWriter) error) (io.WriteCloser, error) {
	w := &hdfsWriter{path: p, renewed: time.Now()}
	var err error
	if w.transfer, err = n.newTransfer(ctx, w.answer); err != nil {
		return nil, err
	}
	err = w.transfer.do(func() error {
		w.transfer.release = w.abandon
		return open(w)
	})
	if err != nil {
		w.transfer.end(err)
		return nil, err
	}
	return w, nil
}

// abandon stops the goroutines of a block that is half written.
func (w *hdfsWriter) abandon() {
	if w.stream != nil {
		_ = w.stream.Abandon() // fails when no block is open
	}
}

func (w *hdfsWriter) answer(ctx context.Context, method string, request []byte) (proto.Message, error) {
	switch method {
	case "create", "append":
		return w.opened, nil
	case "getFileInfo":
		return &hdfspb.FileStatusResponse{Status: w.status}, nil
	case "addBlock":
		return w.addBlock(ctx, request)
	case "updateBlockForPipeline": // Java makes no such call after a block, and each costs the NameNode a disk sync
		return &hdfspb.LocatedBlockResponse{Block: w.block}, nil
	case "abandonBlock": // after an append, the block holds earlier data
		return new(hdfspb.Empty), nil
	case "complete":
		return w.complete(ctx, request)
	case "renewLease":
		if time.Since(w.renewed) < leaseRenewalGap {
			return new(hdfspb.Empty), nil
		}
		w.renewed = time.Now()
	}
	return nil, nil
}

func (w *hdfsWriter) complete(ctx context.Context, encoded []byte) (proto.Message, error) {
	request, response := new(hdfspb.CompleteRequest), new(hdfspb.BoolResponse)
	if err := proto.Unmarshal(encoded, request); err != nil {
		return nil, err
	}
	return response, awaitReplicas(ctx, func() error {
		if err := w.transfer.nameNode.rpc.Call(ctx, "complete", request, response); err != nil || response.GetResult() {
			return err
		}
		return notReplicatedYet.Errorf("Unable to close file because the last block does not have enough number of replicas.")
	})
}

// awaitReplicas repeats a call until the DataNodes have told the NameNode of the last block. Nothing signals that, and it
// takes about a millisecond, where Java sleeps for 400.
func awaitReplicas(ctx context.Context, call func() error) error {
	start := time.Now()
	for pause := 500 * time.Microsecond; ; pause = min(pause*3/2, time.Second) {
		if err := call(); !notReplicatedYet.Matches(err) || time.Since(start) > replicaWait {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (w *hdfsWriter) Write(b []byte) (written int, err error) {
	// In pieces, since the library copies all that it is given.
	for piece := range slices.Chunk(b, packetSize) {
		if err := w.step(func() error { return w.send(piece) }); err != nil {
			return written, err
		}
		written += len(piece)
	}
	return written, w.err
}

func (w *hdfsWriter) Close() error {
	if err := w.step(w.stream.Close); err != nil {
		return err
	}
	w.err = os.ErrClosed
	w.transfer.end(w.err)
	return nil
}

// step ends the transfer at the first failure, so that a file with data missing is never completed.
func (w *hdfsWriter) step(step func() error) error {
	if w.err != nil {
		return w.err
	}
	if err := w.transfer.do(step); err != nil {
		if w.err = err; !errors.As(err, new(*exception.Error)) {
			w.err = fmt.Errorf("Could not write %s: %w", w.path, err)
		}
		w.transfer.end(w.err)
	}
	return w.err
}
