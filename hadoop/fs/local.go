package fs

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/djherbis/atime"

	"github.com/bobbin/bobbin/internal/exception"
)

// localDisk is the file: scheme. It writes no .crc files, but hides those of Hadoop's ChecksumFileSystem and removes
// one that a change would make stale.
type localDisk struct {
	blockSize int64
	folder    Permission // of parents made on the way
	names     ownerNames
}

func newLocalDisk(c *Client, p Path) (store, error) {
	if c.noLocalDisk {
		return absentDisk{}, nil
	}
	if p.Authority != "" && !native().windows {
		return nil, exception.IllegalArgument.Errorf("Wrong FS: %s, expected: file:///", p)
	}
	settings := c.conf.Reader()
	return &localDisk{blockSize: settings.Int64("fs.local.block.size", 32<<20), folder: 0o777 &^ c.umask}, settings.Err()
}

func localHome() Path {
	home, _ := os.UserHomeDir() // without one, the working directory serves
	return LocalPath(home)
}

func (d *localDisk) stat(_ context.Context, p Path) (Status, error) {
	info, err := os.Stat(p.OSPath())
	if err != nil {
		return Status{}, localError(p, err)
	}
	status := Status{
		Path: p, IsDir: info.IsDir(), Length: info.Size(), Replication: 1, BlockSize: d.blockSize,
		Permission: Permission(info.Mode().Perm()), ModTime: info.ModTime().Truncate(time.Millisecond),
	}
	if info.Mode()&os.ModeSticky != 0 {
		status.Permission |= Sticky
	}
	status.Owner, status.Group = d.names.of(info)
	status.AccessTime = atime.Get(info).Truncate(time.Millisecond)
	return status, nil
}

func (d *localDisk) list(ctx context.Context, p Path, located bool) ([]Status, error) {
	self, err := d.stat(ctx, p)
	if err != nil {
		return nil, err
	}
	statuses := []Status{self}
	if self.IsDir {
		if statuses, err = d.entries(ctx, p); err != nil {
			return nil, err
		}
	}
	for i := range statuses {
		if located && !statuses[i].IsDir {
			statuses[i].Blocks = localBlocks(statuses[i])
		}
	}
	return statuses, nil
}

func (d *localDisk) entries(ctx context.Context, p Path) ([]Status, error) {
	entries, err := os.ReadDir(p.OSPath())
	if err != nil {
		return nil, localError(p, err)
	}
	statuses := make([]Status, 0, len(entries))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") && strings.HasSuffix(entry.Name(), ".crc") {
			continue
		}
		status, err := d.stat(ctx, p.Join(entry.Name()))
		if err == nil {
			statuses = append(statuses, status)
		} else if !errors.Is(err, os.ErrNotExist) { // RawLocalFileSystem passes over a dangling link too
			return nil, err
		}
	}
	return statuses, nil
}

func (d *localDisk) blocks(ctx context.Context, p Path) ([]Block, error) {
	status, err := d.stat(ctx, p)
	return localBlocks(status), err
}

func localBlocks(file Status) []Block {
	if file.Length == 0 {
		return nil
	}
	return []Block{{
		Length: file.Length, Hosts: []string{"localhost"}, Names: []string{"localhost:9866"}, Racks: []string{defaultRack},
	}}
}

func (d *localDisk) open(ctx context.Context, p Path) (File, error) {
	file, err := os.Open(p.OSPath())
	if err != nil {
		return nil, localError(p, err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return nil, exception.FileNotFound.Errorf("%s (Is a directory)", p.OSPath())
	}
	return &localFile{ctx: ctx, file: file}, nil
}

func (d *localDisk) create(ctx context.Context, p Path, options CreateOptions) (io.WriteCloser, error) {
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if options.Overwrite {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(p.OSPath(), flags, fileMode(options.Permission))
	if isMissing(err) {
		if err := d.mkdirs(ctx, p.Parent(), d.folder); err != nil {
			return nil, err
		}
		file, err = os.OpenFile(p.OSPath(), flags, fileMode(options.Permission))
	}
	if err != nil {
		return nil, localError(p, err)
	}
	if options.IgnoreUmask { // the process has a umask of its own
		if err := file.Chmod(fileMode(options.Permission)); err != nil {
			file.Close()
			return nil, localError(p, err)
		}
	}
	dropChecksums(p)
	return &localFile{ctx: ctx, file: file}, nil
}

func (d *localDisk) append(ctx context.Context, p Path) (io.WriteCloser, error) {
	file, err := os.OpenFile(p.OSPath(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, localError(p, err)
	}
	dropChecksums(p)
	return &localFile{ctx: ctx, file: file}, nil
}

func (d *localDisk) mkdirs(ctx context.Context, p Path, permission Permission) error {
	err := os.Mkdir(p.OSPath(), fileMode(permission))
	if isMissing(err) && !p.IsRoot() {
		if err := d.mkdirs(ctx, p.Parent(), d.folder); exception.FileAlreadyExists.Matches(err) {
			return exception.ParentNotDirectory.Errorf("Parent path is not a directory: %s", p.Parent())
		} else if err != nil {
			return err
		}
		err = os.Mkdir(p.OSPath(), fileMode(permission))
	}
	if err == nil {
		return nil
	}
	if info, statErr := os.Stat(p.OSPath()); statErr != nil {
		return localError(p, err)
	} else if !info.IsDir() {
		return exception.FileAlreadyExists.Errorf("Destination exists and is not a directory: %s", p.OSPath())
	}
	return nil
}

func (d *localDisk) rename(_ context.Context, from, to Path, overwrite bool) error {
	source, err := os.Lstat(from.OSPath())
	if err != nil {
		return localError(from, err)
	}
	if target, err := os.Lstat(to.OSPath()); err == nil {
		switch {
		case !overwrite || from == to:
			return exception.FileAlreadyExists.Errorf("rename destination %s already exists.", to)
		case source.IsDir() != target.IsDir():
			return exception.IO.Errorf("Source %s Destination %s both should be either file or directory", from, to)
		case target.IsDir() && os.Remove(to.OSPath()) != nil:
			return exception.IO.Errorf("rename cannot overwrite non empty destination directory %s", to)
		}
	}
	if err := os.Rename(from.OSPath(), to.OSPath()); err != nil {
		return localError(to.Parent(), err)
	}
	dropChecksums(from)
	dropChecksums(to)
	return nil
}

func (d *localDisk) delete(_ context.Context, p Path, recursive bool) error {
	remove := os.Remove
	if recursive {
		remove = os.RemoveAll
	}
	switch err := remove(p.OSPath()); {
	case err == nil || isMissing(err):
		dropChecksums(p)
		return nil
	case errors.Is(err, os.ErrExist):
		return exception.IO.Errorf("Directory %s is not empty", p.OSPath())
	default:
		return localError(p, err)
	}
}

func (d *localDisk) setPermission(_ context.Context, p Path, permission Permission) error {
	return localError(p, os.Chmod(p.OSPath(), fileMode(permission)))
}

func (d *localDisk) setOwner(_ context.Context, p Path, owner, group string) error {
	return localError(p, chown(p.OSPath(), owner, group))
}

func (d *localDisk) setReplication(ctx context.Context, p Path, _ int) error {
	_, err := d.stat(ctx, p)
	return err
}

func (d *localDisk) setTimes(_ context.Context, p Path, modified, accessed time.Time) error {
	return localError(p, os.Chtimes(p.OSPath(), accessed, modified))
}

func (d *localDisk) truncate(ctx context.Context, p Path, length int64) (bool, error) {
	status, err := d.stat(ctx, p)
	if err != nil {
		return false, err
	} else if length > status.Length {
		return false, exception.IllegalArgument.Errorf("Cannot truncate to a larger file size. Current size: %d, truncate size: %d.",
			status.Length, length)
	}
	dropChecksums(p)
	return true, localError(p, os.Truncate(p.OSPath(), length))
}

func (d *localDisk) checkAccess(_ context.Context, p Path, rights Permission) error {
	return localError(p, checkAccess(p.OSPath(), rights))
}

func (d *localDisk) close() error { return nil }

func fileMode(p Permission) os.FileMode {
	if p&Sticky != 0 {
		return os.FileMode(p).Perm() | os.ModeSticky
	}
	return os.FileMode(p).Perm()
}

func dropChecksums(p Path) {
	dir, name := filepath.Split(p.OSPath())
	os.Remove(dir + "." + name + ".crc")
}

func isMissing(err error) bool {
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func localError(p Path, err error) error {
	switch {
	case isMissing(err):
		return errNoSuchFile(p)
	case errors.Is(err, os.ErrExist):
		return exception.FileAlreadyExists.Errorf("File already exists: %s", p)
	case errors.Is(err, os.ErrPermission):
		return exception.AccessControl.Errorf("%s (Permission denied)", p.OSPath())
	}
	return err
}

func errNoSuchFile(p Path) error { return exception.FileNotFound.Errorf("File %s does not exist", p) }
