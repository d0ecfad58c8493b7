package hdfs

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	pb "github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// beginBlock adds a block to an open file, sends it packets by hand, and hangs up without closing the file. It takes
// PATH and packets such as "0+100", or "0+100:corrupt" for wrong checksums, and returns each acknowledgement.
func beginBlock(u *user, a arguments) (string, error) {
	var added pb.LocatedBlockResponse
	if err := u.call("addBlock", &pb.AddBlockRequest{Path: a.text(0), Client: u.client()}, &added); err != nil {
		return "", err
	}
	node := added.Block.Nodes[0].Id
	conn, err := net.Dial("tcp", net.JoinHostPort(node.GetIp(), strconv.Itoa(int(node.GetTransferPort()))))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	stream := bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
	if err := openPipeline(stream, u, added.Block); err != nil {
		return "", err
	}
	var answers []string
	for sequence, spec := range a[1:] {
		var ack pb.PacketAck
		_, _ = stream.Write(packet(int64(sequence), spec))
		if stream.Flush() != nil || protodelim.UnmarshalFrom(stream, &ack) != nil {
			return strings.Join(append(answers, "closed"), " "), nil
		}
		answers = append(answers, fmt.Sprint(ack.Replies))
	}
	return strings.Join(answers, " "), nil
}

func openPipeline(stream *bufio.ReadWriter, u *user, block *pb.LocatedBlock) error {
	zero := new(int64(0))
	_, _ = stream.Write([]byte{0, 28, 80})
	_, _ = protodelim.MarshalTo(stream, &pb.WriteBlockRequest{
		Header: &pb.ClientHeader{Base: &pb.BlockHeader{Block: block.Block, Token: block.Token}, Client: u.client()},
		Stage:  pb.WriteStage_CREATE.Enum(), PipelineSize: new(uint32(1)), MinBytes: zero, MaxBytes: zero, LatestGeneration: new(uint64(0)),
		Checksum: &pb.Checksum{Type: pb.ChecksumType_CRC32.Enum(), BytesPerChecksum: new(uint32(512))},
	})
	if err := stream.Flush(); err != nil {
		return err
	}
	var response pb.BlockResponse
	if err := protodelim.UnmarshalFrom(stream, &response); err != nil || response.GetStatus() == pb.Status_SUCCESS {
		return err
	}
	return fmt.Errorf("the DataNode refused the block: %s", response.GetMessage())
}

func packet(sequence int64, spec string) []byte {
	var offset, size int64
	_, _ = fmt.Sscanf(spec, "%d+%d", &offset, &size)
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(offset + int64(i))
	}
	var body []byte
	for chunk := range slices.Chunk(data, 512) {
		body = binary.BigEndian.AppendUint32(body, crc32.ChecksumIEEE(chunk))
	}
	if strings.HasSuffix(spec, ":corrupt") {
		body[0]++
	}
	body = append(body, data...)
	length := uint32(len(body) + 4)
	if strings.HasSuffix(spec, ":oversized") {
		length = 1 << 30
	}
	header, _ := proto.Marshal(&pb.PacketHeader{Offset: &offset, Sequence: &sequence, Last: new(false), DataLength: new(int32(size))})
	return slices.Concat(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(nil, length), uint16(len(header))), header, body)
}
