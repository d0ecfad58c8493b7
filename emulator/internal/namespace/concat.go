package namespace

import (
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// Concat moves the blocks of the sources to the end of target, and removes the sources.
func (ns *Namespace) Concat(u *User, target string, sources []string) error {
	ns.begin()
	defer ns.end()
	n, err := ns.concatTarget(u, target, sources)
	if err != nil {
		return err
	}
	var parts []*inode
	var growth usage
	distinct := map[*inode]bool{}
	for _, source := range sources {
		part, err := ns.concatSource(u, n, source)
		if err != nil {
			return err
		}
		parts, distinct[part] = append(parts, part), true
		growth.space += part.file.length() * int64(n.file.replication-part.file.replication)
	}
	if len(distinct) < len(parts) {
		return badArgument.Errorf("concat: at least two of the source files are the same")
	}
	if err := ns.checkQuota(n.parent, nil, growth); err != nil {
		return err
	}
	for _, part := range parts {
		n.resize(func(f *file) { f.extents = append(f.extents, part.file.extents...) })
		part.resize(func(f *file) { f.extents = nil })
		ns.remove(part)
	}
	n.modified = ns.millis()
	return nil
}

func (ns *Namespace) concatTarget(u *User, target string, sources []string) (*inode, error) {
	if err := ns.checkWritable("Cannot concat ", target); err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, exception.IllegalArgument.Errorf("No sources given")
	}
	for _, path := range append([]string{target}, sources...) {
		if strings.HasPrefix(path, "/"+dotReserved+"/") {
			return nil, exception.IO.Errorf("Concat operation doesn't support .reserved relative path : %s", path)
		}
	}
	t, err := ns.resolveFor(u, target, toChange, Write)
	if err != nil {
		return nil, err
	}
	n, err := t.file()
	if err == nil && n.file.writer != nil {
		return nil, badArgument.Errorf("concat: target file %s is under construction", target)
	}
	return n, err
}

func (ns *Namespace) concatSource(u *User, target *inode, source string) (*inode, error) {
	t, err := ns.resolveFor(u, source, toChange, Read)
	if err != nil {
		return nil, err
	}
	if err := ns.checkRemoval(u, t); err != nil {
		return nil, err
	}
	n, err := t.file()
	switch {
	case err != nil:
		return nil, err
	case n.parent != target.parent:
		return nil, badArgument.Errorf("Source file %s is not in the same directory with the target %s", source, target.path())
	case ns.snapshotHold(n) != "":
		return nil, badSnapshot.Errorf("Concat: the source file %s is %s", source, ns.snapshotHold(n))
	case n == target:
		return nil, badArgument.Errorf("concat: the src file %s is the same with the target file %s", source, target.path())
	case n.file.writer != nil || len(n.file.extents) == 0:
		return nil, badArgument.Errorf("concat: source file %s is invalid or empty or underConstruction", source)
	case n.file.blockSize > target.file.blockSize:
		return nil, badArgument.Errorf("concat: source file %s has preferred block size %d which is greater than the target file's preferred block size %d",
			source, n.file.blockSize, target.file.blockSize)
	}
	return n, nil
}
