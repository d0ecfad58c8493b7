package fs

import (
	"context"
	"net/http"

	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// Usage counts what is at and below a path.
type Usage struct {
	Directories   int64 `json:"directories"`
	Files         int64 `json:"files"`
	Length        int64 `json:"length"`
	SpaceConsumed int64 `json:"spaceConsumed"` // by all replicas
}

// Summary is Hadoop's ContentSummary.
type Summary struct {
	Usage
	InSnapshots         Usage  `json:"inSnapshots"` // the part of Usage that only snapshots hold
	NameQuota           int64  `json:"nameQuota"`   // -1 for none
	SpaceQuota          int64  `json:"spaceQuota"`  // -1 for none
	ErasureCodingPolicy string `json:"erasureCodingPolicy,omitempty"`
}

// Capacity is the size of an HDFS, in bytes.
type Capacity struct {
	Size      int64 `json:"size"`
	Used      int64 `json:"used"`
	Available int64 `json:"available"`
}

// Summarize counts what is at and below p.
func (c *Client) Summarize(ctx context.Context, p Path) (Summary, error) {
	s, p, err := c.resolve(ctx, p)
	if err != nil {
		return Summary{}, err
	}
	switch server := s.(type) {
	case *nameNode:
		return server.summarize(ctx, p)
	case *webHDFS:
		return server.summarize(ctx, p)
	}
	summary := Summary{NameQuota: -1, SpaceQuota: -1}
	status, err := s.stat(ctx, p)
	if err == nil {
		err = c.count(ctx, status, &summary.Usage)
	}
	return summary, err
}

func (c *Client) count(ctx context.Context, status Status, usage *Usage) error {
	if !status.IsDir {
		usage.Files++
		usage.Length += status.Length
		usage.SpaceConsumed += status.Length
		return nil
	}
	usage.Directories++
	entries, err := c.List(ctx, status.Path)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = c.count(ctx, entries[i], usage)
	}
	return err
}

func (n *nameNode) summarize(ctx context.Context, p Path) (Summary, error) {
	var response hdfspb.GetContentSummaryResponse
	err := n.call(ctx, p, "getContentSummary", &hdfspb.PathRequest{Path: &p.Path}, &response)
	s := response.Summary
	return Summary{
		Usage: Usage{int64(s.GetDirectories()), int64(s.GetFiles()), int64(s.GetLength()), int64(s.GetSpaceConsumed())},
		InSnapshots: Usage{
			int64(s.GetSnapshotDirectories()), int64(s.GetSnapshotFiles()), int64(s.GetSnapshotLength()), int64(s.GetSnapshotSpaceConsumed()),
		},
		NameQuota: s.GetNameQuota(), SpaceQuota: s.GetSpaceQuota(), ErasureCodingPolicy: s.GetErasureCodingPolicy(),
	}, err
}

func (w *webHDFS) summarize(ctx context.Context, p Path) (Summary, error) {
	var reply struct {
		ContentSummary struct {
			DirectoryCount, FileCount, Length, SpaceConsumed, Quota, SpaceQuota              int64
			SnapshotDirectoryCount, SnapshotFileCount, SnapshotLength, SnapshotSpaceConsumed int64
			ECPolicy                                                                         string
		}
	}
	err := w.call(ctx, p, operation(http.MethodGet, "GETCONTENTSUMMARY", p), &reply)
	s := reply.ContentSummary
	return Summary{
		Usage:       Usage{s.DirectoryCount, s.FileCount, s.Length, s.SpaceConsumed},
		InSnapshots: Usage{s.SnapshotDirectoryCount, s.SnapshotFileCount, s.SnapshotLength, s.SnapshotSpaceConsumed},
		NameQuota:   s.Quota, SpaceQuota: s.SpaceQuota, ErasureCodingPolicy: s.ECPolicy,
	}, err
}

// Capacity gives the size of the HDFS that p is on.
func (c *Client) Capacity(ctx context.Context, p Path) (Capacity, error) {
	n, p, err := c.onHDFS(ctx, p, "df")
	if err != nil {
		return Capacity{}, err
	}
	var stats hdfspb.GetFsStatsResponse
	err = n.call(ctx, p, "getFsStats", new(hdfspb.Empty), &stats)
	return Capacity{int64(stats.GetCapacity()), int64(stats.GetUsed()), int64(stats.GetRemaining())}, err
}
