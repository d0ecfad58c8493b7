package namespace

import (
	"fmt"
	"math"

	"github.com/bobbin/bobbin/internal/exception"
)

// The quotas that are not limits.
const (
	noQuota   = -1
	KeepQuota = math.MaxInt64 // leaves a quota as it is
)

// usage is what quotas count: files and folders, and bytes with all their replicas.
type usage struct{ names, space int64 }

func (a usage) plus(b usage) usage { return usage{a.names + b.names, a.space + b.space} }

func (a usage) minus(b usage) usage { return usage{a.names - b.names, a.space - b.space} }

// usage is that of n and all below it.
func (n *inode) usage() usage {
	if n.isDir() {
		return n.dir.below.plus(usage{names: 1})
	}
	return usage{1, n.file.replicaSpace() * int64(n.file.replication)}
}

// charge books a change below the folder n, with it and its ancestors.
func (n *inode) charge(change usage) {
	for ; n != nil; n = n.parent {
		n.dir.below = n.dir.below.plus(change)
	}
}

// resize changes a file, and books the difference in space.
func (n *inode) resize(change func(*file)) {
	before := n.usage()
	change(n.file)
	n.parent.charge(n.usage().minus(before))
}

// checkQuota checks growth against the folders from dir up to, but without, stop.
func (ns *Namespace) checkQuota(dir, stop *inode, growth usage) error {
	for ; dir != stop; dir = dir.parent {
		quota := dir.dir.quota
		limitsNames := growth.names > 0 && quota.names != noQuota && quota.names != math.MaxInt64
		limitsSpace := growth.space > 0 && quota.space != noQuota
		if !limitsNames && !limitsSpace {
			continue
		}
		total := dir.usage().plus(ns.retained(dir).usage()).plus(growth)
		if limitsNames && total.names > quota.names {
			return nameQuotaExceeded.Errorf("The NameSpace quota (directories and files) of directory %s is exceeded: quota=%d file count=%d",
				dir.path(), quota.names, total.names)
		}
		if limitsSpace && total.space > quota.space {
			return spaceQuotaExceeded.Errorf("The DiskSpace quota of %s is exceeded: quota = %s but diskspace consumed = %s",
				dir.path(), bytesBothWays(quota.space), bytesBothWays(total.space))
		}
	}
	return nil
}

// bytesBothWays prints "1536 B = 1.50 KB".
func bytesBothWays(n int64) string {
	unit, prefix := int64(1), 0
	for n/unit >= 1024 {
		unit, prefix = unit<<10, prefix+1
	}
	name := [...]string{"B", "KB", "MB", "GB", "TB", "PB", "EB"}[prefix]
	if n%unit == 0 {
		return fmt.Sprintf("%d B = %d %s", n, n/unit, name)
	}
	return fmt.Sprintf("%d B = %.2f %s", n, float64(n)/float64(unit), name)
}

// SetQuota limits a folder's names and bytes; -1 lifts a limit.
func (ns *Namespace) SetQuota(u *User, path string, names, space int64) error {
	if err := ns.CheckSuperuser(u, quotaCommand(names, space)); err != nil {
		return err
	}
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot set quota on ", path); err != nil {
		return err
	}
	t, err := ns.resolve(u, path, toChange)
	if err != nil {
		return err
	}
	if names < noQuota || space < noQuota {
		return exception.IllegalArgument.Errorf("Illegal value for nsQuota or ssQuota : %d and %d", names, space)
	}
	n, err := t.directory()
	if err != nil {
		return err
	}
	switch {
	case t.isRoot() && names == noQuota:
		n.dir.quota.names = math.MaxInt64
	case names != KeepQuota:
		n.dir.quota.names = names
	}
	if space != KeepQuota {
		n.dir.quota.space = space
	}
	return nil
}

// quotaCommand is the option of dfsadmin that asks for these quotas.
func quotaCommand(names, space int64) string {
	switch {
	case names == noQuota && space == KeepQuota:
		return "clearQuota"
	case names == KeepQuota && space == noQuota:
		return "clearSpaceQuota"
	case space == KeepQuota:
		return "setQuota"
	}
	return "setSpaceQuota"
}

// Counts adds up files and folders.
type Counts struct {
	Files, Directories int64
	Length, Space      int64 // Space counts every replica
}

func (c *Counts) add(n *inode) {
	if n.isDir() {
		c.Directories++
		return
	}
	c.Files++
	c.Length += n.file.length()
	c.Space += n.usage().space
}

func (c Counts) usage() usage { return usage{c.Files + c.Directories, c.Space} }

// Summary is a content summary.
type Summary struct {
	Counts
	Retained              Counts // the part of Counts that only snapshots still hold
	NameQuota, SpaceQuota int64  // -1 for none
}

// Summarize adds up all that is at and below a path.
func (ns *Namespace) Summarize(u *User, path string) (Summary, error) {
	ns.begin()
	defer ns.end()
	t, err := ns.resolve(u, path, toRead)
	if err != nil {
		return Summary{}, err
	}
	top := t.target()
	if top == nil {
		return Summary{}, exception.FileNotFound.Errorf("File does not exist: %s", t.path())
	}
	if err := ns.checkBrowsing(u, top); err != nil {
		return Summary{}, err
	}
	summary := Summary{NameQuota: noQuota, SpaceQuota: noQuota}
	if top.isDir() {
		summary.NameQuota, summary.SpaceQuota = top.dir.quota.names, top.dir.quota.space
		if !t.snapshot {
			summary.Retained = ns.retained(top)
		}
	}
	summary.Counts = summary.Retained
	for n := range top.subtree {
		summary.add(n)
	}
	return summary, nil
}
