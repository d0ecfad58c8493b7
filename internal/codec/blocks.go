package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
)

// Snappy and LZ4 come in BlockCompressorStream's framing: a block is its plain length and then chunks, each of which is
// its compressed length and its bytes.
const (
	// writtenBlockSize leaves room for incompressible data in the 256 KB buffers of Hadoop's readers.
	writtenBlockSize = 200 << 10
	maxChunkSize     = 256 << 20
	maxExpansion     = 255 // of LZ4; snappy's is less
)

type blockDecoder struct {
	// expand decompresses a chunk into room, and fails if that is too small.
	expand func(room, chunk []byte) ([]byte, error)
	source *bufio.Reader

	owed   int // by the current block
	chunk  bytes.Buffer
	room   []byte
	unread []byte
}

func newSnappyDecoder() decoder {
	return &blockDecoder{expand: func(room, chunk []byte) ([]byte, error) {
		if length, err := snappy.DecodedLen(chunk); err != nil || length > len(room) {
			return nil, snappy.ErrCorrupt
		}
		return snappy.Decode(room, chunk)
	}}
}

func newLZ4Decoder() decoder {
	return &blockDecoder{expand: func(room, chunk []byte) ([]byte, error) {
		length, err := lz4.UncompressBlock(chunk, room)
		return room[:max(length, 0)], err
	}}
}

func (d *blockDecoder) start(source *bufio.Reader) error {
	d.source, d.owed, d.unread = source, 0, nil
	return nil
}

func (d *blockDecoder) Read(b []byte) (n int, err error) {
	for len(d.unread) == 0 && err == nil {
		if d.owed == 0 {
			d.owed, err = d.readLength() // an empty stream is one block of length 0
		} else {
			err = needed(d.readChunk())
		}
	}
	n = copy(b, d.unread)
	d.unread = d.unread[n:]
	return n, err
}

func (d *blockDecoder) readLength() (int, error) {
	field, err := d.source.Peek(4)
	if err != nil && len(field) > 0 {
		return 0, needed(err)
	} else if err != nil {
		return 0, err
	}
	length := int32(binary.BigEndian.Uint32(field))
	if length < 0 {
		return 0, fmt.Errorf("corrupt compressed block: its length is %d", length)
	}
	_, err = d.source.Discard(4)
	return int(length), err
}

func (d *blockDecoder) readChunk() error {
	length, err := d.readLength()
	if err != nil {
		return err
	}
	if length > maxChunkSize {
		return fmt.Errorf("corrupt compressed block: a chunk of %d bytes is past the limit of 256 MB", length)
	}
	d.chunk.Reset()
	if _, err := io.CopyN(&d.chunk, d.source, int64(length)); err != nil {
		return err
	}
	room := int(min(int64(d.owed), int64(length)*maxExpansion, maxChunkSize))
	d.room = slices.Grow(d.room[:0], room)[:room]
	if d.unread, err = d.expand(d.room, d.chunk.Bytes()); err != nil {
		d.unread = nil
		return fmt.Errorf("corrupt compressed block: %w", err)
	}
	d.owed -= len(d.unread)
	return nil
}

type blockWriter struct {
	// shrink compresses plain into room, which is large enough.
	shrink func(room, plain []byte) ([]byte, error)
	to     io.Writer

	plain, framed []byte
	wrote         bool
}

func newSnappyWriter() Writer {
	return &blockWriter{shrink: func(room, plain []byte) ([]byte, error) { return snappy.Encode(room, plain), nil }}
}

func newLZ4Writer() Writer {
	var compressor lz4.Compressor
	return &blockWriter{shrink: func(room, plain []byte) ([]byte, error) {
		length, err := compressor.CompressBlock(plain, room)
		return room[:length], err
	}}
}

func (w *blockWriter) Reset(to io.Writer) { w.to, w.plain, w.wrote = to, w.plain[:0], false }

func (w *blockWriter) Write(b []byte) (n int, err error) {
	for n < len(b) && err == nil {
		taken := min(len(b)-n, writtenBlockSize-len(w.plain))
		w.plain, n = append(w.plain, b[n:n+taken]...), n+taken
		if len(w.plain) == writtenBlockSize {
			err = w.writeBlock()
		}
	}
	return n, err
}

func (w *blockWriter) Close() error {
	if w.wrote && len(w.plain) == 0 {
		return nil
	}
	return w.writeBlock()
}

func (w *blockWriter) writeBlock() error {
	const header = 8
	bound := max(snappy.MaxEncodedLen(len(w.plain)), lz4.CompressBlockBound(len(w.plain)))
	w.framed = binary.BigEndian.AppendUint32(slices.Grow(w.framed[:0], header+bound), uint32(len(w.plain)))
	if len(w.plain) > 0 {
		chunk, err := w.shrink(w.framed[header:header+bound], w.plain)
		if err != nil {
			return err
		}
		w.framed = append(binary.BigEndian.AppendUint32(w.framed, uint32(len(chunk))), chunk...)
	}
	w.plain, w.wrote = w.plain[:0], true
	_, err := w.to.Write(w.framed)
	return err
}
