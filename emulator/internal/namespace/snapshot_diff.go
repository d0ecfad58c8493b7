package namespace

import (
	"bytes"
	"slices"
	"strings"
)

// Change is one line of a snapshot diff. Paths are relative to the folder that was compared.
type Change struct {
	Label  string // "+", "-", "M" or "R"
	Path   string
	Target string // where "R" moved it to
}

// Diff compares two snapshots of a folder; the empty name means its present state.
func (ns *Namespace) Diff(u *User, dir, from, to string) ([]Change, error) {
	ns.begin()
	defer ns.end()
	t, err := ns.resolve(u, dir, toRead)
	if err != nil {
		return nil, err
	}
	n, err := t.snapshottable()
	if err != nil {
		return nil, err
	}
	var sides [2]*snapshot
	for i, name := range []string{from, to} {
		side, found := n.dir.snapshots.byName.Get(name)
		if name == "" {
			side = &snapshot{root: n, inodes: ns.inodes}
		} else if !found {
			return nil, badSnapshot.Errorf("Cannot find the snapshot of directory %s with name %s", n.path(), name)
		}
		if err := ns.checkBrowsing(u, side.root); err != nil {
			return nil, err
		}
		sides[i] = side
	}
	return diff(sides[0], sides[1]), nil
}

func diff(before, after *snapshot) (changes []Change) {
	for old := range before.root.subtree {
		now := after.find(old.id)
		if now == nil {
			continue
		}
		var inside []Change
		for _, child := range now.children {
			if before.find(child.id) == nil {
				inside = append(inside, Change{Label: "+", Path: after.relative(child)})
			}
		}
		for name, child := range old.children {
			if moved := after.find(child.id); moved == nil {
				inside = append(inside, Change{Label: "-", Path: before.relative(child)})
			} else if now.child(name) != moved {
				inside = append(inside, Change{Label: "R", Path: before.relative(child), Target: after.relative(moved)})
			}
		}
		if len(inside) > 0 || differ(old, now) {
			changes = append(changes, Change{Label: "M", Path: before.relative(old)})
		}
		changes = append(changes, inside...)
	}
	return changes
}

func (s *snapshot) find(id uint64) *inode {
	if n := s.inodes[id]; n.within(s.root) {
		return n
	}
	return nil
}

func (s *snapshot) relative(n *inode) string {
	return strings.Join(n.names()[len(s.root.names()):], "/")
}

// differ leaves out times, as Hadoop does.
func differ(a, b *inode) bool {
	sameXAttr := func(x, y XAttr) bool { return x.Name == y.Name && bytes.Equal(x.Value, y.Value) }
	if a.owner != b.owner || a.group != b.group || a.mode != b.mode || !slices.Equal(a.acl, b.acl) || !slices.EqualFunc(a.xattrs, b.xattrs, sameXAttr) {
		return true
	}
	if a.isDir() {
		return a.dir.quota != b.dir.quota || a.dir.children.Len() != b.dir.children.Len()
	}
	return a.file.replication != b.file.replication || a.file.length() != b.file.length()
}
