package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/logformat"
)

// readAggregated reports whether any node has left a file.
func (r *reader) readAggregated(ctx context.Context) (found bool, err error) {
	files, err := fs.New(r.site, fs.WithUser(r.User), fs.WithDialer(r.Dial))
	if err != nil {
		return false, err
	}
	defer files.Close()
	nodeFiles, err := r.listNodeFiles(ctx, files)
	for _, status := range nodeFiles {
		if status.IsDir || strings.HasSuffix(status.Path.Name(), logformat.UnfinishedSuffix) {
			continue
		}
		found = true
		if err := r.readNodeFile(ctx, files, status); err != nil {
			return true, fmt.Errorf("%s: %w", status.Path, err)
		}
	}
	if formats := r.site.Get("yarn.log-aggregation.file-formats"); !found && err == nil && formats != "" && formats != "TFile" {
		err = fmt.Errorf("only logs aggregated as TFile can be read, and yarn.log-aggregation.file-formats is %s: %w", formats, errors.ErrUnsupported)
	}
	return found, err
}

func (r *reader) listNodeFiles(ctx context.Context, files *fs.Client) ([]fs.Status, error) {
	root, err := fs.ParsePath(logformat.Root(r.site.Get))
	if err != nil {
		return nil, err
	}
	current, older := logformat.Folders(r.site.Get, cmp.Or(r.Owner, files.User()), r.Application.String(), r.Application.Number)
	for _, folders := range [][]string{current, older} {
		nodeFiles, err := files.List(ctx, root.Join(folders...))
		if errors.Is(err, os.ErrNotExist) && r.Owner == "" {
			nodeFiles, err = files.Glob(ctx, root.Join("*").Join(folders[1:]...).Join("*"))
		}
		if len(nodeFiles) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
			return nodeFiles, err
		}
	}
	return nil, nil
}

func (r *reader) readNodeFile(ctx context.Context, files *fs.Client, status fs.Status) error {
	file, err := files.Open(ctx, status.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	return logformat.Scan(file, status.Length, func(container string, stored logformat.Log) error {
		id, err := yarn.ParseContainerID(container)
		log := Log{Container: id, Node: status.Path.Name(), Name: stored.Name, Size: stored.Size, Modified: status.ModTime, Aggregated: true}
		if err != nil || !r.Want(log) {
			return err
		}
		offset, length := logformat.Part(log.Size, r.Bytes)
		if _, err := io.CopyN(io.Discard, stored.Content, offset); err != nil {
			return err
		}
		return r.visit(log, io.LimitReader(stored.Content, length))
	})
}
