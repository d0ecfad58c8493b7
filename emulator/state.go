package emulator

import (
	"cmp"
	"context"
	"fmt"
	iofs "io/fs"
	"os"
	"slices"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/hadoop/fs"
)

// Submission is what arrived with one application: a yarn.Submission, with User and Received, the time.
type Submission = env.Submission

// Submissions returns copies of what clients submitted, oldest first.
func (c *Cluster) Submissions() []Submission {
	return c.resourceManager.Submissions()
}

// Advance moves the cluster's clock forward, so that leases and other time limits run out with no waiting.
func (c *Cluster) Advance(d time.Duration) {
	c.env.Clock.Advance(max(d, 0))
}

// Reset kills and forgets all applications, and puts HDFS and faults back as they were at the start.
// The addresses stay.
func (c *Cluster) Reset(ctx context.Context) error {
	c.resetting.Lock()
	defer c.resetting.Unlock()
	for _, reset := range slices.Backward(c.resets) {
		reset()
	}
	return c.prepare(ctx)
}

// prepare brings an empty cluster into the state that Config describes.
func (c *Cluster) prepare(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	return c.injectConfigured()
}

// load copies Config.Load to the root of HDFS, as a client would but without its round trips.
func (c *Cluster) load(ctx context.Context) error {
	if c.config.Load == "" {
		return nil
	}
	files, err := c.env.Files(c.Conf(), c.env.User)
	if err != nil {
		return err
	}
	defer files.Close()
	modes := func(wanted fs.Permission) namespace.Modes {
		mode := namespace.Mode(wanted &^ files.Umask())
		return namespace.Modes{Masked: mode, Unmasked: mode}
	}
	spec := namespace.NewFile{Modes: modes(0o666), Replication: c.hdfs.Defaults.Replication, BlockSize: c.hdfs.Defaults.BlockSize}
	local, owner := os.DirFS(c.config.Load), c.hdfs.User(c.env.User)
	err = iofs.WalkDir(local, ".", func(name string, entry iofs.DirEntry, err error) error {
		switch err = cmp.Or(err, context.Cause(ctx)); {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			return c.hdfs.Namespace.Mkdirs(owner, "/"+name, modes(0o755), true)
		}
		from, err := openRegular(local, name)
		if err != nil {
			return err
		}
		defer from.Close()
		defer context.AfterFunc(ctx, func() { _ = from.Close() })()
		err = c.hdfs.Upload(owner, "/"+name, spec, from)
		return cmp.Or(context.Cause(ctx), err)
	})
	if err != nil {
		return fmt.Errorf("load %s: %w", c.config.Load, err)
	}
	return nil
}

func openRegular(local iofs.FS, name string) (iofs.File, error) {
	if info, err := iofs.Stat(local, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file or a link to one", name)
	}
	return local.Open(name)
}
