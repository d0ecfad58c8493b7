package namespace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

const (
	dotSnapshot = ".snapshot"
	dotReserved = ".reserved"
	rawPrefix   = "/.reserved/raw"

	maxPathLength = 8000
	maxPathDepth  = 1000
)

// purpose is why a path is resolved, which decides how a bad one is refused.
type purpose int

const (
	toRead purpose = iota
	toChange
	toCreate
)

// trail is a resolved path.
type trail struct {
	names    []string // ".snapshot/NAME" is one of them
	nodes    []*inode // the root, then one for each name that exists
	snapshot bool     // the path leads through ".snapshot"
}

// at is the inode at a depth, or nil.
func (t trail) at(depth int) *inode {
	if depth < 0 || depth >= len(t.nodes) {
		return nil
	}
	return t.nodes[depth]
}

func (t trail) target() *inode { return t.at(len(t.names)) }

func (t trail) parent() *inode { return t.at(len(t.names) - 1) }

// ancestors are those that exist.
func (t trail) ancestors() []*inode { return t.nodes[:min(len(t.nodes), len(t.names))] }

func (t trail) name() string { return t.names[len(t.names)-1] }

func (t trail) path() string { return joinPath(t.names) }

func (t trail) parentPath() string { return joinPath(t.names[:len(t.names)-1]) }

func (t trail) isRoot() bool { return len(t.names) == 0 }

// isSnapshotList reports whether the path ends in ".snapshot".
func (t trail) isSnapshotList() bool { return !t.isRoot() && t.name() == dotSnapshot }

// resolve follows a path as far as it exists, and checks that the user may go that way.
func (ns *Namespace) resolve(u *User, path string, why purpose) (trail, error) {
	if why == toCreate && !ValidName(path) {
		return trail{}, invalidPath.Errorf("Invalid path name Invalid file name: %s", path)
	}
	names, err := ns.split(path)
	if err != nil {
		return trail{}, err
	}
	t := ns.follow(names)
	if why != toRead && isRaw(path) {
		if err := ns.CheckSuperuser(u, "on "+rawPrefix); err != nil {
			return trail{}, err
		}
	}
	for _, ancestor := range t.ancestors() {
		if !ancestor.isDir() {
			class := exception.AccessControl // FSDirectory.resolvePath keeps the apt class for creation only
			if why == toCreate {
				class = exception.ParentNotDirectory
			}
			return trail{}, class.Errorf("%s (is not a directory)", ancestor.path())
		}
		if err := ns.checkAccess(u, ancestor, Execute); err != nil {
			return trail{}, err
		}
	}
	if why != toRead && t.snapshot {
		return trail{}, readOnlySnapshot.Errorf("Modification on a read-only snapshot is disallowed")
	}
	return t, nil
}

// resolveFor also checks the user's access to what the path names, if that exists.
func (ns *Namespace) resolveFor(u *User, path string, why purpose, access Access) (trail, error) {
	t, err := ns.resolve(u, path, why)
	if err != nil {
		return trail{}, err
	}
	return t, ns.checkAccess(u, t.target(), access)
}

func (ns *Namespace) follow(names []string) trail {
	t := trail{names: names, nodes: append(make([]*inode, 0, len(names)+1), ns.root)}
	for n, i := ns.root, 0; i < len(t.names); i++ {
		if t.names[i] == dotSnapshot && n.isDir() && n.dir.snapshots != nil {
			t.snapshot = true
			if i == len(t.names)-1 {
				break
			}
			name := t.names[i+1]
			t.names = slices.Replace(t.names, i, i+2, dotSnapshot+"/"+name)
			n = n.dir.snapshots.root(name)
		} else {
			n = n.child(t.names[i])
		}
		if n == nil {
			break
		}
		t.nodes = append(t.nodes, n)
	}
	return t
}

// split gives a path's names, with /.reserved/raw and /.reserved/.inodes/ID replaced by what they stand for.
func (ns *Namespace) split(path string) ([]string, error) {
	if !strings.HasPrefix(path, "/") {
		return nil, relativePath.Errorf("Absolute path required, but got '%s'", path)
	}
	names := slices.DeleteFunc(strings.Split(path[1:], "/"), func(name string) bool { return name == "" })
	switch {
	case len(names) < 2 || names[0] != dotReserved:
		return names, nil
	case names[1] == "raw":
		return names[2:], nil
	case names[1] != ".inodes" || len(names) < 3:
		return names, nil
	}
	id, err := strconv.ParseUint(names[2], 10, 64)
	if err != nil {
		return nil, exception.FileNotFound.Errorf("Invalid inode path: %s", path)
	}
	n := ns.inodes[id]
	if n == nil {
		return nil, exception.FileNotFound.Errorf("File for given inode path does not exist: %s", path)
	}
	if len(names) > 3 && names[3] == ".." {
		if n.parent == nil {
			return nil, nil
		}
		return n.parent.names(), nil
	}
	return append(n.names(), names[3:]...), nil
}

func isRaw(path string) bool { return path == rawPrefix || strings.HasPrefix(path, rawPrefix+"/") }

// ValidName reports whether HDFS can have a file of this path.
func ValidName(path string) bool {
	rest, absolute := strings.CutPrefix(path, "/")
	if !absolute || strings.Contains(path, ":") || strings.Contains(path, "//") {
		return false
	}
	for name := range strings.SplitSeq(rest, "/") {
		if name == "." || name == ".." {
			return false
		}
	}
	return true
}

func checkPathLength(call, path string) error {
	if len(path) <= maxPathDepth || len([]rune(path)) <= maxPathLength && strings.Count(path, "/") <= maxPathDepth {
		return nil
	}
	return exception.IO.Errorf("%s: Pathname too long.  Limit %d characters, %d levels.", call, maxPathLength, maxPathDepth)
}

// file is the file that the trail names.
func (t trail) file() (*inode, error) {
	switch n := t.target(); {
	case n == nil:
		return nil, exception.FileNotFound.Errorf("File does not exist: %s", t.path())
	case n.file == nil:
		return nil, exception.FileNotFound.Errorf("Path is not a file: %s", t.path())
	default:
		return n, nil
	}
}

// directory is the folder that the trail names.
func (t trail) directory() (*inode, error) {
	switch n := t.target(); {
	case n == nil:
		return nil, exception.FileNotFound.Errorf("Directory does not exist: %s", t.path())
	case n.dir == nil:
		return nil, notDirectory.Errorf("`%s': Is not a directory", t.path())
	default:
		return n, nil
	}
}

// existing is the file or folder that the trail names.
func (t trail) existing() (*inode, error) {
	if n := t.target(); n != nil {
		return n, nil
	}
	return nil, exception.FileNotFound.Errorf("cannot find %s", t.path())
}
