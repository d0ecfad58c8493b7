package blockstore

import (
	"io"
	"os"
	"slices"
)

// Reader reads the bytes that a replica had when it was opened. It is for one goroutine.
type Reader struct {
	Length     int64
	Generation uint64
	Checksum   Checksum

	store    *Store
	contents contents
	file     *os.File
	buffer   []byte
	read     int64 // from the file
}

// Open finds a replica, whole or not.
func (s *Store) Open(id uint64) (*Reader, error) {
	r := s.lock(id)
	defer r.mu.Unlock()
	if r.deleted || r.generation == 0 {
		return nil, ErrNotFound
	}
	reader := &Reader{Length: r.contents.length, Generation: r.generation, Checksum: r.checksum, store: s, contents: r.contents}
	reader.contents.segments = slices.Clone(r.contents.segments)
	if r.contents.file != "" {
		var err error
		if reader.file, err = os.Open(r.contents.file); err != nil {
			return nil, err
		}
	}
	return reader, nil
}

// View returns a range, without copying where it can. The bytes are good until the next View, and must not be changed.
func (r *Reader) View(offset int64, length int) ([]byte, error) {
	if held := r.held(offset); len(held) >= length {
		return held[:length], nil
	}
	r.buffer = slices.Grow(r.buffer[:0], length)[:length]
	_, err := r.ReadAt(r.buffer, offset)
	return r.buffer, err
}

// held is the rest of the segment that has the offset, if that is in memory.
func (r *Reader) held(offset int64) []byte {
	if offset >= r.contents.inMemory {
		return nil
	}
	return r.contents.segments[offset/segmentSize][offset%segmentSize:]
}

// ReadAt implements io.ReaderAt.
func (r *Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	wanted := p[:max(0, min(int64(len(p)), r.Length-offset))]
	for n < len(wanted) && offset+int64(n) < r.contents.inMemory {
		n += copy(wanted[n:], r.held(offset+int64(n)))
	}
	if n < len(wanted) {
		fromFile, err := r.file.ReadAt(wanted[n:], offset+int64(n)-r.contents.inMemory)
		r.read += int64(fromFile)
		if n += fromFile; err != nil {
			return n, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Close lets go of the replica's file.
func (r *Reader) Close() {
	if r.file == nil {
		return
	}
	_ = r.file.Close()
	if r.read >= r.Length-r.contents.inMemory {
		r.store.passed(r.contents.file)
	}
}
