package fs

import (
	"cmp"
	"net"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// The flags of a file's status.
const (
	flagACL = 1 << iota
	flagEncrypted
	flagErasureCoded
)

// The fields of LocatedBlocks whose presence alone matters here.
const (
	encryptionField    = 6
	erasureCodingField = 7
)

func (p Permission) wire() *hdfspb.Permission { return &hdfspb.Permission{Mode: new(uint32(p))} }

func timeToWire(t time.Time) *int64 {
	if t.IsZero() {
		return new(int64(-1))
	}
	return new(t.UnixMilli())
}

// statusFromWire takes the status of p itself, which has no name, or of an entry of p.
func statusFromWire(p Path, status *hdfspb.FileStatus) Status {
	if len(status.Name) > 0 {
		p = p.Join(string(status.Name))
	}
	return Status{
		Path:         p,
		IsDir:        status.GetType() == hdfspb.FileType_DIRECTORY,
		Length:       int64(status.GetLength()),
		Replication:  int(status.GetReplication()),
		BlockSize:    int64(status.GetBlockSize()),
		Permission:   Permission(status.GetPermission().GetMode()) & (Sticky | 0o777),
		Owner:        status.GetOwner(),
		Group:        status.GetGroup(),
		ModTime:      time.UnixMilli(int64(status.GetModificationTime())),
		AccessTime:   time.UnixMilli(int64(status.GetAccessTime())),
		HasACL:       status.GetFlags()&flagACL != 0,
		Encrypted:    status.GetFlags()&flagEncrypted != 0,
		ErasureCoded: status.GetFlags()&flagErasureCoded != 0,
		Blocks:       blocksFromWire(status.Locations),
	}
}

func blocksFromWire(located *hdfspb.LocatedBlocks) []Block {
	var blocks []Block
	for _, from := range located.GetBlocks() {
		block := Block{Offset: int64(from.GetOffset()), Length: int64(from.GetBlock().GetLength())}
		for i, node := range from.Nodes {
			block.Hosts = append(block.Hosts, node.GetId().GetHost())
			block.Names = append(block.Names, transferAddress(node, false))
			block.Racks = append(block.Racks, cmp.Or(node.GetRack(), defaultRack))
			if i < len(from.Cached) && from.Cached[i] {
				block.CachedHosts = append(block.CachedHosts, node.GetId().GetHost())
			}
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func transferAddress(node *hdfspb.DataNode, useHostName bool) string {
	host := node.GetId().GetIp()
	if useHostName {
		host = node.GetId().GetHost()
	}
	return net.JoinHostPort(host, strconv.Itoa(int(node.GetId().GetTransferPort())))
}

// checkReadable refuses a file whose blocks do not hold its plain bytes.
func checkReadable(p Path, located *hdfspb.LocatedBlocks) error {
	fields, err := proto.Marshal(located)
	for len(fields) > 0 {
		number, _, length := protowire.ConsumeField(fields)
		switch number {
		case encryptionField:
			return errEncrypted(p)
		case erasureCodingField:
			return errErasureCoded(p)
		}
		fields = fields[length:]
	}
	return err
}

func errEncrypted(p Path) error {
	return exception.UnsupportedOperation.Errorf("%s is in an encryption zone, which bobbin cannot read or write", p)
}

func errErasureCoded(p Path) error {
	return exception.UnsupportedOperation.Errorf("%s is erasure coded, which bobbin cannot read or write", p)
}
