package codec

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dsnet/compress/bzip2"
)

// A bzip2 file is streams. A stream is a header, blocks, and an end mark with a checksum, padded to a whole byte.
// Blocks and the end mark begin with 48 fixed bits, at any bit of a byte.
const (
	bzip2Header = "BZh9"
	blockMark   = 0x314159265359
	endMark     = 0x177245385090
	markBits    = 48
	crcBits     = 32

	// maxFalseMarks is how often a block's own bits may look like a mark. By chance that is once in 30 TB.
	maxFalseMarks = 8
)

// SplitReader decompresses bzip2 from the first block that begins in a split, as BZip2Codec does in BYBLOCK mode.
// It goes on past the end of the split, and no Read returns bytes of two blocks.
type SplitReader struct {
	marks   markScanner
	start   int64
	end     int64
	library *bzip2.Reader

	next     mark // the first one not yet decoded
	position int64
	stream   bitString
	block    bytes.Buffer
	started  bool
	err      error
}

// NewSplitReader reads the split of a bzip2 file from byte start to byte end.
func NewSplitReader(file io.ReadSeeker, start, end int64) (*SplitReader, error) {
	from := start
	if start > 0 { // the first block belongs to the first split, however short that is
		from = max(start, int64(len(bzip2Header))+1)
	}
	if _, err := file.Seek(from, io.SeekStart); err != nil {
		return nil, err
	}
	return &SplitReader{marks: markScanner{source: file, offset: from}, start: from, end: end, position: start}, nil
}

// Position is Hadoop's place in the compressed file: one past the byte where the last Read's block begins, or 0 in the
// file's first block.
func (r *SplitReader) Position() int64 { return r.position }

// PastEnd reports whether the last Read's block belongs to a later split.
func (r *SplitReader) PastEnd() bool { return r.position > r.end }

func (r *SplitReader) Read(b []byte) (int, error) {
	for r.block.Len() == 0 && r.err == nil {
		r.err = explain(r.advance())
	}
	if r.err != nil {
		return 0, r.err
	}
	return r.block.Read(b)
}

func (r *SplitReader) advance() (err error) {
	switch {
	case !r.started && r.start == 0:
		r.started = true
		return r.enterStream(0)
	case !r.started:
		r.started = true
		r.next, err = r.marks.find(r.start * 8)
		return err
	case r.next.last:
		return r.enterStream((r.next.bit + markBits + crcBits + 7) / 8)
	}
	if offset := r.next.bit / 8; offset > int64(len(bzip2Header)) {
		r.position = offset + 1
	}
	r.marks.forget(r.next.bit / 8)
	return r.decodeBlock()
}

// enterStream expects a header at offset, or else the end of the file.
func (r *SplitReader) enterStream(offset int64) (err error) {
	header, err := r.marks.peek(offset, len(bzip2Header)+markBits/8)
	switch {
	case err != nil:
		return err
	case len(header) == 0:
		return io.EOF
	case offset == 0 && !bytes.HasPrefix(header, []byte(bzip2Header[:min(3, len(header))])):
		return errors.New("Stream is not BZip2 formatted")
	}
	padding := header[0] != bzip2Header[0]
	r.next, err = r.marks.find(offset * 8)
	switch {
	case err != nil && padding: // bzip2 and Hadoop both pass over what follows the last stream
		return err
	case err == nil && r.next.bit != (offset+int64(len(bzip2Header)))*8:
		return fmt.Errorf("bad bzip2 block header at byte %d", offset)
	}
	return needed(err)
}

// decodeBlock gives the library the bits up to the next mark, dressed as a stream of one block.
func (r *SplitReader) decodeBlock() error {
	first := r.next
	var failure error
	for range maxFalseMarks {
		var err error
		if r.next, err = r.marks.find(r.next.bit + markBits); err != nil && failure == nil {
			return needed(err)
		} else if err != nil {
			break
		}
		r.stream.reset(bzip2Header)
		r.marks.copyBits(&r.stream, first.bit, r.next.bit)
		r.stream.append(endMark, markBits)
		r.marks.copyBits(&r.stream, first.bit+markBits, first.bit+markBits+crcBits) // the stream's is its only block's
		if err = r.decompress(r.stream.padded()); err == nil {
			return nil
		} else if failure == nil {
			failure = err
		}
	}
	r.block.Reset()
	return fmt.Errorf("cannot read the bzip2 block at byte %d: %w", first.bit/8, failure)
}

func (r *SplitReader) decompress(stream []byte) error {
	if r.library == nil {
		r.library = new(bzip2.Reader)
	}
	if err := r.library.Reset(bytes.NewReader(stream)); err != nil {
		return err
	}
	r.block.Reset()
	_, err := r.block.ReadFrom(r.library)
	return err
}

type bzip2Decoder struct{ SplitReader }

func newBzip2Decoder() decoder { return new(bzip2Decoder) }

func (d *bzip2Decoder) start(source *bufio.Reader) error {
	d.marks = markScanner{source: source, window: d.marks.window[:0]}
	d.started, d.err = false, nil
	d.block.Reset()
	return nil
}
