package hdfs

import (
	"encoding/binary"
	"net"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/blockstore"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// readPacketSize is four times Hadoop's, which spares clients system calls and still fits a core's cache.
const readPacketSize = 256 << 10

func (t *transfer) readBlock(r *hdfspb.ReadBlockRequest) error {
	block := r.GetHeader().GetBase().GetBlock()
	replica, err := t.openReplica(block)
	if err != nil {
		return t.refuse(hdfspb.Status_ERROR, err)
	}
	defer replica.Close()
	offset, length := r.GetOffset(), r.GetLength()
	if length < 0 {
		length = replica.Length
	}
	if offset < 0 || length > replica.Length-offset {
		return t.refuse(hdfspb.Status_ERROR, exception.IO.Errorf(" Offset %d and length %d don't match block %s ( blockLen %d )",
			offset, length, decodeBlock(block), replica.Length))
	}
	checksum := replica.Checksum
	if !r.GetSendChecksums() {
		checksum.Type = int32(hdfspb.ChecksumType_NO_CHECKSUM)
	}
	// Only whole chunks can be verified.
	chunk := int64(checksum.ChunkSize)
	start, end := offset/chunk*chunk, min(replica.Length, (offset+length+chunk-1)/chunk*chunk)
	t.queue(&hdfspb.BlockResponse{Status: hdfspb.Status_SUCCESS.Enum(), ReadInfo: &hdfspb.ReadChecksumInfo{
		Checksum:    &hdfspb.Checksum{Type: hdfspb.ChecksumType(checksum.Type).Enum(), BytesPerChecksum: new(uint32(chunk))},
		ChunkOffset: new(uint64(start)),
	}})
	if err := t.sendPackets(replica, newSummer(checksum), start, end); err != nil {
		return err
	}
	if t.receive(&hdfspb.ReadStatus{}) != nil {
		return errDone
	}
	return nil
}

// sendPackets sends a range straight from the store's memory, then the empty packet that ends it.
func (t *transfer) sendPackets(replica *blockstore.Reader, sums summer, offset, end int64) error {
	size := sums.packetSize()
	for sequence, done := int64(0), false; !done; sequence++ {
		data, err := replica.View(offset, int(min(size, end-offset)))
		if err != nil {
			return err
		}
		t.out = appendPacketHeader(t.out, offset, sequence, len(data), sums.size(len(data)))
		t.out = sums.append(t.out, data)
		head := len(t.out)
		offset += int64(len(data))
		if done = offset == end; done && len(data) > 0 {
			t.out = appendPacketHeader(t.out, offset, sequence+1, 0, 0)
		}
		pieces := net.Buffers{t.out[:head], data, t.out[head:]}
		t.out = t.out[:0]
		if t.send(pieces) != nil {
			return errDone // a reader that seeks, or has enough, hangs up
		}
	}
	return nil
}

func appendPacketHeader(out []byte, offset, sequence int64, dataSize, sumsSize int) []byte {
	header := &hdfspb.PacketHeader{Offset: &offset, Sequence: &sequence, Last: new(dataSize == 0), DataLength: new(int32(dataSize))}
	out = binary.BigEndian.AppendUint32(out, uint32(4+sumsSize+dataSize)) // counts itself, but not the header
	out = binary.BigEndian.AppendUint16(out, uint16(proto.Size(header)))
	out, _ = proto.MarshalOptions{}.MarshalAppend(out, header)
	return out
}
