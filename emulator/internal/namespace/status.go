package namespace

import (
	"math"
	"sort"

	"github.com/bobbin/bobbin/internal/exception"
)

// Status describes a file or folder. Times are milliseconds since 1970.
type Status struct {
	Name               string // empty for the path that was asked about
	ID                 uint64
	Dir                bool
	Length             int64
	Mode               Mode
	Owner, Group       string
	Modified, Accessed int64
	Replication        int
	BlockSize          int64
	Children           int
	HasACL             bool
	Snapshottable      bool
	Locations          *Locations // of a file, when asked for
}

// Block is a piece of a file.
type Block struct {
	ID, Generation uint64
	Length, Offset int64
}

// Locations lists a file's blocks.
type Locations struct {
	Length   int64 // without a block under construction, whose length only the DataNode knows
	Open     bool
	Blocks   []Block // those in the range that was asked for
	Last     *Block
	LastOpen bool
}

func (n *inode) status(name string, located bool) Status {
	s := Status{
		Name: name, ID: n.id, Mode: n.mode, Owner: n.owner, Group: n.group,
		Modified: n.modified, Accessed: n.accessed, HasACL: len(n.acl) > 0,
	}
	if n.isDir() {
		s.Dir, s.Children, s.Snapshottable = true, n.dir.children.Len(), n.dir.snapshots != nil
		return s
	}
	s.Length, s.Replication, s.BlockSize = n.file.length(), n.file.replication, n.file.blockSize
	if located {
		s.Locations = n.file.locate(0, totalLength(n.file.completeExtents()))
	}
	return s
}

func (e extent) at(offset int64) Block {
	return Block{ID: e.id, Generation: e.generation, Length: e.length, Offset: offset}
}

func (f *file) lastBlock() *Block {
	last := f.last()
	if last == nil {
		return nil
	}
	return new(last.at(f.length() - last.length))
}

func (f *file) locate(offset, length int64) *Locations {
	l := &Locations{Length: totalLength(f.completeExtents()), Open: f.writer != nil, Last: f.lastBlock(), LastOpen: f.lastOpen}
	end := offset + min(length, math.MaxInt64-offset)
	var position int64
	for i, e := range f.extents {
		if len(l.Blocks) > 0 && position >= end {
			break
		}
		// A first block that is still empty is listed for any range (BlockManager.createLocatedBlockList).
		if len(l.Blocks) > 0 || position+e.length > offset || i == 0 && e.length == 0 {
			l.Blocks = append(l.Blocks, e.at(position))
		}
		position += e.length
	}
	return l
}

// Stat describes a path, or returns nil if there is nothing there.
func (ns *Namespace) Stat(u *User, path string, located bool) (*Status, error) {
	ns.begin()
	defer ns.end()
	t, err := ns.resolve(u, path, toRead)
	switch {
	case exception.AccessControl.Matches(err) && ns.isSuperuser(u):
		return nil, nil // a path through a file; for other users that is an error
	case err != nil:
		return nil, err
	case t.isSnapshotList() && t.parent().isDir() && t.parent().dir.snapshots != nil:
		return &Status{Dir: true, Mode: 0o777}, nil
	case t.target() == nil:
		return nil, nil
	}
	return new(t.target().status("", located)), nil
}

// Listing is one page of a folder's entries.
type Listing struct {
	Entries   []Status
	Remaining int
}

// List returns the page of entries whose names come after the given one, or nil if there is nothing at path.
func (ns *Namespace) List(u *User, path, after string, located bool) (*Listing, error) {
	ns.begin()
	defer ns.end()
	t, err := ns.resolve(u, path, toRead)
	n := t.target()
	switch {
	case err != nil:
		return nil, err
	case t.isSnapshotList():
		return ns.listSnapshots(t, after)
	case n == nil:
		return nil, nil
	case n.isFile():
		return &Listing{Entries: []Status{n.status("", located)}}, nil
	}
	if err := ns.checkAccess(u, n, Read|Execute); err != nil {
		return nil, err
	}
	return ns.page(n.dir.children.Len(), n.dir.children.GetAt, after, located), nil
}

// page cuts a page out of entries in the order of their names.
func (ns *Namespace) page(count int, entry func(int) (string, *inode, bool), after string, located bool) *Listing {
	next := sort.Search(count, func(i int) bool {
		name, _, _ := entry(i)
		return name > after
	})
	end := min(count, next+ns.config.PageSize)
	page := &Listing{Entries: make([]Status, 0, end-next)}
	for replicas := 0; next < end && replicas < ns.config.PageSize; next++ {
		name, n, _ := entry(next)
		status := n.status(name, located)
		if status.Locations != nil {
			replicas += len(status.Locations.Blocks) * status.Replication
		}
		page.Entries = append(page.Entries, status)
	}
	page.Remaining = count - next
	return page
}

// Locate opens a file for reading: it lists the blocks that hold a range.
func (ns *Namespace) Locate(u *User, path string, offset, length int64) (*Locations, error) {
	if offset < 0 {
		return nil, exception.IllegalArgument.Errorf("Negative offset is not supported. File: %s", path)
	}
	if length < 0 {
		return nil, exception.IllegalArgument.Errorf("Negative length is not supported. File: %s", path)
	}
	ns.begin()
	defer ns.end()
	// Hadoop says that a file is missing even to a user who may not look (FSDirStatAndListingOp.getBlockLocations).
	n, err := ns.fileAt(nil, path)
	if err != nil {
		return nil, err
	}
	t, err := ns.resolveFor(u, path, toRead, Read)
	if err != nil {
		return nil, err
	}
	if precision := ns.config.AccessTimePrecision.Milliseconds(); precision > 0 && !t.snapshot && !ns.safeMode && ns.millis() > n.accessed+precision {
		n.accessed = ns.millis()
	}
	return n.file.locate(offset, length), nil
}

func (ns *Namespace) fileAt(u *User, path string) (*inode, error) {
	t, err := ns.resolve(u, path, toRead)
	if err != nil {
		return nil, err
	}
	return t.file()
}

// File describes a path that must be a file, with its blocks.
func (ns *Namespace) File(u *User, path string) (Status, error) {
	ns.begin()
	defer ns.end()
	n, err := ns.fileAt(u, path)
	if err != nil {
		return Status{}, err
	}
	return n.status("", true), nil
}
