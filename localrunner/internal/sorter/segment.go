package sorter

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/internal/writable"
)

// A segment's stored records are cut into blocks. Each block is followed by the tag of the next, so that one read gets
// both; the Segment has the first tag. A tag is the block's length above a bit that says whether it is compressed.
type blockTag uint32

const tagSize = 4

func (t blockTag) length() int      { return int(t >> 1) }
func (t blockTag) compressed() bool { return t&1 != 0 }

// Segment is a sorted run of records for one reducer.
type Segment struct {
	Partition int
	Records   int64
	Bytes     int64 // that Hadoop's shuffle would carry for the records
	Size      int64 // of the stored records, before compression

	spool   *spool
	start   int64
	first   blockTag
	largest int // record
}

// segmentReader reads a segment's stored records. Each Read gives a block, and needs room for it and a tag.
type segmentReader struct {
	ctx     context.Context
	onRead  func(int)
	scratch *[]byte // shared by the readers of a merge
	spool   *spool
	at      int64
	next    blockTag
}

func (r *segmentReader) Read(data []byte) (int, error) {
	if r.next == 0 {
		return 0, io.EOF
	}
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	tag, stored := r.next, data
	if tag.compressed() {
		*r.scratch = slices.Grow((*r.scratch)[:0], tag.length()+tagSize)
		stored = *r.scratch
	}
	stored = stored[:tag.length()+tagSize]
	if err := r.spool.readAt(stored, r.at); err != nil {
		return 0, err
	}
	block := stored[:tag.length()]
	r.at, r.next = r.at+int64(len(stored)), blockTag(binary.LittleEndian.Uint32(stored[len(block):]))
	if tag.compressed() {
		var err error
		if block, err = s2.Decode(data, block); err != nil {
			return 0, fmt.Errorf("read a spill file: %w", err)
		}
	}
	r.onRead(len(block))
	return len(block), nil
}

// segmentWriter appends segments to a spool.
type segmentWriter struct {
	types     record.Types
	blockSize int
	flushAt   int
	// compressFrom is the size of a spool from which on compression pays, since the spill may well reach the disk.
	compressFrom int64

	ctx     context.Context
	current Segment
	pending []byte // not yet in the spool: whole blocks, and then the open one
	open    int    // where that starts
	scratch []byte
}

func (w *segmentWriter) begin(ctx context.Context, to *spool) {
	w.ctx, w.current, w.pending, w.open = ctx, Segment{spool: to, start: to.size}, w.pending[:0], 0
}

func (w *segmentWriter) put(key, value []byte) error {
	keySize, valueSize := w.types.Key.SerializedSize(key), w.types.Value.SerializedSize(value)
	w.current.Records++
	w.current.Bytes += int64(writable.VLongSize(int64(keySize)) + writable.VLongSize(int64(valueSize)) + keySize + valueSize)
	size := maxHeader + len(key) + len(value)
	w.current.largest = max(w.current.largest, size)
	if size <= w.room() && len(w.pending) < w.flushAt {
		w.pending = append(append(appendHeader(w.pending, key, value), key...), value...)
		return nil
	}
	var header [maxHeader]byte
	for _, piece := range [][]byte{appendHeader(header[:0], key, value), key, value} {
		if err := w.write(piece); err != nil {
			return err
		}
	}
	return nil
}

func (w *segmentWriter) room() int { return w.blockSize - (len(w.pending) - w.open) }

func (w *segmentWriter) write(data []byte) error {
	for len(data) > 0 {
		if w.room() == 0 {
			w.seal()
		}
		if len(w.pending) >= w.flushAt {
			if err := w.flush(); err != nil {
				return err
			}
		}
		n := min(len(data), w.room())
		w.pending, data = append(w.pending, data[:n]...), data[n:]
	}
	return nil
}

// seal ends the open block, and enters its tag after the one before.
func (w *segmentWriter) seal() {
	block := w.pending[w.open:]
	if len(block) == 0 {
		return
	}
	tag := blockTag(len(block) << 1)
	if w.current.spool.size >= w.compressFrom {
		if w.scratch = s2.EncodeSnappy(w.scratch[:cap(w.scratch)], block); len(w.scratch) < len(block) {
			w.pending, tag = append(w.pending[:w.open], w.scratch...), blockTag(len(w.scratch)<<1|1)
		}
	}
	if w.current.Size == 0 {
		w.current.first = tag
	} else {
		binary.LittleEndian.PutUint32(w.pending[w.open-tagSize:], uint32(tag))
	}
	w.current.Size += int64(len(block))
	w.pending = binary.LittleEndian.AppendUint32(w.pending, 0)
	w.open = len(w.pending)
}

// flush writes all but the open block and the place of its tag.
func (w *segmentWriter) flush() error {
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	done := w.open
	if w.current.Size > 0 {
		done -= tagSize
	}
	err := w.current.spool.write(w.pending[:done])
	w.pending, w.open = append(w.pending[:0], w.pending[done:]...), w.open-done
	return err
}

// cut ends a segment, which can be read after the next flush.
func (w *segmentWriter) cut(partition int) Segment {
	w.seal()
	segment := w.current
	segment.Partition = partition
	w.current = Segment{spool: segment.spool, start: segment.spool.size + int64(len(w.pending))}
	return segment
}
