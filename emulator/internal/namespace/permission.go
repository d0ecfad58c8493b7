package namespace

import (
	"fmt"
	"slices"

	"github.com/bobbin/bobbin/internal/exception"
)

// User is who makes a call.
type User struct {
	Name   string
	Groups func() []string
}

func (u *User) in(group string) bool { return slices.Contains(u.Groups(), group) }

// Access is a set of the three permission bits.
type Access uint8

// The kinds of access.
const (
	Execute Access = 1 << iota
	Write
	Read
	All = Read | Write | Execute
)

func (a Access) allows(wanted Access) bool { return a&wanted == wanted }

// String is the form that ls prints, such as "r-x".
func (a Access) String() string {
	return [...]string{"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"}[a&All]
}

func (a Access) javaName() string {
	return [...]string{"NONE", "EXECUTE", "WRITE", "WRITE_EXECUTE", "READ", "READ_EXECUTE", "READ_WRITE", "ALL"}[a&All]
}

// Mode is the nine permission bits and Sticky.
type Mode uint16

// Sticky on a folder lets only owners remove its entries.
const Sticky Mode = 0o1000

// NewMode drops the bits that HDFS does not have.
func NewMode(bits uint32) Mode { return Mode(bits & 0o1777) }

func (m Mode) user() Access { return Access(m>>6) & All }

func (m Mode) group() Access { return Access(m>>3) & All }

func (m Mode) other() Access { return Access(m) & All }

func (m Mode) with(user, group, other Access) Mode {
	return m&Sticky | Mode(user)<<6 | Mode(group)<<3 | Mode(other)
}

func (m Mode) String() string {
	text := m.user().String() + m.group().String() + m.other().String()
	switch {
	case m&Sticky == 0:
		return text
	case m.other().allows(Execute):
		return text[:8] + "t"
	default:
		return text[:8] + "T"
	}
}

func (ns *Namespace) isSuperuser(u *User) bool {
	return u.Name == ns.config.Superuser || u.in(ns.config.Supergroup)
}

// exempt reports whether permissions do not bind the user. A nil user is the NameNode itself.
func (ns *Namespace) exempt(u *User) bool {
	return u == nil || !ns.config.Permissions || ns.isSuperuser(u)
}

// CheckSuperuser refuses any other user.
func (ns *Namespace) CheckSuperuser(u *User, operation string) error {
	if ns.exempt(u) {
		return nil
	}
	return exception.AccessControl.Errorf("Access denied for user %s. Superuser privilege is required for operation %s", u.Name, operation)
}

// checkAccess lets a missing inode pass: each call has its own words for that.
func (ns *Namespace) checkAccess(u *User, n *inode, wanted Access) error {
	if n == nil || ns.exempt(u) || n.permits(u, wanted) {
		return nil
	}
	return exception.AccessControl.Errorf("Permission denied: user=%s, access=%s, inode=%s", u.Name, wanted.javaName(), n.describe(n.path()))
}

func (n *inode) permits(u *User, wanted Access) bool {
	switch {
	case u.Name == n.owner:
		return n.mode.user().allows(wanted)
	case n.hasAccessACL():
		return n.aclPermits(u, wanted)
	case u.in(n.group):
		return n.mode.group().allows(wanted)
	default:
		return n.mode.other().allows(wanted)
	}
}

func (n *inode) describe(path string) string {
	kind := '-'
	if n.isDir() {
		kind = 'd'
	}
	return fmt.Sprintf(`"%s":%s:%s:%c%s`, path, n.owner, n.group, kind, n.mode)
}

// checkCreation checks the right to add to the deepest folder that exists on the way.
func (ns *Namespace) checkCreation(u *User, t trail) error {
	deepest := t.at(len(t.ancestors()) - 1)
	if err := ns.checkAccess(u, deepest, Execute); err != nil { // Rename's destination may have grown since it was resolved
		return err
	}
	return ns.checkAccess(u, deepest, Write)
}

// checkRemoval checks the right to take the target out of its folder.
func (ns *Namespace) checkRemoval(u *User, t trail) error {
	if t.isRoot() || ns.exempt(u) {
		return nil
	}
	if n := t.target(); n != nil {
		if err := checkSticky(u, n, n.parent); err != nil {
			return err
		}
	}
	return ns.checkAccess(u, t.parent(), Write)
}

// checkSticky shows the parent with the owner and mode of shown: below the top of a deletion, Hadoop prints the top's
// (FSPermissionChecker.checkSubAccess).
func checkSticky(u *User, n, shown *inode) error {
	if n.parent.mode&Sticky == 0 || u.Name == n.parent.owner || u.Name == n.owner {
		return nil
	}
	return exception.AccessControl.Errorf("Permission denied by sticky bit: user=%s, path=%s, parent=%s",
		u.Name, n.describe(n.path()), shown.describe(n.parent.path()))
}

// checkDeletion checks the right to remove the target and to empty each folder below it.
func (ns *Namespace) checkDeletion(u *User, t trail) error {
	if err := ns.checkRemoval(u, t); err != nil || t.target() == nil || ns.exempt(u) {
		return err
	}
	top := t.target()
	for pending := []*inode{top}; len(pending) > 0; {
		dir := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !dir.hasChildren() {
			continue
		}
		if err := ns.checkAccess(u, dir, All); err != nil {
			return err
		}
		for _, child := range dir.children {
			if err := checkSticky(u, child, top); err != nil {
				return err
			}
			pending = append(pending, child)
		}
	}
	return nil
}

// checkBrowsing checks the right to list every folder from top down.
func (ns *Namespace) checkBrowsing(u *User, top *inode) error {
	if top == nil || ns.exempt(u) {
		return nil
	}
	for n := range top.subtree {
		if n.isDir() {
			if err := ns.checkAccess(u, n, Read|Execute); err != nil {
				return err
			}
		}
	}
	return nil
}

// owned resolves a path that only its owner may change. Hadoop checks this even with permissions turned off.
func (ns *Namespace) owned(u *User, path string) (trail, error) {
	t, err := ns.resolve(u, path, toChange)
	if err != nil {
		return trail{}, err
	}
	return t, ns.checkOwner(u, t)
}

func (ns *Namespace) checkOwner(u *User, t trail) error {
	switch n := t.target(); {
	case n == nil:
		return exception.FileNotFound.Errorf("Directory/File does not exist %s", t.path())
	case n.owner != u.Name && !ns.isSuperuser(u):
		return exception.AccessControl.Errorf("Permission denied. user=%s is not the owner of inode=%s", u.Name, t.path())
	}
	return nil
}

// CheckAccess fails unless the user has the access.
func (ns *Namespace) CheckAccess(u *User, path string, access Access) error {
	ns.begin()
	defer ns.end()
	t, err := ns.resolveFor(u, path, toRead, access)
	if err == nil && t.target() == nil {
		return exception.FileNotFound.Errorf("Path not found: %s", t.path())
	}
	return err
}
