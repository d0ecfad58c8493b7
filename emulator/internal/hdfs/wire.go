package hdfs

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// What the one DataNode calls itself and its disk.
const (
	DataNodeUUID = "b0bb1000-0000-4000-8000-000000000001"
	storageID    = "DS-b0bb1000-0000-4000-8000-000000000002"
	Rack         = "/default-rack"
)

const (
	storageDisk       = 1
	flagACL           = 1
	flagSnapshottable = 8
)

func (h *HDFS) dataNode() *hdfspb.DataNode {
	transfer := h.env.Address(env.DataTransfer)
	return &hdfspb.DataNode{Rack: new(Rack), Id: &hdfspb.DataNodeID{
		Ip: &transfer.Host, Host: &transfer.Host, Uuid: new(DataNodeUUID), TransferPort: new(uint32(transfer.Port)),
		HttpPort: new(uint32(h.env.Address(env.DataNodeWeb).Port)), RpcPort: new(uint32(h.env.Address(env.DataNodeRPC).Port)),
	}}
}

func (h *HDFS) encodeBlock(b *namespace.Block) *hdfspb.LocatedBlock {
	if b == nil {
		return nil
	}
	return &hdfspb.LocatedBlock{
		Block:  &hdfspb.Block{Pool: &h.Pool, Id: &b.ID, Generation: &b.Generation, Length: new(uint64(b.Length))},
		Offset: new(uint64(b.Offset)), Corrupt: new(false),
		Token: &hdfspb.BlockToken{Identifier: []byte{}, Password: []byte{}, Kind: new(""), Service: new("")},
		Nodes: []*hdfspb.DataNode{h.dataNode()}, Cached: []bool{false}, StorageTypes: []int32{storageDisk}, StorageIds: []string{storageID},
	}
}

func decodeBlock(b *hdfspb.Block) *namespace.Block {
	if b == nil {
		return nil
	}
	return &namespace.Block{ID: b.GetId(), Generation: b.GetGeneration(), Length: int64(b.GetLength())}
}

func (h *HDFS) encodeLocations(l *namespace.Locations) *hdfspb.LocatedBlocks {
	if l == nil {
		return nil
	}
	located := &hdfspb.LocatedBlocks{
		FileLength: new(uint64(l.Length)), UnderConstruction: &l.Open,
		LastBlock: h.encodeBlock(l.Last), LastBlockComplete: new(l.Last != nil && !l.LastOpen),
	}
	for i := range l.Blocks {
		located.Blocks = append(located.Blocks, h.encodeBlock(&l.Blocks[i]))
	}
	return located
}

func (h *HDFS) encodeStatus(s *namespace.Status) *hdfspb.FileStatus {
	if s == nil {
		return nil
	}
	// One allocation holds all that the message points to: listings make a great many of these.
	v := &struct {
		status                                hdfspb.FileStatus
		permission                            hdfspb.Permission
		kind                                  hdfspb.FileType
		length, modified, accessed, blockSize uint64
		mode, replication, flags              uint32
		children                              int32
	}{
		kind: hdfspb.FileType_FILE, length: uint64(s.Length), modified: uint64(s.Modified), accessed: uint64(s.Accessed),
		blockSize: uint64(s.BlockSize), mode: uint32(s.Mode), replication: uint32(s.Replication), children: int32(s.Children),
	}
	if s.Dir {
		v.kind = hdfspb.FileType_DIRECTORY
	}
	if s.HasACL {
		v.flags |= flagACL
	}
	if s.Snapshottable {
		v.flags |= flagSnapshottable
	}
	v.permission.Mode = &v.mode
	v.status = hdfspb.FileStatus{
		Type: &v.kind, Name: []byte(s.Name), Length: &v.length, Permission: &v.permission, Owner: &s.Owner, Group: &s.Group,
		ModificationTime: &v.modified, AccessTime: &v.accessed, Replication: &v.replication, BlockSize: &v.blockSize,
		Locations: h.encodeLocations(s.Locations), FileId: &s.ID, Children: &v.children, Flags: &v.flags,
	}
	return &v.status
}

func decodeModes(masked, unmasked *hdfspb.Permission) namespace.Modes {
	if unmasked == nil {
		unmasked = masked
	}
	return namespace.Modes{Masked: namespace.NewMode(masked.GetMode()), Unmasked: namespace.NewMode(unmasked.GetMode())}
}
