package namespace

import (
	"cmp"

	"github.com/bobbin/bobbin/internal/exception"
)

// SetMode changes a path's permission bits.
func (ns *Namespace) SetMode(u *User, path string, mode Mode) error {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot set permission for ", path); err != nil {
		return err
	}
	t, err := ns.owned(u, path)
	if err == nil {
		t.target().mode = mode
	}
	return err
}

// SetOwner changes a path's owner and group; an empty one stays as it is.
func (ns *Namespace) SetOwner(u *User, path, owner, group string) error {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot set owner for ", path); err != nil {
		return err
	}
	t, err := ns.owned(u, path)
	switch {
	case err != nil:
		return err
	case ns.isSuperuser(u):
	case owner != "" && owner != u.Name:
		return exception.AccessControl.Errorf("User %s is not a super user (non-super user cannot change owner).", u.Name)
	case group != "" && !u.in(group):
		return exception.AccessControl.Errorf("User %s does not belong to %s", u.Name, group)
	}
	n := t.target()
	n.owner, n.group = cmp.Or(owner, n.owner), cmp.Or(group, n.group)
	return nil
}

// SetTimes changes a path's times; a negative one stays as it is.
func (ns *Namespace) SetTimes(u *User, path string, modified, accessed int64) error {
	ns.begin()
	defer ns.end()
	t, err := ns.writable(u, "Cannot set times ", path)
	if err != nil {
		return err
	}
	n := t.target()
	if n == nil {
		return exception.FileNotFound.Errorf("File/Directory %s does not exist.", t.path())
	}
	if modified >= 0 {
		n.modified = modified
	}
	if accessed >= 0 {
		n.accessed = accessed
	}
	return nil
}

// writable resolves a path for a change that needs write access to it. refusal is for safe mode.
func (ns *Namespace) writable(u *User, refusal, path string) (trail, error) {
	if err := ns.checkWritable(refusal, path); err != nil {
		return trail{}, err
	}
	return ns.resolveFor(u, path, toChange, Write)
}

// SetReplication changes how many replicas a file asks for, and reports whether the path is a file.
func (ns *Namespace) SetReplication(u *User, path string, replication int) (bool, error) {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot set replication for ", path); err != nil {
		return false, err
	}
	if err := ns.checkReplication(replication, path); err != nil {
		return false, err
	}
	t, err := ns.resolveFor(u, path, toChange, Write)
	n := t.target()
	if err != nil || !n.isFile() {
		return false, err
	}
	if err := ns.checkQuota(n.parent, nil, usage{space: n.file.replicaSpace() * int64(replication-n.file.replication)}); err != nil {
		return false, err
	}
	n.resize(func(f *file) { f.replication = replication })
	return true, nil
}

func (ns *Namespace) checkReplication(replication int, subject string) error {
	switch {
	case replication > ns.config.MaxReplication:
		return exception.IO.Errorf("Requested replication factor of %d exceeds maximum of %d for %s", replication, ns.config.MaxReplication, subject)
	case replication < 1:
		return exception.IO.Errorf("Requested replication factor of %d is less than the required minimum of 1 for %s", replication, subject)
	}
	return nil
}

// KeepReplicated sets a folder's erasure coding policy to plain replication, which is the only one there is.
func (ns *Namespace) KeepReplicated(u *User, path string) error {
	ns.begin()
	defer ns.end()
	t, err := ns.writable(u, "Cannot set erasure coding policy on ", path)
	switch {
	case err != nil:
		return err
	case t.target() == nil:
		return exception.FileNotFound.Errorf("Path not found: %s", t.path())
	case t.target().isFile():
		return exception.IO.Errorf("Attempt to set an erasure coding policy for a file %s", t.path())
	}
	return nil
}
