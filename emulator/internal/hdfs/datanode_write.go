package hdfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/blockstore"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// heartbeat is the sequence number of a packet that only keeps the connection alive.
const heartbeat = -1

var errChecksum = errors.New("Checksum error")

func (t *transfer) writeBlock(r *hdfspb.WriteBlockRequest) error {
	checksum := blockstore.Checksum{Type: int32(r.GetChecksum().GetType()), ChunkSize: int(r.GetChecksum().GetBytesPerChecksum())}
	replica, err := t.openWriter(r, checksum)
	if err != nil {
		return t.refuse(hdfspb.Status_ERROR, err)
	}
	defer replica.Close()
	if r.GetStage() == hdfspb.WriteStage_CLOSE_RECOVERY {
		if err := replica.Finalize(); err != nil {
			return t.refuse(hdfspb.Status_ERROR, err)
		}
	}
	t.queue(&hdfspb.BlockResponse{Status: hdfspb.Status_SUCCESS.Enum(), FirstBadLink: new("")})
	if err := t.flush(); err != nil {
		return err
	}
	if r.GetStage() == hdfspb.WriteStage_CLOSE_RECOVERY {
		return errDone
	}
	return t.receivePackets(replica, newSummer(checksum))
}

func (t *transfer) openWriter(r *hdfspb.WriteBlockRequest, checksum blockstore.Checksum) (*blockstore.Writer, error) {
	block := r.GetHeader().GetBase().GetBlock()
	switch {
	case block.GetPool() != t.Pool:
		return nil, fmt.Errorf("Unknown block pool %q", block.GetPool())
	case len(r.Targets) > 0:
		return nil, errors.New("The pipeline names further DataNodes, and this cluster has one")
	case checksum.ChunkSize <= 0 || checksum.ChunkSize > t.Defaults.maxPacket || hdfspb.ChecksumType_name[checksum.Type] == "":
		return nil, fmt.Errorf("Could not create DataChecksum of type %d with bytesPerChecksum %d", checksum.Type, checksum.ChunkSize)
	}
	switch r.GetStage() {
	case hdfspb.WriteStage_CREATE:
		return t.store.Create(block.GetId(), block.GetGeneration(), checksum)
	case hdfspb.WriteStage_APPEND, hdfspb.WriteStage_APPEND_RECOVERY, hdfspb.WriteStage_CLOSE_RECOVERY:
		return t.store.Reopen(block.GetId(), r.GetLatestGeneration(), r.GetMinBytes(), r.GetMinBytes())
	case hdfspb.WriteStage_STREAMING_RECOVERY:
		return t.store.Reopen(block.GetId(), r.GetLatestGeneration(), r.GetMinBytes(), r.GetMaxBytes())
	}
	return nil, fmt.Errorf("Unsupported stage %s", r.GetStage())
}

// receivePackets stores and acknowledges packets up to the last, or the first bad one.
func (t *transfer) receivePackets(replica *blockstore.Writer, sums summer) error {
	header := &hdfspb.PacketHeader{}
	for {
		body, err := t.readPacket(header)
		if err != nil {
			return err
		}
		if header.GetSequence() != heartbeat {
			err = storePacket(replica, sums, header, body)
		}
		status := hdfspb.Status_SUCCESS
		switch {
		case errors.Is(err, errChecksum):
			status = hdfspb.Status_ERROR_CHECKSUM
		case err != nil:
			return err // Hadoop hangs up too
		case header.GetLast():
			err = errDone
		}
		t.queue(&hdfspb.PacketAck{Sequence: new(header.GetSequence()), Replies: []hdfspb.Status{status}, Flags: []uint32{uint32(status)}})
		if err != nil || t.in.Buffered() == 0 {
			err = errors.Join(err, t.flush())
		}
		if err != nil {
			return err
		}
	}
}

// readPacket fills header, and returns the checksums and the data that follow it.
func (t *transfer) readPacket(header *hdfspb.PacketHeader) ([]byte, error) {
	var lengths [6]byte
	if _, err := io.ReadFull(t.in, lengths[:]); err != nil {
		return nil, err
	}
	bodySize, headerSize := int64(binary.BigEndian.Uint32(lengths[:]))-4, int64(binary.BigEndian.Uint16(lengths[4:]))
	size := headerSize + bodySize
	if bodySize < 0 || size > int64(t.Defaults.maxPacket) {
		return nil, fmt.Errorf("Incorrect value for packet payload size: %d", bodySize+4)
	}
	t.packet = slices.Grow(t.packet[:0], int(size))[:size]
	if _, err := io.ReadFull(t.in, t.packet); err != nil {
		return nil, fmt.Errorf("Premature EOF from inputStream: %w", err)
	}
	return t.packet[headerSize:], proto.Unmarshal(t.packet[:headerSize], header)
}

func storePacket(replica *blockstore.Writer, sums summer, header *hdfspb.PacketHeader, body []byte) error {
	size := int(header.GetDataLength())
	if size < 0 || size+sums.size(size) != len(body) {
		return fmt.Errorf("Invalid packet: data length %d does not fit a payload of %d bytes", size, len(body))
	}
	claimed, data := body[:len(body)-size], body[len(body)-size:]
	if partial := int(header.GetOffset() % int64(sums.chunkSize)); partial > 0 && size > sums.chunkSize-partial {
		return fmt.Errorf("Unexpected packet data length %d: a partial chunk must be sent in a packet of its own", size)
	}
	var room [1024]byte
	if !bytes.Equal(claimed, sums.append(room[:0], data)) {
		return fmt.Errorf("%w in the packet at offset %d", errChecksum, header.GetOffset())
	}
	if err := replica.Put(header.GetOffset(), data); err != nil || !header.GetLast() {
		return err
	}
	return replica.Finalize()
}
