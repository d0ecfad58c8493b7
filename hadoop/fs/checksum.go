package fs

import (
	"bufio"
	"bytes"
	"context"
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/bobbin/bobbin/internal/crcmath"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// blockChecksumOperation is the data transfer protocol's version, 28, and the operation's number.
const blockChecksumOperation = "\x00\x1c\x55"

// The kinds of a block's checksum.
const (
	md5OfCRCs    = 1
	compositeCRC = 2
)

// Checksum is a file's checksum as `hadoop fs -checksum` prints it.
type Checksum struct {
	Algorithm string `json:"algorithm"`
	Hex       string `json:"hex"`
}

// Checksum has the DataNodes sum a file, in the way that dfs.checksum.combine.mode names.
func (c *Client) Checksum(ctx context.Context, p Path) (Checksum, error) {
	n, p, err := c.onHDFS(ctx, p, "checksums")
	if err != nil {
		return Checksum{}, err
	}
	located, err := n.locateReadable(ctx, p)
	if err != nil {
		return Checksum{}, err
	} else if located.GetUnderConstruction() {
		return Checksum{}, exception.IO.Errorf("Fail to get checksum, since file %s is under construction.", p.Path)
	}
	kind := int32(md5OfCRCs)
	if c.conf.Reader().Trimmed("dfs.checksum.combine.mode", "") == "COMPOSITE_CRC" && len(located.Blocks) > 0 {
		kind = compositeCRC
	}
	sums, err := n.sumBlocks(ctx, located.Blocks, kind)
	if err != nil {
		return Checksum{}, fmt.Errorf("Fail to get block checksum for %s: %w", p, err)
	}
	if kind == compositeCRC {
		return composeCRCs(located.Blocks, sums), nil
	}
	return digestSums(sums), nil
}

func (n *nameNode) sumBlocks(ctx context.Context, blocks []*hdfspb.LocatedBlock, kind int32) ([]*hdfspb.BlockChecksum, error) {
	t, err := n.newTransfer(ctx, withoutLease)
	if err != nil {
		return nil, err
	}
	defer t.end(nil)
	sums := make([]*hdfspb.BlockChecksum, len(blocks))
	for i, block := range blocks {
		err = errors.New("no DataNode has the block")
		for j := 0; j < len(block.Nodes) && err != nil; j++ {
			sums[i], err = t.sumBlock(transferAddress(block.Nodes[j], n.useHostNames), block, kind)
		}
		if err != nil {
			return nil, err
		}
		if sums[i].GetCrcType() != sums[0].GetCrcType() || kind == md5OfCRCs && sums[i].GetBytesPerCrc() != sums[0].GetBytesPerCrc() {
			return nil, errors.New("the blocks have different kinds of CRC")
		}
	}
	return sums, nil
}

// sumBlock does not use the library, which knows neither composite CRCs nor the parameters of a sum.
func (t *transfer) sumBlock(address string, block *hdfspb.LocatedBlock, kind int32) (*hdfspb.BlockChecksum, error) {
	conn, err := t.dial(t.ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	request := bytes.NewBufferString(blockChecksumOperation)
	if _, err := protodelim.MarshalTo(request, &hdfspb.BlockChecksumRequest{
		Header: &hdfspb.BlockHeader{Block: block.Block, Token: block.Token}, Options: &hdfspb.BlockChecksumOptions{Type: &kind},
	}); err != nil {
		return nil, err
	}
	if _, err := request.WriteTo(conn); err != nil {
		return nil, err
	}
	var response hdfspb.BlockResponse
	if err := protodelim.UnmarshalFrom(bufio.NewReader(conn), &response); err != nil {
		return nil, err
	}
	if response.GetStatus() != hdfspb.Status_SUCCESS || len(response.Checksum.GetChecksum()) < crc32.Size {
		return nil, fmt.Errorf("the DataNode at %s answered %v %s", address, response.GetStatus(), response.GetMessage())
	}
	return response.Checksum, nil
}

func composeCRCs(blocks []*hdfspb.LocatedBlock, sums []*hdfspb.BlockChecksum) Checksum {
	var polynomial, crc uint32 = crc32.Castagnoli, 0
	if sums[0].GetCrcType() == hdfspb.ChecksumType_CRC32 {
		polynomial = crc32.IEEE
	}
	for i, sum := range sums {
		crc = crcmath.Join(polynomial, crc, binary.BigEndian.Uint32(sum.Checksum), int64(blocks[i].Block.GetLength()))
	}
	return Checksum{"COMPOSITE-" + sums[0].GetCrcType().String(), fmt.Sprintf("%08x", crc)}
}

func digestSums(sums []*hdfspb.BlockChecksum) Checksum {
	crcType, bytesPerCRC, crcsPerBlock := hdfspb.ChecksumType_CRC32, uint32(0), uint64(0)
	if len(sums) > 0 {
		crcType, bytesPerCRC = sums[0].GetCrcType(), sums[0].GetBytesPerCrc()
	}
	if len(sums) > 1 {
		crcsPerBlock = sums[0].GetCrcs()
	}
	// FileChecksumHelper digests its whole buffer, which starts at 32 bytes and doubles.
	buffer := make([]byte, 32)
	for len(buffer) < len(sums)*md5.Size {
		buffer = make([]byte, 2*len(buffer))
	}
	for i, sum := range sums {
		copy(buffer[i*md5.Size:], sum.Checksum)
	}
	digest := md5.Sum(buffer)
	return Checksum{
		Algorithm: fmt.Sprintf("MD5-of-%dMD5-of-%d%v", crcsPerBlock, bytesPerCRC, crcType),
		Hex:       fmt.Sprintf("%08x%016x", bytesPerCRC, crcsPerBlock) + hex.EncodeToString(digest[:]),
	}
}
