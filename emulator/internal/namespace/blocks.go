package namespace

import (
	"fmt"

	"github.com/bobbin/bobbin/internal/exception"
)

// Handle is how a writer names its open file: by number, which survives a rename, or else by path.
type Handle struct {
	Path   string
	ID     uint64
	Client string
}

func (b *Block) String() string {
	if b == nil {
		return "null"
	}
	return fmt.Sprintf("blk_%d_%d", b.ID, b.Generation)
}

// is reports whether b names the extent's block; nil names none.
func (b *Block) is(e *extent) bool {
	if b == nil || e == nil {
		return b == nil && e == nil
	}
	return b.ID == e.id && b.Generation == e.generation
}

func (ns *Namespace) newBlock(n *inode) *block {
	b := &block{id: ns.nextBlock, generation: ns.newGeneration(), users: 1, file: n}
	ns.nextBlock++
	ns.blocks[b.id] = b
	return b
}

func (ns *Namespace) newGeneration() uint64 {
	ns.nextGeneration++
	return ns.nextGeneration - 1
}

// AddBlock ends the previous block of an open file and starts the next. place may refuse it for want of a DataNode.
func (ns *Namespace) AddBlock(u *User, h Handle, previous *Block, place func(path string, size int64) error) (*Block, error) {
	ns.begin()
	defer ns.end()
	n, err := ns.held(u, h, "Cannot add block to ")
	if err != nil {
		return nil, err
	}
	f := n.file
	if !previous.is(f.last()) && (previous != nil || f.lastOpen || f.last().length < f.blockSize) {
		return f.repeatedAllocation(h.Path, previous)
	}
	if len(f.extents) >= ns.config.MaxBlocksPerFile {
		return nil, exception.IO.Errorf("File has reached the limit on maximum number of blocks (dfs.namenode.fs-limits.max-blocks-per-file): %d >= %d",
			len(f.extents), ns.config.MaxBlocksPerFile)
	}
	if err := place(h.Path, f.blockSize); err != nil {
		return nil, err
	}
	if !ns.commit(n, previous) {
		return nil, notReplicatedYet.Errorf("Not replicated yet: %s", h.Path)
	}
	if err := ns.checkQuota(n.parent, nil, usage{space: f.blockSize * int64(f.replication)}); err != nil {
		return nil, err
	}
	n.resize(func(f *file) { f.extents, f.lastOpen = append(f.extents, extent{block: ns.newBlock(n)}), true })
	ns.config.Replicas.Allocate(f.last().id)
	return f.lastBlock(), nil
}

// repeatedAllocation answers a client that did not hear of its last block and asks again.
func (f *file) repeatedAllocation(path string, previous *Block) (*Block, error) {
	var penultimate *extent
	if len(f.extents) > 1 {
		penultimate = &f.extents[len(f.extents)-2]
	}
	last := f.lastBlock()
	switch {
	case !previous.is(penultimate):
		return nil, exception.IO.Errorf("Cannot allocate block in %s: passed 'previous' block %s does not match actual last block in file %s", path, previous, last)
	case last.Length != 0:
		return nil, exception.IO.Errorf("Request looked like a retry to allocate block %s but it already contains %d bytes", last, last.Length)
	}
	return last, nil
}

// commit takes the client's word for the last block's length, if the DataNode agrees.
func (ns *Namespace) commit(n *inode, last *Block) bool {
	if !n.file.lastOpen {
		return true
	}
	if !last.is(n.file.last()) || !ns.config.Replicas.Finalized(last.ID, last.Length) {
		return false
	}
	n.resize(func(f *file) { f.last().length, f.lastOpen = last.Length, false })
	return true
}

// AbandonBlock drops a block that the client could not write.
func (ns *Namespace) AbandonBlock(u *User, h Handle, b *Block) error {
	ns.begin()
	defer ns.end()
	n, err := ns.held(u, h, "Cannot abandon block "+b.String()+" for file")
	if err == nil && n.file.lastOpen && b.is(n.file.last()) {
		ns.dropLastBlock(n)
	}
	return err
}

func (ns *Namespace) dropLastBlock(n *inode) {
	kept := len(n.file.extents) - 1
	ns.release(n.file.extents[kept:])
	n.resize(func(f *file) { f.extents, f.lastOpen = f.extents[:kept], false })
}

// Complete closes a file. It returns false while the DataNode does not have all of the last block.
func (ns *Namespace) Complete(u *User, h Handle, last *Block) (bool, error) {
	ns.begin()
	defer ns.end()
	n, err := ns.held(u, h, "Cannot complete file ")
	if leaseExpired.Matches(err) && n.isFile() && n.file.writer == nil && last.is(n.file.last()) {
		return true, nil // the client did not hear the answer and asks again
	}
	if err != nil {
		return false, err
	}
	if last != nil && n.file.lastOpen && !last.is(n.file.last()) {
		return false, exception.IO.Errorf("Commit block with mismatching GS. NN has %s, client submits %s", n.file.lastBlock(), last)
	}
	if !ns.commit(n, last) {
		return false, nil
	}
	ns.close(n)
	return true, nil
}

// Sync records how long the last block of an open file is by now, if length is positive.
func (ns *Namespace) Sync(u *User, h Handle, length int64) error {
	ns.begin()
	defer ns.end()
	n, err := ns.held(u, h, "Cannot fsync file ")
	if err == nil && n.file.lastOpen {
		n.file.last().length = max(n.file.last().length, length)
	}
	return err
}

// NextGeneration gives out the generation stamp with which a client may reopen a block.
func (ns *Namespace) NextGeneration(client string, b *Block) (uint64, error) {
	ns.begin()
	defer ns.end()
	if _, err := ns.underConstruction(client, b); err != nil {
		return 0, err
	}
	return ns.newGeneration(), nil
}

// UpdateBlock records that a client has reopened a block with a new generation stamp.
func (ns *Namespace) UpdateBlock(client string, old, updated *Block) error {
	ns.begin()
	defer ns.end()
	e, err := ns.underConstruction(client, old)
	switch {
	case err != nil:
		return err
	case updated == nil || updated.ID != e.id || updated.Generation <= e.generation:
		return exception.IO.Errorf("Update %s but the new block %s does not have a larger generation stamp than the last block", old, updated)
	case updated.Length < e.length:
		return exception.IO.Errorf("Update %s (size=%d) to a smaller size block %s (size=%d)", old, e.length, updated, updated.Length)
	}
	e.generation, e.length = updated.Generation, updated.Length
	return nil
}

func (ns *Namespace) underConstruction(client string, b *Block) (*extent, error) {
	if ns.safeMode {
		return nil, ns.checkWritable("Cannot get a new generation stamp and an access token for block ", b.String())
	}
	if b == nil || ns.blocks[b.ID] == nil {
		return nil, exception.IO.Errorf("%s does not exist.", b)
	}
	f := ns.blocks[b.ID].file.file
	switch {
	case f.writer == nil || !f.lastOpen || f.last().id != b.ID:
		return nil, exception.IO.Errorf("Unexpected BlockUCState: %s is COMPLETE but not UNDER_CONSTRUCTION", b)
	case f.writer.Name != client:
		return nil, leaseExpired.Errorf("Lease mismatch: %s is accessed by a non lease holder %s", b, client)
	}
	return f.last(), nil
}
