package fs

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// CreateSnapshot takes a snapshot of a folder that allows them, and gives its path. HDFS chooses a name that is empty.
func (c *Client) CreateSnapshot(ctx context.Context, dir Path, name string) (Path, error) {
	var request hdfspb.SnapshotRequest
	if name != "" {
		request.Name = &name
	}
	var response hdfspb.PathResponse
	err := c.snapshotCall(ctx, dir, "createSnapshot", &request, &response)
	return Path{Path: response.GetPath()}, err
}

// RenameSnapshot renames one of a folder's snapshots.
func (c *Client) RenameSnapshot(ctx context.Context, dir Path, from, to string) error {
	return c.snapshotCall(ctx, dir, "renameSnapshot", &hdfspb.SnapshotRequest{Name: &from, OtherName: &to}, new(hdfspb.Empty))
}

// DeleteSnapshot deletes one of a folder's snapshots.
func (c *Client) DeleteSnapshot(ctx context.Context, dir Path, name string) error {
	return c.snapshotCall(ctx, dir, "deleteSnapshot", &hdfspb.SnapshotRequest{Name: &name}, new(hdfspb.Empty))
}

func (c *Client) snapshotCall(ctx context.Context, dir Path, method string, request *hdfspb.SnapshotRequest, response proto.Message) error {
	n, dir, err := c.onHDFS(ctx, dir, method)
	if err != nil {
		return err
	}
	request.Path = &dir.Path
	return n.call(ctx, dir, method, request, response)
}
