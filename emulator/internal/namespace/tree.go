package namespace

import (
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// Modes is the mode that a client asks for, after and before its umask. Under a default ACL the umask does not count.
type Modes struct{ Masked, Unmasked Mode }

// Mkdirs makes a folder, unless it is there already.
func (ns *Namespace) Mkdirs(u *User, path string, modes Modes, parents bool) error {
	if err := checkPathLength("mkdirs", path); err != nil {
		return err
	}
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot create directory ", path); err != nil {
		return err
	}
	t, err := ns.resolve(u, path, toCreate)
	switch {
	case err != nil || t.target().isDir():
		return err
	case t.target() != nil:
		return exception.FileAlreadyExists.Errorf("Path is not a directory: %s", path)
	}
	if err := ns.checkCreation(u, t); err != nil {
		return err
	}
	if err := checkParent(t, parents); err != nil {
		return err
	}
	parentModes := Modes{enterable(modes.Masked), modes.Unmasked}
	if modes.Unmasked == modes.Masked {
		parentModes.Unmasked = parentModes.Masked
	}
	parent, err := ns.makeParents(u, t, parentModes)
	if err != nil {
		return err
	}
	return ns.add(u, parent, &inode{name: t.name(), dir: newDirectory()}, modes)
}

// enterable is the mode of a folder that is made on the way to something else: its owner can always add to it.
func enterable(mode Mode) Mode { return mode&^Sticky | 0o300 }

func checkParent(t trail, makeParents bool) error {
	if makeParents || t.parent() != nil {
		return nil
	}
	return exception.FileNotFound.Errorf("Parent directory doesn't exist: %s", t.parentPath())
}

// makeParents returns the target's parent. As in Hadoop, the folders made before a failure stay.
func (ns *Namespace) makeParents(u *User, t trail, modes Modes) (*inode, error) {
	existing := t.ancestors()
	parent := existing[len(existing)-1]
	for _, name := range t.names[len(existing)-1 : len(t.names)-1] {
		child := &inode{name: name, dir: newDirectory()}
		if err := ns.add(u, parent, child, modes); err != nil {
			return nil, err
		}
		parent = child
	}
	return parent, nil
}

// add gives a new inode its number, owner and mode, and puts it into parent.
func (ns *Namespace) add(u *User, parent, n *inode, modes Modes) error {
	if err := ns.checkName(parent, n.name); err != nil {
		return err
	}
	if err := ns.checkRoom(parent); err != nil {
		return err
	}
	if err := ns.checkQuota(parent, nil, usage{names: 1}); err != nil {
		return err
	}
	n.id, n.owner, n.group, n.modified = ns.nextInode, u.Name, parent.group, ns.millis()
	n.name = strings.Clone(n.name) // or it would keep the whole path in memory
	n.inherit(parent, modes)
	ns.nextInode++
	ns.inodes[n.id] = n
	parent.attach(n, n.modified)
	return nil
}

func (ns *Namespace) checkName(parent *inode, name string) error {
	switch limit := ns.config.MaxNameLength; {
	case parent == ns.root && name == dotReserved:
		return badArgument.Errorf(`File name "%s" is reserved and cannot be created.`, name)
	case limit > 0 && len(name) > limit:
		return nameTooLong.Errorf("The maximum path component name limit of %s in directory %s is exceeded: limit=%d length=%d",
			name, parent.path(), limit, len(name))
	case name == dotSnapshot:
		return badArgument.Errorf(`"%s" is a reserved name.`, name)
	}
	return nil
}

func (ns *Namespace) checkRoom(parent *inode) error {
	if items, limit := parent.dir.children.Len(), ns.config.MaxDirectoryItems; items >= limit {
		return tooManyItems.Errorf("The directory item limit of %s is exceeded: limit=%d items=%d", parent.path(), limit, items)
	}
	return nil
}

// Delete removes a path, and reports whether there was anything to remove.
func (ns *Namespace) Delete(u *User, path string, recursive bool) (bool, error) {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot delete ", path); err != nil {
		return false, err
	}
	t, err := ns.resolve(u, path, toChange)
	if err != nil {
		return false, err
	}
	if err := ns.checkDeletion(u, t); err != nil {
		return false, err
	}
	n := t.target()
	if n.hasChildren() && !recursive {
		return false, notEmpty.Errorf("`%s is non empty': Directory is not empty", t.path())
	}
	if n == nil || t.isRoot() {
		return false, nil
	}
	if err := ns.checkNoSnapshots(n); err != nil {
		return false, err
	}
	ns.remove(n)
	return true, nil
}
