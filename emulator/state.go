package emulator

import (
	"context"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"os"
	"slices"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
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

// load copies Config.Load to the root of HDFS.
func (c *Cluster) load(ctx context.Context) error {
	if c.config.Load == "" {
		return nil
	}
	files, err := c.env.Files(c.Conf(), c.env.User)
	if err != nil {
		return err
	}
	defer files.Close()
	local := os.DirFS(c.config.Load)
	err = iofs.WalkDir(local, ".", func(name string, entry iofs.DirEntry, err error) error {
		target := fs.Path{Path: "/" + name}
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			return files.Mkdirs(ctx, target, 0o755)
		}
		return loadFile(ctx, local, name, files, target)
	})
	if err != nil {
		return fmt.Errorf("load %s: %w", c.config.Load, err)
	}
	return nil
}

func loadFile(ctx context.Context, local iofs.FS, name string, files *fs.Client, target fs.Path) error {
	if info, err := iofs.Stat(local, name); err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file or a link to one", name)
	}
	from, err := local.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := files.Create(ctx, target, fs.CreateOptions{})
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
