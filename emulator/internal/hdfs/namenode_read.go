package hdfs

import (
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

func (c caller) getFileInfo(r *hdfspb.PathRequest) (*hdfspb.FileStatusResponse, error) {
	status, err := c.Namespace.Stat(c.user, r.GetPath(), false)
	return &hdfspb.FileStatusResponse{Status: c.encodeStatus(status)}, err
}

func (c caller) getLocatedFileInfo(r *hdfspb.PathRequest) (*hdfspb.FileStatusResponse, error) {
	status, err := c.Namespace.Stat(c.user, r.GetPath(), true)
	if status != nil && !status.Dir {
		err = c.Namespace.CheckAccess(c.user, r.GetPath(), namespace.Read) // the blocks are all it takes to read
	}
	return &hdfspb.FileStatusResponse{Status: c.encodeStatus(status)}, err
}

func (c caller) getListing(r *hdfspb.GetListingRequest) (*hdfspb.GetListingResponse, error) {
	page, err := c.Namespace.List(c.user, r.GetPath(), string(r.GetStartAfter()), r.GetNeedLocation())
	if page == nil {
		return nil, err
	}
	listing := &hdfspb.Listing{Entries: make([]*hdfspb.FileStatus, len(page.Entries)), Remaining: new(uint32(page.Remaining))}
	for i := range page.Entries {
		listing.Entries[i] = c.encodeStatus(&page.Entries[i])
	}
	return &hdfspb.GetListingResponse{Listing: listing}, nil
}

func (c caller) getBlockLocations(r *hdfspb.GetBlockLocationsRequest) (*hdfspb.GetBlockLocationsResponse, error) {
	locations, err := c.Namespace.Locate(c.user, r.GetPath(), int64(r.GetOffset()), int64(r.GetLength()))
	return &hdfspb.GetBlockLocationsResponse{Locations: c.encodeLocations(locations)}, err
}

func (c caller) getPreferredBlockSize(r *hdfspb.PathRequest) (*hdfspb.NumberResponse, error) {
	file, err := c.Namespace.File(c.user, r.GetPath())
	return &hdfspb.NumberResponse{Value: new(uint64(file.BlockSize))}, err
}

func (c caller) isFileClosed(r *hdfspb.PathRequest) (*hdfspb.BoolResponse, error) {
	file, err := c.Namespace.File(c.user, r.GetPath())
	return boolean(err == nil && !file.Locations.Open, err)
}

func (c caller) getContentSummary(r *hdfspb.PathRequest) (*hdfspb.GetContentSummaryResponse, error) {
	s, err := c.Namespace.Summarize(c.user, r.GetPath())
	return &hdfspb.GetContentSummaryResponse{Summary: &hdfspb.ContentSummary{
		Length: new(uint64(s.Length)), Files: new(uint64(s.Files)), Directories: new(uint64(s.Directories)),
		SpaceConsumed: new(uint64(s.Space)), NameQuota: &s.NameQuota, SpaceQuota: &s.SpaceQuota,
		SnapshotLength: new(uint64(s.Retained.Length)), SnapshotFiles: new(uint64(s.Retained.Files)),
		SnapshotDirectories: new(uint64(s.Retained.Directories)), SnapshotSpaceConsumed: new(uint64(s.Retained.Space)),
		ErasureCodingPolicy: new(ErasureCodingPolicy(s)),
	}}, err
}

// ErasureCodingPolicy is what a content summary says of erasure coding: a word for a file, nothing for a folder.
func ErasureCodingPolicy(s namespace.Summary) string {
	if s.Directories == 0 {
		return "Replicated"
	}
	return ""
}

func (c caller) getQuotaUsage(r *hdfspb.PathRequest) (*hdfspb.GetQuotaUsageResponse, error) {
	s, err := c.Namespace.Summarize(c.user, r.GetPath())
	return &hdfspb.GetQuotaUsageResponse{Usage: &hdfspb.QuotaUsage{
		Names: new(uint64(s.Files + s.Directories)), NameQuota: &s.NameQuota, SpaceConsumed: new(uint64(s.Space)), SpaceQuota: &s.SpaceQuota,
	}}, err
}

func (c caller) checkAccess(r *hdfspb.CheckAccessRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.CheckAccess(c.user, r.GetPath(), namespace.Access(r.GetAccess())&namespace.All)
}

// getEnclosingRoot is always the root, as there are no encryption zones.
func (c caller) getEnclosingRoot(r *hdfspb.PathRequest) (*hdfspb.PathResponse, error) {
	_, err := c.getEncryptionZone(r)
	return &hdfspb.PathResponse{Path: new("/")}, err
}
