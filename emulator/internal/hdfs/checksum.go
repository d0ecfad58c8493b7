package hdfs

import (
	"crypto/md5"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/bobbin/bobbin/emulator/internal/blockstore"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// compositeCRC asks for one CRC of a whole block, in place of the MD5 of its chunks' CRCs.
const compositeCRC = 2

// summer computes the checksums of chunks.
type summer struct {
	table     *crc32.Table // nil for no checksums
	chunkSize int
}

func newSummer(checksum blockstore.Checksum) summer {
	s := summer{chunkSize: checksum.ChunkSize}
	switch hdfspb.ChecksumType(checksum.Type) {
	case hdfspb.ChecksumType_CRC32:
		s.table = crc32.IEEETable
	case hdfspb.ChecksumType_CRC32C:
		s.table = crc32.MakeTable(crc32.Castagnoli)
	}
	return s
}

func (s summer) chunks(dataSize int64) int64 {
	return (dataSize + int64(s.chunkSize) - 1) / int64(s.chunkSize)
}

// size is that of the checksums of so much data.
func (s summer) size(dataSize int) int {
	if s.table == nil {
		return 0
	}
	return crc32.Size * int(s.chunks(int64(dataSize)))
}

func (s summer) append(out, data []byte) []byte {
	if s.table == nil {
		return out
	}
	for chunk := range slices.Chunk(data, s.chunkSize) {
		out = binary.BigEndian.AppendUint32(out, crc32.Checksum(chunk, s.table))
	}
	return out
}

func (t *transfer) blockChecksum(r *hdfspb.BlockChecksumRequest) error {
	checksum, err := t.sumBlock(r.GetHeader().GetBlock(), r.GetOptions().GetType() == compositeCRC)
	if err != nil {
		return t.refuse(hdfspb.Status_ERROR, err)
	}
	checksum.Options = &hdfspb.BlockChecksumOptions{Type: new(r.GetOptions().GetType())}
	t.queue(&hdfspb.BlockResponse{Status: hdfspb.Status_SUCCESS.Enum(), Checksum: checksum})
	if err := t.flush(); err != nil {
		return err
	}
	return errDone
}

// sumBlock sums as much of a block as its length says, which may be less than the replica has.
func (h *HDFS) sumBlock(block *hdfspb.Block, composite bool) (*hdfspb.BlockChecksum, error) {
	replica, err := h.openReplica(block)
	if err != nil {
		return nil, err
	}
	defer replica.Close()
	sums, digest := newSummer(replica.Checksum), md5.New()
	if composite = composite && sums.table != nil; composite {
		digest = crc32.New(sums.table)
	}
	length, step := int64(min(uint64(replica.Length), block.GetLength())), sums.packetSize()
	for offset := int64(0); offset < length; offset += step {
		data, err := replica.View(offset, int(min(step, length-offset)))
		if err != nil {
			return nil, err
		}
		if !composite {
			data = sums.append(nil, data)
		}
		digest.Write(data)
	}
	return &hdfspb.BlockChecksum{
		BytesPerCrc: new(uint32(sums.chunkSize)), Crcs: new(uint64(sums.size(int(replica.Length)) / crc32.Size)),
		Checksum: digest.Sum(nil), CrcType: hdfspb.ChecksumType(replica.Checksum.Type).Enum(),
	}, nil
}

// packetSize is how much is read at a time: whole chunks.
func (s summer) packetSize() int64 { return int64(max(1, readPacketSize/s.chunkSize) * s.chunkSize) }
