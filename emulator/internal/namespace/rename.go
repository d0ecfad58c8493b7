package namespace

import (
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// Rename is FileSystem.rename: it moves into a folder that exists, and most failures are a plain false.
func (ns *Namespace) Rename(u *User, source, destination string) (bool, error) {
	ns.begin()
	defer ns.end()
	from, to, err := ns.resolveRename(u, source, destination)
	if err != nil {
		return false, err
	}
	if to.target().isDir() && !from.isRoot() {
		to = ns.follow(append(slices.Clone(to.names), from.name()))
	}
	if err := ns.checkRemoval(u, from); err != nil {
		return false, err
	}
	if err := ns.checkCreation(u, to); err != nil {
		return false, err
	}
	n := from.target()
	if n == nil || from.isRoot() {
		return false, nil
	}
	if err := ns.checkNoSnapshots(n); err != nil {
		return false, err
	}
	if to.target() == n {
		return true, nil
	}
	if to.target() != nil || to.parent() == nil || to.parent().within(n) {
		return false, nil
	}
	err = ns.move(n, to)
	return err == nil, err
}

// RenameOptions are those of RenameStrictly.
type RenameOptions struct {
	Overwrite bool
	ToTrash   bool // needs the rights that deleting needs
}

// RenameStrictly is FileContext.rename, rename2 on the wire: destination is the new name, and each failure is an error.
func (ns *Namespace) RenameStrictly(u *User, source, destination string, options RenameOptions) error {
	ns.begin()
	defer ns.end()
	from, to, err := ns.resolveRename(u, source, destination)
	if err != nil {
		return err
	}
	checkSource := ns.checkRemoval
	if options.ToTrash {
		checkSource = ns.checkDeletion
	}
	if err := checkSource(u, from); err != nil {
		return err
	}
	if err := ns.checkCreation(u, to); err != nil {
		return err
	}
	switch {
	case from.target() == nil:
		return exception.FileNotFound.Errorf("rename source %s is not found.", from.path())
	case from.isRoot():
		return exception.IO.Errorf("rename source cannot be the root")
	}
	if err := ns.checkNoSnapshots(from.target()); err != nil {
		return err
	}
	if err := checkDestination(from, to, options.Overwrite); err != nil {
		return err
	}
	if to.target() != nil {
		if err := ns.checkNoSnapshots(to.target()); err != nil {
			return err
		}
	}
	return ns.move(from.target(), to)
}

func (ns *Namespace) resolveRename(u *User, source, destination string) (from, to trail, err error) {
	if err = checkPathLength("rename", destination); err != nil {
		return from, to, err
	}
	if err = ns.checkWritable("Cannot rename ", source); err != nil {
		return from, to, err
	}
	if from, err = ns.resolve(u, source, toChange); err != nil {
		return from, to, err
	}
	to, err = ns.resolve(u, destination, toCreate)
	return from, to, err
}

func checkDestination(from, to trail, overwrite bool) error {
	source, destination, existing := from.path(), to.path(), to.target()
	switch {
	case source == destination:
		return exception.FileAlreadyExists.Errorf("The source %s and destination %s are the same", source, destination)
	case strings.HasPrefix(destination, source+"/"):
		return exception.IO.Errorf("Rename destination %s is a directory or file under source %s", destination, source)
	case to.isRoot():
		return exception.IO.Errorf("rename destination cannot be the root")
	case to.parent() == nil:
		return exception.FileNotFound.Errorf("rename destination parent %s not found.", destination)
	case existing == nil:
		return nil
	case existing.isDir() != from.target().isDir():
		return exception.IO.Errorf("Source %s and destination %s must both be directories", source, destination)
	case !overwrite:
		return exception.FileAlreadyExists.Errorf("rename destination %s already exists", destination)
	case existing.hasChildren():
		return exception.IO.Errorf("rename destination directory is not empty: %s", destination)
	}
	return nil
}

// move puts n in the place that to names, replacing what is there.
func (ns *Namespace) move(n *inode, to trail) error {
	parent, replaced := to.parent(), to.target()
	if err := ns.checkNesting(n, parent); err != nil {
		return err
	}
	if err := ns.checkName(parent, to.name()); err != nil {
		return err
	}
	if parent != n.parent {
		if err := ns.checkRoom(parent); err != nil {
			return err
		}
	}
	growth := n.usage()
	if replaced != nil {
		growth = growth.minus(replaced.usage())
	}
	common := parent
	for !n.within(common) {
		common = common.parent
	}
	if err := ns.checkQuota(parent, common, growth); err != nil {
		return err
	}
	if replaced != nil {
		ns.remove(replaced)
	}
	n.detach(ns.millis())
	n.name = strings.Clone(to.name())
	parent.attach(n, ns.millis())
	return nil
}
