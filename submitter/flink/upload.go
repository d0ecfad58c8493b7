package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/hadoop/fs"
)

const (
	parallelUploads = 6

	// cleanUpTimeout bounds the tidying that goes on after the caller's context has ended.
	cleanUpTimeout = 10 * time.Second
)

// upload stores files in dir under their keys, the largest first, and describes the copies.
func (c *Client) upload(ctx context.Context, files []*file, dir fs.Path, options fs.CreateOptions) (map[*file]fs.Status, error) {
	var mu sync.Mutex
	stored := map[*file]fs.Status{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b *file) int { return cmp.Compare(b.size(), a.size()) }) {
		group.Go(func() error {
			target := dir.Join(f.key)
			if err := c.store(ctx, f, target, options); err != nil {
				return fmt.Errorf("uploading %s: %w", f.key, err)
			}
			status, err := c.files.Stat(ctx, target)
			mu.Lock()
			defer mu.Unlock()
			stored[f] = status
			return err
		})
	}
	return stored, group.Wait()
}

func (c *Client) store(ctx context.Context, f *file, target fs.Path, options fs.CreateOptions) error {
	if f.source.Path == (fs.Path{}) {
		return c.files.WriteFile(ctx, target, f.data, options)
	}
	in, err := c.files.Open(ctx, f.source.Path)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := c.files.Create(ctx, target, options)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}

// discard removes a folder that we made, even if ctx has ended.
func (c *Client) discard(ctx context.Context, dir fs.Path) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if err := c.files.Delete(ctx, dir, true); err != nil {
		return errors.New(dir.String() + " could not be removed: " + err.Error())
	}
	return nil
}
