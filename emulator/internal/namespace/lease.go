package namespace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
)

// lease is one client's right to its open files. Past the soft limit others may take them; past the hard one they close.
type lease struct {
	renewed time.Time
	files   map[uint64]*inode
}

func (ns *Namespace) grantLease(n *inode, c Client) {
	l := ns.leases[c.Name]
	if l == nil {
		l = &lease{files: map[uint64]*inode{}}
		ns.leases[c.Name] = l
	}
	l.renewed, l.files[n.id], n.file.writer = ns.now, n, &c
}

func (ns *Namespace) dropLease(n *inode) {
	writer := n.file.writer
	if writer == nil {
		return
	}
	n.file.writer = nil
	files := ns.leases[writer.Name].files
	if delete(files, n.id); len(files) == 0 {
		delete(ns.leases, writer.Name)
	}
}

func (ns *Namespace) close(n *inode) {
	ns.dropLease(n)
	n.modified = ns.millis()
}

// RenewLease keeps a client's files open.
func (ns *Namespace) RenewLease(client string) error {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot renew lease for ", client); err != nil {
		return err
	}
	if l := ns.leases[client]; l != nil {
		l.renewed = ns.now
	}
	return nil
}

func (ns *Namespace) expireLeases() {
	oldest := ns.now
	for _, l := range ns.leases {
		if ns.now.Sub(l.renewed) > ns.config.HardLease {
			for _, n := range l.files {
				ns.recoverFile(n)
			}
		} else if l.renewed.Before(oldest) {
			oldest = l.renewed
		}
	}
	ns.nextExpiry = oldest.Add(ns.config.HardLease)
}

// recoverFile closes a file with all that its writer got to the DataNode. It reports whether Hadoop would be done at
// once too, so that clients take the same steps here as there.
func (ns *Namespace) recoverFile(n *inode) (atOnce bool) {
	defer ns.close(n)
	if !n.file.lastOpen {
		return true
	}
	last := n.file.last()
	last.generation = ns.newGeneration()
	if length := ns.config.Replicas.Recover(last.id, last.generation); length > 0 {
		n.resize(func(f *file) { last.length, f.lastOpen = length, false })
	} else {
		ns.dropLastBlock(n)
	}
	return false
}

// RecoverLease takes a file from its writer, and reports whether it is known to be closed.
func (ns *Namespace) RecoverLease(u *User, path string) (bool, error) {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot recover the lease of ", path); err != nil {
		return false, err
	}
	t, err := ns.resolve(u, path, toChange)
	if err != nil {
		return false, err
	}
	n, err := t.file()
	if err != nil || n.file.writer == nil {
		return err == nil, err
	}
	if err := ns.checkAccess(u, n, Write); err != nil {
		return false, err
	}
	return ns.recoverFile(n), nil
}

// claim succeeds if no one is writing the file, or its writer has been silent past the soft limit.
func (ns *Namespace) claim(n *inode, c Client, operation string) error {
	writer := n.file.writer
	class, reason := alreadyBeingCreated, ""
	switch {
	case writer == nil:
		return nil
	case writer.Name == c.Name:
		reason = c.Name + " is already the current lease holder."
	case ns.now.Sub(ns.leases[writer.Name].renewed) <= ns.config.SoftLease:
		reason = fmt.Sprintf("this file lease is currently owned by %s on %s", writer.Name, writer.Machine)
	case ns.recoverFile(n):
		return nil
	default:
		class, reason = recoveryInProgress, "lease recovery is in progress. Try again later."
	}
	return class.Errorf("Failed to %s %s for %s on %s because %s", operation, n.path(), c.Name, c.Machine, reason)
}

// held finds the file that a handle names, and checks that the client has it open. It returns what it found even so.
func (ns *Namespace) held(u *User, h Handle, refusal string) (*inode, error) {
	if err := ns.checkWritable(refusal, h.Path); err != nil {
		return nil, err
	}
	n := ns.inodes[h.ID]
	if h.ID == 0 {
		t, err := ns.resolve(u, h.Path, toChange)
		if err != nil {
			return nil, err
		}
		n = t.target()
	}
	switch {
	case n == nil:
		return n, exception.FileNotFound.Errorf("File does not exist: %s", ns.describeHandle(h))
	case n.isDir():
		return n, leaseExpired.Errorf("INode is not a regular file: %s", ns.describeHandle(h))
	case n.file.writer == nil:
		return n, leaseExpired.Errorf("File is not open for writing: %s", ns.describeHandle(h))
	case n.file.writer.Name != h.Client:
		return n, leaseExpired.Errorf("Client (=%s) is not the lease owner (=%s: %s", h.Client, n.file.writer.Name, ns.describeHandle(h))
	}
	return n, nil
}

func (ns *Namespace) describeHandle(h Handle) string {
	if l := ns.leases[h.Client]; l != nil {
		return fmt.Sprintf("%s (inode %d) [Lease.  Holder: %s, pending creates: %d]", h.Path, h.ID, h.Client, len(l.files))
	}
	return fmt.Sprintf("%s (inode %d) Holder %s does not have any open files.", h.Path, h.ID, h.Client)
}

// OpenFile is a file that is being written.
type OpenFile struct {
	ID     uint64
	Path   string
	Writer Client
}

// OpenFiles lists, by number, the open files whose paths start with prefix.
func (ns *Namespace) OpenFiles(u *User, prefix string) ([]OpenFile, error) {
	if err := ns.CheckSuperuser(u, "listOpenFiles"); err != nil {
		return nil, err
	}
	ns.begin()
	defer ns.end()
	var open []OpenFile
	for _, l := range ns.leases {
		for _, n := range l.files {
			if path := n.path(); strings.HasPrefix(path, prefix) {
				open = append(open, OpenFile{n.id, path, *n.file.writer})
			}
		}
	}
	slices.SortFunc(open, func(a, b OpenFile) int { return cmp.Compare(a.ID, b.ID) })
	return open, nil
}
