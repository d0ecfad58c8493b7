package flink

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

const parallelUploads = 8

// upload makes the folder, stores files in it under their keys, the largest first, and describes the copies.
func upload(ctx context.Context, folder *staging.Folder, files []*file, replication int) (map[*file]fs.Status, error) {
	if err := folder.Mkdir(ctx, ""); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	stored := map[*file]fs.Status{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b *file) int { return cmp.Compare(b.size(), a.size()) }) {
		group.Go(func() error {
			status, err := f.store(ctx, folder, replication)
			mu.Lock()
			defer mu.Unlock()
			stored[f] = status
			return err
		})
	}
	return stored, group.Wait()
}

func (f *file) store(ctx context.Context, folder *staging.Folder, replication int) (fs.Status, error) {
	if f.source.Path == (fs.Path{}) {
		return folder.Write(ctx, f.key, f.data, replication)
	}
	return folder.Upload(ctx, f.key, f.source, replication)
}
