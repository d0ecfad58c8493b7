package codec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// A bzip2 file is streams. A stream is a header, blocks, and an end mark with a checksum, padded to a whole byte.
// Blocks and the end mark begin with 48 fixed bits, at any bit of a byte.
const (
	bzip2Magic      = "BZh"
	bzip2HeaderSize = 4
	blockMark       = 0x314159265359
	endMark         = 0x177245385090
	markBits        = 48
)

// SplitReader decompresses bzip2 from the first block that begins in a split, as BZip2Codec does in BYBLOCK mode.
// It goes on past the end of the split, and no Read returns bytes of two blocks.
type SplitReader struct {
	bits     bitReader
	end      int64
	position int64
	inStream bool
	seeking  bool // for the split's first block
	block    bzip2Block
	unread   []byte
	err      error
}

// NewSplitReader reads the split of a bzip2 file from byte start to byte end.
func NewSplitReader(file io.ReadSeeker, start, end int64) (*SplitReader, error) {
	from := start
	if start > 0 { // the first block belongs to the first split, however short that is
		from = max(start, bzip2HeaderSize+1)
	}
	if _, err := file.Seek(from, io.SeekStart); err != nil {
		return nil, err
	}
	bits := bitReader{source: bufio.NewReaderSize(file, bufferSize), offset: from}
	return &SplitReader{bits: bits, end: end, position: start, seeking: start > 0}, nil
}

// Position is Hadoop's place in the compressed file: one past the byte where the last Read's block begins, or 0 in the
// file's first block.
func (r *SplitReader) Position() int64 { return r.position }

// PastEnd reports whether the last Read's block belongs to a later split.
func (r *SplitReader) PastEnd() bool { return r.position > r.end }

func (r *SplitReader) Read(b []byte) (int, error) {
	for len(r.unread) == 0 && r.err == nil {
		r.err = explain(r.advance())
	}
	n := copy(b, r.unread)
	r.unread = r.unread[n:]
	return n, r.err
}

func (r *SplitReader) advance() error {
	if r.seeking {
		return r.seekBlock()
	} else if !r.inStream {
		return r.enterStream()
	}
	switch r.bits.take(markBits) {
	case blockMark:
		return r.decodeBlock()
	case endMark:
		r.bits.take(32) // each block has had its own check
		r.bits.take(r.bits.count % 8)
		r.inStream = false
		return needed(r.bits.err)
	}
	if r.bits.err != nil {
		return needed(r.bits.err)
	}
	return fmt.Errorf("bad bzip2 block header before byte %d", r.bits.offset)
}

func (r *SplitReader) seekBlock() error {
	for r.bits.peek(markBits) != blockMark && r.bits.err == nil {
		r.bits.take(1)
	}
	r.seeking, r.inStream = false, true
	return r.bits.err
}

// enterStream passes over what follows the last stream, as bzip2 and Hadoop do, unless a block hides in it.
func (r *SplitReader) enterStream() error {
	first := r.bits.offset == 0
	if r.bits.peek(8); r.bits.err != nil {
		return r.bits.err
	}
	for i := range bzip2Magic {
		if byte(r.bits.take(8)) == bzip2Magic[i] || r.bits.err != nil {
			continue
		} else if first {
			return errors.New("Stream is not BZip2 formatted")
		} else if err := r.seekBlock(); err != nil {
			return err
		}
		return fmt.Errorf("bad bzip2 stream header before byte %d", r.bits.offset)
	}
	r.bits.take(8) // the size of blocks, which are read into room for the largest
	r.inStream = true
	return needed(r.bits.err)
}

func (r *SplitReader) decodeBlock() error {
	offset := (r.bits.offset*8 - int64(r.bits.count) - markBits) / 8
	if offset > bzip2HeaderSize {
		r.position = offset + 1
	}
	plain, err := r.block.decode(&r.bits)
	if r.bits.err != nil {
		return needed(r.bits.err)
	} else if err != nil {
		return fmt.Errorf("the bzip2 block at byte %d is corrupt: %w", offset, err)
	}
	r.unread = plain
	return nil
}

type bzip2Decoder struct{ SplitReader }

func newBzip2Decoder() decoder { return new(bzip2Decoder) }

func (d *bzip2Decoder) start(source *bufio.Reader) error {
	d.SplitReader = SplitReader{bits: bitReader{source: source}, block: d.block}
	return nil
}

// bitReader reads bits, the most significant first. After a failure it gives zeros, and err has the failure.
type bitReader struct {
	source  *bufio.Reader
	offset  int64 // of the source's next byte
	pending uint64
	count   uint // of the bits in pending
	err     error
}

func (b *bitReader) peek(count uint) uint64 {
	for b.count < count {
		next, err := b.source.ReadByte()
		if err != nil && b.err == nil {
			b.err = err
		}
		b.pending, b.count, b.offset = b.pending<<8|uint64(next), b.count+8, b.offset+1
	}
	return b.pending >> (b.count - count) & (1<<count - 1)
}

func (b *bitReader) take(count uint) uint64 {
	bits := b.peek(count)
	b.count -= count
	return bits
}
