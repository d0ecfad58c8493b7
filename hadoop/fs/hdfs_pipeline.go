package fs

import (
	"cmp"
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const pipelineAttempts = 4 // dfs.client.block.write.retries, and the first

// addBlock asks for another pipeline when its first DataNode cannot be reached, as DataStreamer does.
func (w *hdfsWriter) addBlock(ctx context.Context, encoded []byte) (proto.Message, error) {
	nameNode, request := w.transfer.nameNode, new(hdfspb.AddBlockRequest)
	if err := proto.Unmarshal(encoded, request); err != nil {
		return nil, err
	}
	if request.Previous != nil {
		w.filled -= int64(request.Previous.GetLength())
	} else if w.asked != nil { // a stream that has taken over knows no earlier block
		request.Previous = w.asked.Previous
	}
	w.asked, w.added = request, false
	var failures error
	for range pipelineAttempts {
		response := new(hdfspb.LocatedBlockResponse)
		request.Excluded = w.excluded
		err := awaitReplicas(ctx, func() error { return nameNode.rpc.Call(ctx, "addBlock", request, response) })
		if err != nil {
			return nil, cmp.Or(failures, err)
		}
		if w.block = response.Block; len(w.block.GetNodes()) == 0 {
			return nil, exception.IO.Errorf("The NameNode named no DataNode for a block of %s", w.path)
		}
		if err = w.transfer.dialAhead(transferAddress(w.block.Nodes[0], nameNode.useHostNames)); err == nil {
			w.added = true
			return response, nil
		}
		if failures = errors.Join(failures, err); w.abandonBlock(ctx, w.block.Nodes[0]) != nil {
			break
		}
	}
	return nil, failures
}

// abandonBlock gives up a new block, and keeps a DataNode out of the file's further ones.
func (w *hdfsWriter) abandonBlock(ctx context.Context, culprit *hdfspb.DataNode) error {
	w.excluded, w.added = append(w.excluded, culprit), false
	request := &hdfspb.AbandonBlockRequest{Block: w.block.Block, Path: w.asked.Path, Client: w.asked.Client, FileId: w.asked.FileId}
	return w.transfer.nameNode.rpc.Call(ctx, "abandonBlock", request, new(hdfspb.Empty))
}

// send writes a piece, and asks for another pipeline if one cannot be set up. A NameNode goes on naming a dead DataNode
// for ten minutes. The library's stream does not survive that, so a new one takes over.
func (w *hdfsWriter) send(piece []byte) error {
	var first error
	for attempt := 1; ; attempt++ {
		n, err := w.stream.Write(piece)
		w.filled, piece = w.filled+int64(n), piece[n:]
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
		nothingLost := w.added && w.filled == 0
		if !nothingLost || attempt == pipelineAttempts || w.abandonBlock(w.transfer.ctx, w.culprit()) != nil {
			return first
		}
		w.opened = &hdfspb.FileStatusResponse{Status: w.status}
		stream, err := w.transfer.library.CreateFile(w.path.Path, int(w.status.GetReplication()), int64(w.status.GetBlockSize()), 0)
		if err != nil {
			return first
		}
		w.stream = stream
	}
}

// culprit looks for the DataNode that is down, since the library drops the address that the pipeline blames.
func (w *hdfsWriter) culprit() *hdfspb.DataNode {
	for _, node := range w.block.Nodes[1:] {
		conn, err := w.transfer.dial(w.transfer.ctx, "tcp", transferAddress(node, w.transfer.nameNode.useHostNames))
		if err != nil {
			return node
		}
		conn.Close()
	}
	return w.block.Nodes[0]
}
