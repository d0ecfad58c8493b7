package blockstore

import (
	"fmt"
	"os"
	"slices"
)

// Writer adds to a replica, until another takes its place. It is for one goroutine.
type Writer struct {
	store   *Store
	replica *replica
	file    *os.File
}

// Create starts a replica.
func (s *Store) Create(id, generation uint64, checksum Checksum) (*Writer, error) {
	r := s.lock(id)
	defer r.mu.Unlock()
	if r.generation != 0 {
		return nil, errExists
	}
	r.generation, r.checksum, r.writer = max(generation, 1), checksum, &Writer{store: s, replica: r}
	return r.writer, nil
}

// Reopen continues a replica under a new generation stamp. The caller expects it to have least to most bytes.
func (s *Store) Reopen(id, generation uint64, least, most int64) (*Writer, error) {
	r := s.lock(id)
	defer r.mu.Unlock()
	switch {
	case r.deleted:
		r.contents.length = least
	case r.generation == 0:
		return nil, ErrNotFound
	case generation < r.generation:
		return nil, fmt.Errorf("The new generation stamp %d should be greater than the replica's, %d", generation, r.generation)
	case r.contents.length < least || r.contents.length > most:
		return nil, fmt.Errorf("Unmatched length replica: it has %d bytes, not in the range of [%d, %d]", r.contents.length, least, most)
	}
	r.generation, r.finalized, r.writer = generation, false, &Writer{store: s, replica: r}
	return r.writer, nil
}

// Write adds data at the end.
func (w *Writer) Write(data []byte) (int, error) {
	if err := w.Put(w.Length(), data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Length is how much the replica holds.
func (w *Writer) Length() int64 {
	w.replica.mu.Lock()
	defer w.replica.mu.Unlock()
	return w.replica.contents.length
}

// Put adds data that starts at offset. What the replica has already is skipped: after a flush in the middle of a chunk,
// a client sends that chunk again.
func (w *Writer) Put(offset int64, data []byte) error {
	r := w.replica
	r.mu.Lock()
	defer r.mu.Unlock()
	c := &r.contents
	if r.writer != w {
		return errReplaced
	}
	if offset < 0 || offset > c.length {
		return fmt.Errorf("Received an out-of-sequence packet at offset %d. Expecting packet starting at %d", offset, c.length)
	}
	data = data[min(c.length-offset, int64(len(data))):]
	size := int64(len(data))
	switch {
	case r.deleted || size == 0:
		c.length += size
		return nil
	case c.file == "" && w.store.reserve(size):
		c.hold(data)
	default:
		if err := w.spill(c, data); err != nil {
			return err
		}
	}
	c.length += size
	w.store.used.Add(size)
	return nil
}

// hold grows the first segment as needed, since most files are small, and allocates the others whole.
func (c *contents) hold(data []byte) {
	for len(data) > 0 {
		if c.inMemory%segmentSize == 0 {
			c.segments = append(c.segments, make([]byte, 0, min(c.inMemory, segmentSize)))
		}
		last := &c.segments[len(c.segments)-1]
		n := min(len(data), segmentSize-len(*last))
		*last, data = append(*last, data[:n]...), data[n:]
		c.inMemory += int64(n)
	}
}

// trim gives back the room that the last segment had for growing, which the budget does not count.
func (c *contents) trim() {
	if len(c.segments) == 0 {
		return
	}
	if last := &c.segments[len(c.segments)-1]; cap(*last)-len(*last) > len(*last)/8+64 {
		*last = slices.Clone(*last)
	}
}

func (w *Writer) spill(c *contents, data []byte) (err error) {
	if w.file == nil {
		if w.file, err = w.store.openSpill(c.file); err != nil {
			return err
		}
		c.file = w.file.Name()
	}
	_, err = w.file.WriteAt(data, c.length-c.inMemory)
	return err
}

func (s *Store) openSpill(name string) (*os.File, error) {
	if name != "" {
		return os.OpenFile(name, os.O_WRONLY, 0)
	}
	dir, err := s.dir()
	if err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, "block-")
}

// Finalize marks the replica as whole.
func (w *Writer) Finalize() error {
	if err := w.Close(); err != nil {
		return err
	}
	r := w.replica
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.writer != w {
		return errReplaced
	}
	r.writer, r.finalized = nil, true
	r.contents.trim()
	return nil
}

// Close lets go of the replica's file. What was written stays, for lease recovery to find.
func (w *Writer) Close() error {
	file := w.file
	if file == nil {
		return nil
	}
	w.file = nil
	defer w.store.passed(file.Name())
	return file.Close()
}
