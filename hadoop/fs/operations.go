package fs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// Stat describes a file or a folder.
func (c *Client) Stat(ctx context.Context, p Path) (Status, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return Status{}, err
	}
	return s.stat(ctx, p)
}

// Exists reports whether there is a file or a folder at p.
func (c *Client) Exists(ctx context.Context, p Path) (bool, error) {
	_, err := c.Stat(ctx, p)
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// List describes a folder's entries in the order of their names, or else the one file.
func (c *Client) List(ctx context.Context, p Path) ([]Status, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return nil, err
	}
	return s.list(ctx, p, false)
}

// ListLocated is List with the Blocks of each file.
func (c *Client) ListLocated(ctx context.Context, p Path) ([]Status, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return nil, err
	}
	return s.list(ctx, p, true)
}

// Blocks says where a file's data is. A local file is one block on localhost.
func (c *Client) Blocks(ctx context.Context, p Path) ([]Block, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return nil, err
	}
	return s.blocks(ctx, p)
}

// Open opens a file for reading. Reads fail once ctx has ended.
func (c *Client) Open(ctx context.Context, p Path) (File, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, p)
}

// Create makes a file, and any missing parents. The data is safe only when Close has returned nil. Writes fail once ctx
// has ended, and Close then gives up what was not yet stored; the caller deletes the file.
func (c *Client) Create(ctx context.Context, p Path, options CreateOptions) (io.WriteCloser, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return nil, err
	}
	if !options.IgnoreUmask {
		options.Permission = cmp.Or(options.Permission, 0o666) &^ c.umask
	}
	return s.create(ctx, p, options)
}

// Append opens an existing file for writing at its end.
func (c *Client) Append(ctx context.Context, p Path) (io.WriteCloser, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return nil, err
	}
	return s.append(ctx, p)
}

// ReadFile returns a file's contents.
func (c *Client) ReadFile(ctx context.Context, p Path) ([]byte, error) {
	file, err := c.Open(ctx, p)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// WriteFile creates a file that holds data.
func (c *Client) WriteFile(ctx context.Context, p Path, data []byte, options CreateOptions) error {
	file, err := c.Create(ctx, p, options)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// Mkdirs makes a folder and its missing parents. The umask is taken from permission, and 0 means 0777.
// An existing folder is left as it is.
func (c *Client) Mkdirs(ctx context.Context, p Path, permission Permission) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	return s.mkdirs(ctx, p, cmp.Or(permission, 0o777)&^c.umask)
}

// Rename moves a file or a folder to exactly the path to, whose parent must exist and which itself must not.
func (c *Client) Rename(ctx context.Context, from, to Path) error {
	return c.rename(ctx, from, to, false)
}

// Replace is Rename that overwrites a file with a file, or an empty folder with a folder.
func (c *Client) Replace(ctx context.Context, from, to Path) error {
	return c.rename(ctx, from, to, true)
}

func (c *Client) rename(ctx context.Context, from, to Path, overwrite bool) error {
	s, from, err := c.resolve(ctx, from)
	if err != nil {
		return err
	}
	if err := c.checkSameFileSystem(from, to); err != nil {
		return err
	}
	return s.rename(ctx, from, c.Qualify(to), overwrite)
}

func (c *Client) checkSameFileSystem(qualified, other Path) error {
	if !c.SameFileSystem(qualified, other) {
		return exception.IllegalArgument.Errorf("Wrong FS: %s, expected: %s", c.Qualify(other), rootOf(qualified))
	}
	return nil
}

// SameFileSystem reports whether two paths are on one file system, so that a file can be renamed between them.
func (c *Client) SameFileSystem(a, b Path) bool {
	return canonicalRoot(c.Qualify(a)) == canonicalRoot(c.Qualify(b))
}

// Delete removes a file or a folder, which must be empty unless recursive is set. A missing one is no error.
func (c *Client) Delete(ctx context.Context, p Path, recursive bool) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	if p.IsRoot() {
		return exception.IO.Errorf("Cannot delete the root %s", p)
	}
	return s.delete(ctx, p, recursive)
}

// SetPermission sets the mode. The umask plays no part.
func (c *Client) SetPermission(ctx context.Context, p Path, permission Permission) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	return s.setPermission(ctx, p, permission)
}

// SetOwner sets the owner and the group. An empty one stays as it is.
func (c *Client) SetOwner(ctx context.Context, p Path, owner, group string) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	return s.setOwner(ctx, p, owner, group)
}

// SetReplication sets how many replicas a file should have. The local disk ignores it.
func (c *Client) SetReplication(ctx context.Context, p Path, replication int) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	return s.setReplication(ctx, p, replication)
}

// SetTimes sets the modification and access times. A zero one stays as it is.
func (c *Client) SetTimes(ctx context.Context, p Path, modified, accessed time.Time) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	return s.setTimes(ctx, p, modified, accessed)
}

// Truncate shortens a file. If it is not done at once, HDFS finishes within seconds, and then shows the new length.
func (c *Client) Truncate(ctx context.Context, p Path, length int64) (done bool, err error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return false, err
	}
	return s.truncate(ctx, p, length)
}

// Concat moves the blocks of the sources, which are in target's folder on HDFS, to the end of target.
func (c *Client) Concat(ctx context.Context, target Path, sources ...Path) error {
	n, target, err := c.onHDFS(ctx, target, "concat")
	if err != nil {
		return err
	}
	request := &hdfspb.ConcatRequest{Target: &target.Path}
	for _, source := range sources {
		if err := c.checkSameFileSystem(target, source); err != nil {
			return err
		}
		request.Sources = append(request.Sources, c.Qualify(source).Path)
	}
	return n.call(ctx, target, "concat", request, new(hdfspb.Empty))
}

// CheckAccess returns the file system's refusal, which is os.ErrPermission, if the user lacks the rights on p: 4 to read,
// 2 to write and 1 to enter, added up.
func (c *Client) CheckAccess(ctx context.Context, p Path, rights Permission) error {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return err
	}
	return s.checkAccess(ctx, p, rights)
}
