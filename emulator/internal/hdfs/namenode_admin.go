package hdfs

import (
	"slices"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// HotStoragePolicy is Hadoop's default one: every replica on a disk.
const HotStoragePolicy = 7

const allOpenFiles = 1

func (c caller) getServerDefaults(*hdfspb.Empty) (*hdfspb.GetServerDefaultsResponse, error) {
	d := c.Defaults
	return &hdfspb.GetServerDefaultsResponse{Defaults: &hdfspb.ServerDefaults{
		BlockSize: new(uint64(d.BlockSize)), Replication: new(uint32(d.Replication)),
		ChecksumType: hdfspb.ChecksumType(d.Checksum.Type).Enum(), BytesPerChecksum: new(uint32(d.Checksum.ChunkSize)),
		WritePacketSize: new(uint32(d.PacketSize)), FileBufferSize: new(uint32(d.BufferSize)), TrashInterval: new(uint64(d.TrashMinutes)),
		EncryptDataTransfer: new(false), KeyProviderUri: new(""), StoragePolicy: new(uint32(HotStoragePolicy)),
	}}, nil
}

func (c caller) setSafeMode(r *hdfspb.SetSafeModeRequest) (*hdfspb.BoolResponse, error) {
	if r.Action != nil && r.GetAction() != hdfspb.SafeModeAction_GET {
		if err := c.Namespace.CheckSuperuser(c.user, "safemode_"+strings.ToLower(r.GetAction().String())); err != nil {
			return nil, err
		}
		c.Namespace.SetSafeMode(r.GetAction() == hdfspb.SafeModeAction_ENTER)
	}
	return boolean(c.Namespace.InSafeMode(), nil)
}

func (c caller) setQuota(r *hdfspb.SetQuotaRequest) (*hdfspb.Empty, error) {
	if r.StorageType != nil {
		return nil, exception.UnsupportedOperation.Errorf("bobbin's setQuota takes no storage type: its one DataNode has one disk")
	}
	return nil, c.Namespace.SetQuota(c.user, r.GetPath(), r.GetNameQuota(), r.GetSpaceQuota())
}

// Space is the DataNode's size, and how much of it is used and free.
func (h *HDFS) Space() (total, used, free uint64) {
	used = uint64(h.store.Used())
	switch {
	case h.env.Faults.Holds(fault.NoDataNode):
		return 0, 0, 0
	case h.env.Faults.Holds(fault.DiskFull):
		return capacity, used, 0
	}
	return capacity, used, capacity - min(used, capacity)
}

func (c caller) getFsStats(*hdfspb.Empty) (*hdfspb.GetFsStatsResponse, error) {
	total, used, free := c.Space()
	zero := new(uint64(0))
	return &hdfspb.GetFsStatsResponse{
		Capacity: &total, Used: &used, Remaining: &free,
		UnderReplicated: new(uint64(c.Namespace.Totals().UnderReplicated)), CorruptBlocks: zero, MissingBlocks: zero,
	}, nil
}

func (c caller) getReplicatedBlockStats(*hdfspb.Empty) (*hdfspb.BlockStatsResponse, error) {
	stats, _ := c.getStripedBlockStats(nil)
	stats.LowRedundancy, stats.Seventh = new(uint64(c.Namespace.Totals().UnderReplicated)), stats.Sixth
	return stats, nil
}

func (c caller) getStripedBlockStats(*hdfspb.Empty) (*hdfspb.BlockStatsResponse, error) {
	zero := new(uint64(0))
	return &hdfspb.BlockStatsResponse{LowRedundancy: zero, Corrupt: zero, Missing: zero, Fourth: zero, Fifth: zero, Sixth: zero}, nil
}

func (c caller) getDataNodeReport(r *hdfspb.GetDataNodeReportRequest) (*hdfspb.GetDataNodeReportResponse, error) {
	if err := c.Namespace.CheckSuperuser(c.user, "datanodeReport"); err != nil {
		return nil, err
	}
	total, used, free := c.Space()
	if selection := r.GetSelection(); total == 0 || selection != hdfspb.DataNodeSelection_ALL && selection != hdfspb.DataNodeSelection_LIVE {
		return nil, nil
	}
	node, now := c.dataNode(), new(uint64(c.env.Clock.Now().UnixMilli()))
	node.Capacity, node.Used, node.PoolUsed, node.Remaining = &total, &used, &used, &free
	node.LastContact, node.LastBlockReport, node.Blocks = now, now, new(uint32(c.Namespace.Totals().Blocks))
	return &hdfspb.GetDataNodeReportResponse{Nodes: []*hdfspb.DataNode{node}}, nil
}

func (c caller) listOpenFiles(r *hdfspb.ListOpenFilesRequest) (*hdfspb.ListOpenFilesResponse, error) {
	open, err := c.Namespace.OpenFiles(c.user, r.GetPath())
	response := &hdfspb.ListOpenFilesResponse{More: new(false)}
	for _, f := range open {
		if int64(f.ID) > r.GetAfterId() && (len(r.Types) == 0 || slices.Contains(r.Types, allOpenFiles)) {
			response.Files = append(response.Files, &hdfspb.OpenFile{Id: new(int64(f.ID)), Path: &f.Path, Client: &f.Writer.Name, Machine: &f.Writer.Machine})
		}
	}
	return response, err
}

// listEncryptionZones has none for a client that looks for trash folders. Its answer has the shape of listOpenFiles's.
func (c caller) listEncryptionZones(*hdfspb.Empty) (*hdfspb.ListOpenFilesResponse, error) {
	return &hdfspb.ListOpenFilesResponse{More: new(false)}, c.Namespace.CheckSuperuser(c.user, "listEncryptionZones")
}
