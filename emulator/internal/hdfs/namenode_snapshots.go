package hdfs

import "github.com/bobbin/bobbin/internal/proto/hdfspb"

func allowSnapshots(allow bool) func(caller, *hdfspb.PathRequest) (*hdfspb.Empty, error) {
	return func(c caller, r *hdfspb.PathRequest) (*hdfspb.Empty, error) {
		return nil, c.Namespace.AllowSnapshots(c.user, r.GetPath(), allow)
	}
}

func (c caller) createSnapshot(r *hdfspb.SnapshotRequest) (*hdfspb.PathResponse, error) {
	path, err := c.Namespace.CreateSnapshot(c.user, r.GetPath(), r.GetName())
	return &hdfspb.PathResponse{Path: &path}, err
}

func (c caller) deleteSnapshot(r *hdfspb.SnapshotRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.DeleteSnapshot(c.user, r.GetPath(), r.GetName())
}

func (c caller) renameSnapshot(r *hdfspb.SnapshotRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.RenameSnapshot(c.user, r.GetPath(), r.GetName(), r.GetOtherName())
}

func (c caller) getSnapshotListing(r *hdfspb.PathRequest) (*hdfspb.GetSnapshotListingResponse, error) {
	snapshots, err := c.Namespace.Snapshots(c.user, r.GetPath())
	listing := &hdfspb.Snapshots{}
	for _, s := range snapshots {
		listing.Snapshots = append(listing.Snapshots, &hdfspb.Snapshot{
			Status: c.encodeStatus(&s.Status), Id: new(uint32(s.Number)), Parent: []byte(r.GetPath()), Deleted: new(false),
		})
	}
	return &hdfspb.GetSnapshotListingResponse{Listing: listing}, err
}

func (c caller) getSnapshottableDirListing(*hdfspb.Empty) (*hdfspb.GetSnapshottableDirListingResponse, error) {
	listing := &hdfspb.SnapshottableDirectories{}
	for _, dir := range c.Namespace.Snapshottables(c.user) {
		listing.Directories = append(listing.Directories, &hdfspb.SnapshottableDirectory{
			Status: c.encodeStatus(&dir.Status), Limit: new(uint32(dir.Limit)), Snapshots: new(uint32(dir.Snapshots)), Parent: []byte(dir.Parent),
		})
	}
	if len(listing.Directories) == 0 {
		return nil, nil
	}
	return &hdfspb.GetSnapshottableDirListingResponse{Listing: listing}, nil
}

// getSnapshotDiffReport is what Java falls back on when the paged getSnapshotDiffReportListing is refused.
func (c caller) getSnapshotDiffReport(r *hdfspb.SnapshotRequest) (*hdfspb.GetSnapshotDiffReportResponse, error) {
	changes, err := c.Namespace.Diff(c.user, r.GetPath(), r.GetName(), r.GetOtherName())
	diff := &hdfspb.SnapshotDiff{Path: new(r.GetPath()), From: new(r.GetName()), To: new(r.GetOtherName())}
	for _, change := range changes {
		entry := &hdfspb.SnapshotChange{Path: []byte(change.Path), Label: &change.Label}
		if change.Target != "" {
			entry.Target = []byte(change.Target)
		}
		diff.Changes = append(diff.Changes, entry)
	}
	return &hdfspb.GetSnapshotDiffReportResponse{Diff: diff}, err
}
