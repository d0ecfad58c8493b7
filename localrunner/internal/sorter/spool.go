package sorter

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/internal/writable"
)

// spool is a log of bytes whose start is in memory, so that a small job touches no disk.
type spool struct {
	dir         func() (string, error)
	memoryLimit int
	memory      []byte
	file        *os.File
	size        int64
}

func (s *spool) write(data []byte) error {
	if s.file == nil && len(s.memory)+len(data) <= s.memoryLimit {
		s.memory = append(s.memory, data...)
	} else if err := s.writeFile(data); err != nil {
		return fmt.Errorf("Spill failed: %w", err)
	}
	s.size += int64(len(data))
	return nil
}

func (s *spool) writeFile(data []byte) error {
	if s.file == nil {
		dir, err := s.dir()
		if err != nil {
			return err
		}
		if s.file, err = os.CreateTemp(dir, "spill"); err != nil {
			return err
		}
		// Without a name the file goes with the process, however that ends. Windows refuses; there it goes with dir.
		_ = os.Remove(s.file.Name())
	}
	_, err := s.file.WriteAt(data, s.size-int64(len(s.memory)))
	return err
}

// readAt may read less than is asked for.
func (s *spool) readAt(data []byte, offset int64) (int, error) {
	if offset < int64(len(s.memory)) {
		return copy(data, s.memory[offset:]), nil
	}
	n, err := s.file.ReadAt(data, offset-int64(len(s.memory)))
	if err != nil {
		return n, fmt.Errorf("read a spill file: %w", err)
	}
	return n, nil
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}

// Segment is a sorted run of records for one reducer.
type Segment struct {
	Partition int
	Records   int64
	Bytes     int64 // that Hadoop's shuffle would carry for the records

	spool      *spool
	start, end int64
	largest    int // record
}

// Size is the number of bytes that a merge reads.
func (s Segment) Size() int64 { return s.end - s.start }

// segmentReader reads a segment's bytes.
type segmentReader struct {
	ctx    context.Context
	onRead func(int)
	Segment
}

func (r *segmentReader) Read(data []byte) (int, error) {
	if r.start == r.end {
		return 0, io.EOF
	}
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	n, err := r.spool.readAt(data[:min(int64(len(data)), r.end-r.start)], r.start)
	r.start += int64(n)
	r.onRead(n)
	return n, err
}

// segmentWriter appends segments to a spool.
type segmentWriter struct {
	types   record.Types
	flushAt int

	ctx     context.Context
	current Segment
	pending []byte
}

func (w *segmentWriter) begin(ctx context.Context, to *spool) {
	w.ctx, w.current, w.pending = ctx, Segment{spool: to, start: to.size}, w.pending[:0]
}

func (w *segmentWriter) put(key, value []byte) error {
	keySize, valueSize := w.types.Key.SerializedSize(key), w.types.Value.SerializedSize(value)
	w.current.Records++
	w.current.Bytes += int64(writable.VLongSize(int64(keySize)) + writable.VLongSize(int64(valueSize)) + keySize + valueSize)
	w.current.largest = max(w.current.largest, maxHeader+len(key)+len(value))
	w.pending = appendHeader(w.pending, key, value)
	if len(w.pending)+len(key)+len(value) < w.flushAt {
		w.pending = append(append(w.pending, key...), value...)
		return nil
	}
	if err := w.flush(); err != nil {
		return err
	}
	if len(key)+len(value) < w.flushAt {
		w.pending = append(append(w.pending, key...), value...)
		return nil
	}
	if err := w.current.spool.write(key); err != nil {
		return err
	}
	return w.current.spool.write(value)
}

func (w *segmentWriter) flush() error {
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	data := w.pending
	w.pending = data[:0]
	return w.current.spool.write(data)
}

// cut ends a segment, which can be read after the next flush.
func (w *segmentWriter) cut(partition int) Segment {
	segment := w.current
	segment.Partition, segment.end = partition, segment.spool.size+int64(len(w.pending))
	w.current = Segment{spool: segment.spool, start: segment.end}
	return segment
}
