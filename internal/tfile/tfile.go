// Package tfile reads and writes Hadoop's TFile, unsorted, as log aggregation uses it.
//
// A file is a magic number, blocks of records, meta blocks, the list of meta blocks, and a tail that says where that
// list is. A record is a key after its length, then a value in chunks whose lengths are negative but for the last.
package tfile

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	magic    = "\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50"
	version  = "\x00\x01\x00\x00"
	tailSize = 8 + len(version) + len(magic)

	blockIndexName = "data:BCFile.index"
	keyIndexName   = "data:TFile.index"
	metaName       = "data:TFile.meta"
	uncompressed   = "none"

	maxKey = 64 << 10
)

var errCorrupt = errors.New("not a valid TFile")

// region is where a block lies, and the size that it has when decompressed.
type region struct{ offset, size, rawSize int64 }

func (r region) append(dst []byte) []byte {
	return appendNumber(appendNumber(appendNumber(dst, r.offset), r.size), r.rawSize)
}

// numberForm is a short form of TFile's own variable-length number: a first byte of bias plus the high bits, which lie
// within ±span, then the low bytes.
type numberForm struct {
	lowBytes   int
	bias, span int64
}

func shortForms() [3]numberForm { return [3]numberForm{{1, -52, 20}, {2, -88, 16}, {3, -112, 8}} }

// longBias plus a count of 4 to 8 bytes starts any number that fits no short form.
const longBias = -129

func appendNumber(dst []byte, n int64) []byte {
	if n >= -32 && n < 128 {
		return append(dst, byte(n))
	}
	all := binary.BigEndian.AppendUint64(nil, uint64(n))
	for _, form := range shortForms() {
		if high := n >> (8 * form.lowBytes); high >= -form.span && high < form.span {
			return append(append(dst, byte(high+form.bias)), all[8-form.lowBytes:]...)
		}
	}
	size := 4
	for ; size < 8 && n>>(8*size-1) != n>>63; size++ {
	}
	return append(append(dst, byte(size+longBias)), all[8-size:]...)
}

func readNumber(r io.ByteReader) (int64, error) {
	first, err := r.ReadByte()
	n := int64(int8(first))
	if err != nil || n >= -32 {
		return n, err
	}
	for _, form := range shortForms() {
		if n >= form.bias-form.span {
			return readLowBytes(r, n-form.bias, form.lowBytes)
		}
	}
	size := int(n - longBias)
	if first, err = r.ReadByte(); err != nil || size < 4 {
		return 0, errCorrupt
	}
	return readLowBytes(r, int64(int8(first)), size-1)
}

func readLowBytes(r io.ByteReader, n int64, count int) (int64, error) {
	for range count {
		next, err := r.ReadByte()
		if err != nil {
			return 0, io.ErrUnexpectedEOF
		}
		n = n<<8 | int64(next)
	}
	return n, nil
}

func appendSized[T string | []byte](dst []byte, data T) []byte {
	return append(appendNumber(dst, int64(len(data))), data...)
}
