package namespace

import (
	"github.com/bobbin/bobbin/internal/exception"
)

// Client is a writer: the name under which it holds leases, and its address.
type Client struct{ Name, Machine string }

// NewFile says how to create a file.
type NewFile struct {
	Modes       Modes
	Replication int
	BlockSize   int64
	Overwrite   bool
	MustExist   bool // with Overwrite, and without Hadoop's CREATE flag
	Parents     bool
}

// Create makes an empty file that is open for writing.
func (ns *Namespace) Create(u *User, c Client, path string, spec NewFile) (Status, error) {
	if err := checkPathLength("create", path); err != nil {
		return Status{}, err
	}
	if !ValidName(path) {
		return Status{}, invalidPath.Errorf("Invalid path name %s", path)
	}
	ns.begin()
	defer ns.end()
	t, err := ns.checkCreate(u, c, path, spec)
	if err != nil {
		return Status{}, err
	}
	if old := t.target(); old != nil {
		if !spec.Overwrite {
			if err := ns.claim(old, c, "CREATE_FILE"); err != nil {
				return Status{}, err
			}
			return Status{}, exception.FileAlreadyExists.Errorf("%s for client %s already exists", t.path(), c.Machine)
		}
		ns.remove(old)
	}
	inherited := enterable(t.at(len(t.ancestors()) - 1).mode)
	parent, err := ns.makeParents(u, t, Modes{inherited, inherited})
	if err != nil {
		return Status{}, err
	}
	n := &inode{name: t.name(), accessed: ns.millis(), file: &file{replication: spec.Replication, blockSize: spec.BlockSize}}
	if err := ns.add(u, parent, n, spec.Modes); err != nil {
		return Status{}, err
	}
	ns.grantLease(n, c)
	return n.status("", false), nil
}

func (ns *Namespace) checkCreate(u *User, c Client, path string, spec NewFile) (trail, error) {
	if err := ns.checkWritable("Cannot create file", path); err != nil { // Hadoop has no space there
		return trail{}, err
	}
	t, err := ns.resolve(u, path, toCreate)
	if err != nil {
		return t, err
	}
	if err := ns.checkCreation(u, t); err != nil {
		return t, err
	}
	switch old := t.target(); {
	case old.isDir():
		err = exception.FileAlreadyExists.Errorf("%s already exists as a directory", t.path())
	case old != nil && spec.Overwrite:
		err = ns.checkAccess(u, old, Write)
	case old == nil:
		if err = checkParent(t, spec.Parents); err == nil && spec.MustExist {
			err = exception.FileNotFound.Errorf("Can't overwrite non-existent %s", path)
		}
	}
	if err != nil {
		return t, err
	}
	if spec.BlockSize < max(ns.config.MinBlockSize, 1) {
		return t, exception.IO.Errorf("Specified block size %d is less than configured minimum value dfs.namenode.fs-limits.min-block-size=%d",
			spec.BlockSize, ns.config.MinBlockSize)
	}
	return t, ns.checkReplication(spec.Replication, path+", clientName="+c.Machine)
}

// Append opens a file for writing at its end. It returns the last block, unless that is full and more was to go into it.
func (ns *Namespace) Append(u *User, c Client, path string, newBlock bool) (Status, *Block, error) {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot append to file", path); err != nil {
		return Status{}, nil, err
	}
	t, err := ns.resolve(u, path, toChange)
	n := t.target()
	switch {
	case err != nil:
	case n == nil:
		err = exception.FileNotFound.Errorf("Failed to append to non-existent file %s for client %s", t.path(), c.Machine)
	case n.isDir():
		err = exception.FileAlreadyExists.Errorf("Cannot append to directory %s; already exists as a directory.", t.path())
	default:
		err = ns.checkAccess(u, n, Write)
	}
	if err != nil {
		return Status{}, nil, err
	}
	if err := ns.claim(n, c, "APPEND_FILE"); err != nil {
		return Status{}, nil, err
	}
	last, err := ns.reopen(n, newBlock)
	if err != nil {
		return Status{}, nil, err
	}
	ns.grantLease(n, c)
	return n.status("", false), last, nil
}

func (ns *Namespace) reopen(n *inode, newBlock bool) (*Block, error) {
	last := n.file.lastBlock()
	if last == nil {
		return nil, nil
	}
	room := n.file.blockSize - last.Length
	if err := ns.checkQuota(n.parent, nil, usage{space: room * int64(n.file.replication)}); err != nil {
		return nil, err
	}
	switch {
	case newBlock:
		return last, nil
	case room <= 0:
		return nil, nil
	}
	n.file.last().file = n
	n.resize(func(f *file) { f.lastOpen = true })
	return last, nil
}

// Truncate shortens a file. It returns false where Hadoop needs time to cut a block; here that is done already.
func (ns *Namespace) Truncate(u *User, c Client, path string, length int64) (bool, error) {
	if length < 0 {
		return false, badArgument.Errorf("Cannot truncate to a negative file size: %d.", length)
	}
	ns.begin()
	defer ns.end()
	t, err := ns.writable(u, "Cannot truncate for ", path)
	if err != nil {
		return false, err
	}
	n, err := t.file()
	if err != nil {
		return false, err
	}
	if err := ns.claim(n, c, "TRUNCATE_FILE"); err != nil {
		return false, err
	}
	switch current := n.file.length(); {
	case length == current:
		return true, nil
	case length > current:
		return false, badArgument.Errorf("Cannot truncate to a larger file size. Current size: %d, truncate size: %d.", current, length)
	}
	return ns.cut(n, length)
}

func (ns *Namespace) cut(n *inode, length int64) (onBoundary bool, err error) {
	whole, rest := 0, length
	for rest >= n.file.extents[whole].length {
		rest -= n.file.extents[whole].length
		whole++
	}
	kept, dropped := n.file.extents[:whole:whole], n.file.extents[whole:]
	if rest > 0 {
		// The cut block is under construction for a while in Hadoop, and must fit into the quota as a full one.
		growth := (n.file.blockSize - totalLength(dropped)) * int64(n.file.replication)
		if err := ns.checkQuota(n.parent, nil, usage{space: growth}); err != nil {
			return false, err
		}
		// A copy, since snapshots and readers count on a block's bytes never changing.
		shorter := extent{ns.newBlock(n), rest}
		if err := ns.config.Replicas.CopyPrefix(dropped[0].id, shorter.id, shorter.generation, rest); err != nil {
			ns.release([]extent{shorter})
			return false, err
		}
		kept = append(kept, shorter)
	}
	ns.release(dropped)
	n.resize(func(f *file) { f.extents = kept })
	n.modified = ns.millis()
	return rest == 0, nil
}
