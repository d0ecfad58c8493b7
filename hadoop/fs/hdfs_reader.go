package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

var errTornPacket = errors.New("the connection to a DataNode broke in the middle of a packet")

// hdfsReader reads the blocks that the file had when it was opened. After a seek it starts a new transfer, because the
// library's own Seek mistakes an offset in the file for one in the current block.
type hdfsReader struct {
	ctx      context.Context
	nameNode *nameNode
	path     Path
	located  *hdfspb.LocatedBlocks

	moved    *hdfspb.LocatedBlocks // located, with the places and tokens that the NameNode gave after a failure
	offset   int64
	transfer *transfer // at offset, or nil
	stream   *hdfs.FileReader
	closed   bool
}

func (n *nameNode) open(ctx context.Context, p Path) (File, error) {
	located, err := n.locateReadable(ctx, p)
	if err != nil {
		return nil, err
	}
	return &hdfsReader{ctx: ctx, nameNode: n, path: p, located: located}, nil
}

func (n *nameNode) locateReadable(ctx context.Context, p Path) (*hdfspb.LocatedBlocks, error) {
	located, err := n.locate(ctx, p)
	if err != nil {
		return nil, err
	}
	return located, checkReadable(p, located)
}

func (r *hdfsReader) answer(ctx context.Context, method string, request []byte) (proto.Message, error) {
	switch method {
	case "getFileInfo":
		return &hdfspb.FileStatusResponse{Status: &hdfspb.FileStatus{
			Type: hdfspb.FileType_FILE.Enum(), Name: []byte{}, Length: r.located.FileLength, Permission: Permission(0).wire(),
			Owner: new(""), Group: new(""), ModificationTime: new(uint64(0)), AccessTime: new(uint64(0)),
		}}, nil
	case "getBlockLocations":
		return &hdfspb.GetBlockLocationsResponse{Locations: cmp.Or(r.moved, r.located)}, nil
	}
	return withoutLease(ctx, method, request)
}

// withoutLease is the answerer of a transfer that writes nothing.
func withoutLease(_ context.Context, method string, _ []byte) (proto.Message, error) {
	if method == "renewLease" {
		return new(hdfspb.Empty), nil
	}
	return nil, nil
}

func (r *hdfsReader) start() (err error) {
	if r.transfer, err = r.nameNode.newTransfer(r.ctx, r.answer); err != nil {
		return err
	}
	return r.transfer.do(func() error {
		if r.stream, err = r.transfer.library.Open(r.path.Path); err != nil {
			return err
		}
		if _, err := r.stream.Read(nil); err != nil { // learns the length of a block that is being written
			return err
		}
		if _, err := r.stream.Seek(r.offset, io.SeekStart); err != nil {
			return io.EOF
		}
		return nil
	})
}

func (r *hdfsReader) stop() {
	if r.transfer != nil {
		r.transfer.end(os.ErrClosed)
		r.transfer = nil
	}
}

// Read starts again when a transfer that has given data breaks, as DFSInputStream does: a DataNode hangs up on a reader
// that pauses for minutes.
func (r *hdfsReader) Read(b []byte) (n int, err error) {
	resumable := r.transfer != nil
	if n, err = r.read(b); err == nil || err == io.EOF || r.ctx.Err() != nil { //nolint:errorlint // as in read
		return n, err
	} else if n > 0 {
		return n, nil
	} else if r.relocate() || resumable || errors.Is(err, errTornPacket) {
		return r.read(b[:min(len(b), 32<<10)]) // little enough to be verified before another break
	}
	return 0, err
}

// relocate reports whether the NameNode now tells more of the same blocks: replicas move, and their tokens expire.
func (r *hdfsReader) relocate() bool {
	if r.closed {
		return false
	}
	now, err := r.nameNode.locate(r.ctx, r.path)
	if err != nil || len(now.Blocks) < len(r.located.Blocks) {
		return false
	}
	before, moved := cmp.Or(r.moved, r.located), proto.CloneOf(r.located)
	for i, block := range moved.Blocks {
		if !proto.Equal(block.Block, now.Blocks[i].Block) { // another file, or one that has changed
			return false
		}
		block.Nodes, block.Token = now.Blocks[i].Nodes, now.Blocks[i].Token
	}
	r.moved = moved
	return !proto.Equal(before, moved)
}

func (r *hdfsReader) read(b []byte) (n int, err error) {
	switch {
	case r.closed:
		return 0, os.ErrClosed
	case r.offset >= int64(r.located.GetFileLength()) && !r.located.GetUnderConstruction():
		return 0, io.EOF
	case r.transfer == nil:
		err = r.start()
	}
	if err == nil {
		err = r.transfer.do(func() error {
			if n, err = r.stream.Read(b); n > 0 && r.transfer.cutOff.Load() { // the library has not verified these bytes
				n, err = 0, errTornPacket
			}
			return err
		})
	}
	r.offset += int64(n)
	if err == nil {
		return n, nil
	}
	r.stop()
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a lost connection
		return n, io.EOF
	}
	return n, fmt.Errorf("Could not obtain block at offset %d of %s: %w", r.offset, r.path, err)
}

// at is a reader of its own from an offset on.
func (r *hdfsReader) at(offset int64) *hdfsReader {
	return &hdfsReader{ctx: r.ctx, nameNode: r.nameNode, path: r.path, located: r.located, offset: offset, closed: r.closed}
}

func (r *hdfsReader) ReadAt(b []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, errNegativeOffset()
	}
	part := r.at(offset)
	defer part.stop()
	if n, err = io.ReadFull(part, b); err == io.ErrUnexpectedEOF {
		err = io.EOF
	}
	return n, err
}

func (r *hdfsReader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.offset
	case io.SeekEnd:
		tail := r.at(int64(r.located.GetFileLength())) // what a writer has flushed, the NameNode has not counted
		defer tail.stop()
		if _, err := io.Copy(io.Discard, tail); err != nil {
			return r.offset, err
		}
		offset += tail.offset
	}
	if offset < 0 {
		return r.offset, errNegativeOffset()
	}
	if offset != r.offset {
		r.stop()
		r.offset = offset
	}
	return offset, nil
}

func (r *hdfsReader) Close() error {
	r.stop()
	r.closed = true
	return nil
}

func errNegativeOffset() error { return exception.IO.Errorf("Cannot seek to negative offset") }
