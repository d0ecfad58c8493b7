package namespace

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/btree"
)

const maxSnapshots = 65536

// snapshots are those of one snapshottable folder.
type snapshots struct {
	limit  int
	byName btree.Map[string, *snapshot]
}

// snapshot is a copy of a folder's metadata that shares its blocks. The copies keep the numbers of their originals.
type snapshot struct {
	id     int
	root   *inode
	inodes map[uint64]*inode
}

func (s *snapshots) root(name string) *inode {
	if found, ok := s.byName.Get(name); ok {
		return found.root
	}
	return nil
}

// AllowSnapshots makes a folder snapshottable, or no longer so.
func (ns *Namespace) AllowSnapshots(u *User, path string, allow bool) error {
	verb, change := "allow", ns.allowSnapshots
	if !allow {
		verb, change = "disallow", ns.disallowSnapshots
	}
	if err := ns.CheckSuperuser(u, verb+"Snapshot"); err != nil {
		return err
	}
	ns.begin()
	defer ns.end()
	t, err := ns.writable(nil, "Cannot "+verb+" snapshot for ", path)
	if err != nil {
		return err
	}
	n, err := t.directory()
	if err != nil {
		return err
	}
	return change(n)
}

func (ns *Namespace) allowSnapshots(n *inode) error {
	for _, other := range ns.snapshottable {
		if other != n && (other.within(n) || n.within(other)) {
			relation := "ancestor"
			if other.within(n) {
				relation = "subdirectory"
			}
			return badSnapshot.Errorf("Nested snapshottable directories not allowed: path=%s, the %s %s is already a snapshottable directory.",
				n.path(), relation, other.path())
		}
	}
	n.dir.snapshots = cmp.Or(n.dir.snapshots, &snapshots{})
	n.dir.snapshots.limit = maxSnapshots
	ns.snapshottable[n.id] = n
	return nil
}

func (ns *Namespace) disallowSnapshots(n *inode) error {
	if n.dir.snapshots != nil && n.dir.snapshots.byName.Len() > 0 {
		return badSnapshot.Errorf("The directory %s has snapshot(s). Please redo the operation after removing all the snapshots.", n.path())
	}
	n.dir.snapshots = nil
	if n == ns.root {
		n.dir.snapshots = &snapshots{}
	}
	delete(ns.snapshottable, n.id)
	return nil
}

// checkNoSnapshots refuses to move or delete top if snapshots would go with it.
func (ns *Namespace) checkNoSnapshots(top *inode) error {
	for _, n := range ns.snapshottable {
		if n.dir.snapshots.byName.Len() > 0 && n.within(top) {
			return badSnapshot.Errorf("The directory %s cannot be deleted since %[1]s is snapshottable and already has snapshots", n.path())
		}
	}
	return nil
}

// checkNesting refuses to move one snapshottable folder into another.
func (ns *Namespace) checkNesting(moved, destination *inode) error {
	var brings, enters bool
	for _, n := range ns.snapshottable {
		brings, enters = brings || n.within(moved), enters || destination.within(n)
	}
	if brings && enters {
		return badSnapshot.Errorf("Unable to rename because %s has snapshottable descendant directories and %s is a descent of a "+
			"snapshottable directory, and HDFS does not support nested snapshottable directory.", moved.path(), destination.path())
	}
	return nil
}

func (t trail) snapshottable() (*inode, error) {
	n, err := t.directory()
	if err == nil && n.dir.snapshots == nil {
		return nil, badSnapshot.Errorf("Directory is not a snapshottable directory: %s", t.path())
	}
	return n, err
}

// ownedSnapshottable resolves a folder whose snapshots are to change.
func (ns *Namespace) ownedSnapshottable(u *User, verb, dir string) (*inode, error) {
	if err := ns.checkWritable("Cannot "+verb+" snapshot for ", dir); err != nil {
		return nil, err
	}
	t, err := ns.resolve(u, dir, toChange)
	if err == nil && ns.config.Permissions {
		err = ns.checkOwner(u, t)
	}
	if err != nil {
		return nil, err
	}
	return t.snapshottable()
}

// CreateSnapshot returns the new snapshot's path. Without a name, it is named after the time.
func (ns *Namespace) CreateSnapshot(u *User, dir, name string) (string, error) {
	ns.begin()
	defer ns.end()
	n, err := ns.ownedSnapshottable(u, "create", dir)
	if err != nil {
		return "", err
	}
	name = cmp.Or(name, ns.now.Format("s20060102-150405.000"))
	if strings.Contains(name, "/") || !ValidName("/"+name) {
		return "", invalidPath.Errorf("Invalid path name Invalid snapshot name: %s", name)
	}
	if err := ns.checkName(n, name); err != nil {
		return "", err
	}
	all := n.dir.snapshots
	switch {
	case all.byName.Len() >= all.limit:
		return "", badSnapshot.Errorf("Failed to add snapshot: there are already %d snapshot(s) and the snapshot quota is %d", all.byName.Len(), all.limit)
	case all.root(name) != nil:
		return "", badSnapshot.Errorf(`Failed to add snapshot: there is already a snapshot with the same name "%s".`, name)
	}
	n.touch(ns.millis())
	s := &snapshot{id: ns.nextSnapshot, inodes: map[uint64]*inode{}}
	ns.nextSnapshot++
	s.root = s.copy(n, n)
	all.put(name, s)
	return path.Join(dir, s.root.name), nil
}

func (s *snapshots) put(name string, one *snapshot) {
	one.root.name = dotSnapshot + "/" + name
	s.byName.Set(name, one)
}

func (s *snapshot) copy(original, parent *inode) *inode {
	n := new(*original)
	n.parent, s.inodes[n.id] = parent, n
	if original.isDir() {
		n.dir = &directory{quota: original.dir.quota, below: original.dir.below}
		for name, child := range original.children {
			n.dir.children.Load(name, s.copy(child, n))
		}
		return n
	}
	n.file = &file{replication: original.file.replication, blockSize: original.file.blockSize}
	for _, e := range original.file.extents {
		if e.length > 0 {
			e.users++
			n.file.extents = append(n.file.extents, e)
		}
	}
	return n
}

// DeleteSnapshot removes a snapshot, and the blocks that only it held.
func (ns *Namespace) DeleteSnapshot(u *User, dir, name string) error {
	ns.begin()
	defer ns.end()
	n, err := ns.ownedSnapshottable(u, "delete", dir)
	if err != nil {
		return err
	}
	s, found := n.dir.snapshots.byName.Delete(name)
	if !found {
		return badSnapshot.Errorf("Cannot delete snapshot %s from path %s: the snapshot does not exist.", name, n.path())
	}
	for _, gone := range s.inodes {
		if gone.isFile() {
			ns.release(gone.file.extents)
		}
	}
	n.touch(ns.millis())
	return nil
}

// RenameSnapshot gives a snapshot another name.
func (ns *Namespace) RenameSnapshot(u *User, dir, from, to string) error {
	ns.begin()
	defer ns.end()
	n, err := ns.ownedSnapshottable(u, "rename", dir)
	if err != nil {
		return err
	}
	if err := ns.checkName(n, to); err != nil {
		return err
	}
	all := n.dir.snapshots
	switch {
	case strings.Contains(to, "/"):
		return badArgument.Errorf(`Snapshot name cannot contain "/"`)
	case all.root(from) == nil:
		return badSnapshot.Errorf("The snapshot %s does not exist for directory %s", from, dir)
	case from == to:
		return nil
	case all.root(to) != nil:
		return badSnapshot.Errorf("The snapshot %s already exists for directory %s", to, dir)
	}
	s, _ := all.byName.Delete(from)
	s.root.modified = ns.millis()
	all.put(to, s)
	return nil
}

// listSnapshots lists a path that ends in ".snapshot".
func (ns *Namespace) listSnapshots(t trail, after string) (*Listing, error) {
	n, err := ns.follow(t.names[:len(t.names)-1]).snapshottable()
	if err != nil {
		return nil, err
	}
	all := &n.dir.snapshots.byName
	return ns.page(all.Len(), func(i int) (string, *inode, bool) {
		name, s, ok := all.GetAt(i)
		return name, s.root, ok
	}, after, false), nil
}

// Snapshot describes a snapshot by its root.
type Snapshot struct {
	Status
	Number int
}

// Snapshots lists a folder's snapshots.
func (ns *Namespace) Snapshots(u *User, dir string) ([]Snapshot, error) {
	ns.begin()
	defer ns.end()
	t, err := ns.resolveFor(u, dir, toRead, Read)
	if err != nil {
		return nil, err
	}
	n, err := t.snapshottable()
	if err != nil {
		return nil, err
	}
	var list []Snapshot
	for name, s := range n.dir.snapshots.byName.Scan {
		list = append(list, Snapshot{s.root.status(name, false), s.id})
	}
	return list, nil
}

// Snapshottable describes a folder that may have snapshots.
type Snapshottable struct {
	Status
	Parent           string
	Snapshots, Limit int
}

// Snapshottables lists the user's snapshottable folders; for the superuser, all.
func (ns *Namespace) Snapshottables(u *User) []Snapshottable {
	ns.begin()
	defer ns.end()
	var list []Snapshottable
	for _, n := range ns.snapshottable {
		if n.owner == u.Name || ns.isSuperuser(u) {
			list = append(list, Snapshottable{n.status(n.name, false), path.Dir(n.path()), n.dir.snapshots.byName.Len(), n.dir.snapshots.limit})
		}
	}
	slices.SortFunc(list, func(a, b Snapshottable) int {
		return cmp.Or(cmp.Compare(a.Parent, b.Parent), cmp.Compare(a.Name, b.Name))
	})
	return list
}

// copiesOf yields what the snapshots hold of n. For a folder above snapshottable ones, that is their snapshots.
func (ns *Namespace) copiesOf(n *inode) func(yield func(*inode) bool) {
	return func(yield func(*inode) bool) {
		for _, dir := range ns.snapshottable {
			id := n.id
			if dir.within(n) {
				id = dir.id
			}
			for _, s := range dir.dir.snapshots.byName.Scan {
				if held := s.inodes[id]; held != nil && !yield(held) {
					return
				}
			}
		}
	}
}

// snapshotHold says, in Hadoop's words, how a snapshot holds n, or nothing if none does.
func (ns *Namespace) snapshotHold(n *inode) (how string) {
	for held := range ns.copiesOf(n) {
		if held.parent.id == n.parent.id && held.name == n.name {
			return "in snapshot"
		}
		how = "referred by some other reference in some snapshot."
	}
	return how
}

// retained counts what was deleted below a folder and lives on in snapshots.
func (ns *Namespace) retained(dir *inode) (counts Counts) {
	seen := map[uint64]bool{}
	for held := range ns.copiesOf(dir) {
		for n := range held.subtree {
			if ns.inodes[n.id] == nil && !seen[n.id] {
				seen[n.id] = true
				counts.add(n)
			}
		}
	}
	return counts
}
