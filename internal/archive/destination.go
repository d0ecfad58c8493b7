package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// An archive may expand to freeBytes plus maxRatio times its own size.
const (
	maxEntries = 1_000_000
	freeBytes  = 1 << 30
	maxRatio   = 100
	maxDepth   = 128
)

type limits struct {
	entries      int
	bytes, ratio uint64
}

var errOutside = errors.New("it would lead outside of the folder")

// destination takes an archive's entries. os.Root keeps every write inside it.
type destination struct {
	ctx                 context.Context
	root                *os.Root
	entries, maxEntries int
	bytes, maxBytes     uint64
	links               []string
	buffer              []byte
}

func newDestination(ctx context.Context, dir string, allowed limits, archiveSize int64) (*destination, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &destination{ctx: ctx, root: root, maxEntries: allowed.entries, maxBytes: allowed.bytes + allowed.ratio*uint64(archiveSize)}, err
}

// count admits one more entry of the given size. The zip and tar readers hold an entry to the size that it declares.
func (d *destination) count(size uint64) error {
	if d.entries++; d.entries > d.maxEntries {
		return fmt.Errorf("the archive has more than %d entries", d.maxEntries)
	}
	if size > d.maxBytes-d.bytes {
		return fmt.Errorf("the archive expands to more than %d bytes, the limit for one of its size", d.maxBytes)
	}
	d.bytes += size
	return context.Cause(d.ctx)
}

// admit checks an entry and gives its local name. Like tar and java.io.File, it reads "/a" as "a".
func (d *destination) admit(name string, size uint64) (string, error) {
	local := filepath.FromSlash(path.Clean(strings.TrimLeft(name, "/")))
	if !filepath.IsLocal(local) {
		return "", errOutside
	}
	if strings.Count(local, string(filepath.Separator)) > maxDepth {
		return "", fmt.Errorf("it is more than %d folders deep", maxDepth)
	}
	return local, d.count(size)
}

func (d *destination) mkdir(name string) error {
	local, err := d.admit(name, 0)
	if err != nil {
		return err
	}
	if err := d.makeParents(local); err != nil {
		return err
	}
	return d.root.MkdirAll(local, 0o755)
}

// makeParents counts as entries the folders that a name only implies.
func (d *destination) makeParents(local string) error {
	for dir := filepath.Dir(local); dir != "."; dir = filepath.Dir(dir) {
		if _, err := d.root.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		} else if err := d.count(0); err != nil {
			return err
		}
	}
	return d.root.MkdirAll(filepath.Dir(local), 0o755)
}

// place runs create, making the parent folders or removing an earlier entry of the same name if it has to.
func (d *destination) place(name string, size uint64, create func(local string) error) error {
	local, err := d.admit(name, size)
	if err != nil {
		return err
	}
	switch err = create(local); {
	case errors.Is(err, fs.ErrNotExist):
		err = d.makeParents(local)
	case errors.Is(err, fs.ErrExist):
		err = d.root.Remove(local)
	default:
		return err
	}
	if err != nil {
		return err
	}
	return create(local)
}

func (d *destination) write(name string, content io.Reader, size uint64, modified time.Time) error {
	if d.buffer == nil {
		d.buffer = make([]byte, 64<<10)
	}
	return d.place(name, size, func(local string) error {
		file, err := d.root.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o555)
		if err != nil {
			return err
		}
		_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, d.buffer) // os.File would allocate its own
		return errors.Join(err, file.Close(), d.root.Chtimes(local, modified, modified))
	})
}

func (d *destination) symlink(name, target string) error {
	return d.place(name, 0, func(local string) error {
		if path.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(local), target)) {
			return fmt.Errorf("link to %s: %w", target, errOutside)
		}
		d.links = append(d.links, local)
		return d.root.Symlink(filepath.FromSlash(target), local)
	})
}

func (d *destination) hardLink(name, target string) error {
	return d.place(name, 0, func(local string) error {
		d.links = append(d.links, local) // the target may itself be a symbolic link
		return d.root.Link(filepath.FromSlash(strings.TrimLeft(target, "/")), local)
	})
}

// finish follows every link, since several that each look harmless can lead outside together.
func (d *destination) finish() error {
	defer d.root.Close()
	for _, link := range d.links {
		if _, err := d.root.Stat(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("link %s loops, or %w", link, errOutside)
		}
	}
	return nil
}
