package namespace

import (
	"slices"
	"strings"

	"github.com/tidwall/btree"
)

// inode is a file or a folder: exactly one of file and dir is set.
type inode struct {
	id           uint64
	name         string
	parent       *inode
	owner, group string
	mode         Mode
	modified     int64
	accessed     int64
	acl          []ACLEntry // those that the mode does not hold. Snapshots share this and xattrs: replace, never edit
	xattrs       []XAttr
	file         *file
	dir          *directory
}

type directory struct {
	children  btree.Map[string, *inode]
	quota     usage // noQuota where there is none
	below     usage // of all descendants
	snapshots *snapshots
}

func newDirectory() *directory { return &directory{quota: usage{noQuota, noQuota}} }

type file struct {
	replication int
	blockSize   int64
	extents     []extent
	writer      *Client // nil once the file is closed
	lastOpen    bool    // the last block is under construction
}

// extent is a file's use of a block. A snapshot may use less of it than the live file does.
type extent struct {
	*block
	length int64
}

type block struct {
	id, generation uint64
	users          int    // extents, in the live tree and in snapshots
	file           *inode // the one that last had it under construction
}

func (f *file) completeExtents() []extent {
	if f.lastOpen {
		return f.extents[:len(f.extents)-1]
	}
	return f.extents
}

// last is the last extent, or nil.
func (f *file) last() *extent {
	if len(f.extents) == 0 {
		return nil
	}
	return &f.extents[len(f.extents)-1]
}

func (f *file) length() int64 { return totalLength(f.extents) }

func totalLength(extents []extent) (total int64) {
	for _, e := range extents {
		total += e.length
	}
	return total
}

// replicaSpace is what one replica counts against a quota: a block under construction counts as full.
func (f *file) replicaSpace() int64 {
	space := totalLength(f.completeExtents())
	if f.lastOpen {
		space += f.blockSize
	}
	return space
}

func (n *inode) isDir() bool { return n != nil && n.dir != nil }

func (n *inode) isFile() bool { return n != nil && n.file != nil }

func (n *inode) hasChildren() bool { return n.isDir() && n.dir.children.Len() > 0 }

// child is nil if there is none of that name.
func (n *inode) child(name string) *inode {
	if !n.isDir() {
		return nil
	}
	child, _ := n.dir.children.Get(name)
	return child
}

// children yields a folder's entries in the order of their names' bytes.
func (n *inode) children(yield func(string, *inode) bool) {
	if n.dir != nil {
		n.dir.children.Scan(yield)
	}
}

// subtree yields n and all below it, parents first.
func (n *inode) subtree(yield func(*inode) bool) { n.walk(yield) }

func (n *inode) walk(yield func(*inode) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// within reports whether n is ancestor or lies below it.
func (n *inode) within(ancestor *inode) bool {
	for n != nil && n != ancestor {
		n = n.parent
	}
	return n != nil
}

func (n *inode) names() []string {
	var names []string
	for ; n.parent != nil; n = n.parent {
		names = append(names, n.name)
	}
	slices.Reverse(names)
	return names
}

func (n *inode) path() string { return joinPath(n.names()) }

func joinPath(names []string) string { return "/" + strings.Join(names, "/") }

// attach puts child into the folder n. The caller has checked limits and quotas.
func (n *inode) attach(child *inode, now int64) {
	child.parent = n
	n.dir.children.Set(child.name, child)
	n.charge(child.usage())
	n.touch(now)
}

// detach takes n out of its folder.
func (n *inode) detach(now int64) {
	n.parent.dir.children.Delete(n.name)
	n.parent.charge(usage{}.minus(n.usage()))
	n.parent.touch(now)
}

// touch moves a folder's modification time, but never back (INodeWithAdditionalFields.updateModificationTime).
func (n *inode) touch(now int64) { n.modified = max(n.modified, now) }

// remove deletes n and all below it.
func (ns *Namespace) remove(n *inode) {
	n.detach(ns.millis())
	for gone := range n.subtree {
		delete(ns.inodes, gone.id)
		delete(ns.snapshottable, gone.id)
		if gone.file != nil {
			ns.dropLease(gone)
			ns.release(gone.file.extents)
		}
	}
}

// release gives up extents, and deletes the blocks that nothing else uses.
func (ns *Namespace) release(extents []extent) {
	for _, e := range extents {
		if e.users--; e.users == 0 {
			delete(ns.blocks, e.id)
			ns.config.Replicas.Delete(e.id)
		}
	}
}
