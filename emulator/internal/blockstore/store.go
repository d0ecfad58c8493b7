// Package blockstore keeps a DataNode's replicas: in memory up to a budget, and in files past it.
//
// A replica only ever grows, so readers share its memory and take no lock. Checksums are not kept: they are verified on
// the way in and computed again on the way out.
package blockstore

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// segmentSize is the unit in which a replica's memory is allocated.
const segmentSize = 1 << 20

// The ways in which a replica can be missing or taken.
var (
	ErrNotFound = errors.New("Replica not found")
	errExists   = errors.New("Replica already exists and thus cannot be created")
	errReplaced = errors.New("Replica has been recovered, and has another writer or none")
)

// Checksum is how a replica's writer cut it into chunks and summed them.
type Checksum struct {
	Type      int32
	ChunkSize int
}

// Store is safe for concurrent use.
type Store struct {
	budget int64
	dir    func() (string, error)

	inMemory, used atomic.Int64
	lastPassed     atomic.Pointer[string]

	mu       sync.Mutex
	replicas map[uint64]*replica
}

type replica struct {
	mu         sync.Mutex
	contents   contents
	generation uint64 // 0 until it is created
	checksum   Checksum
	finalized  bool
	deleted    bool
	writer     *Writer
}

// contents is a replica's bytes: first those in memory, then those in the file.
type contents struct {
	segments [][]byte // all but the last are full
	inMemory int64
	file     string
	length   int64
}

// New makes a store that calls dir for a folder once it has more than budget bytes.
func New(budget int64, dir func() (string, error)) *Store {
	return &Store{budget: budget, dir: dir, replicas: map[uint64]*replica{}}
}

// Used is the length of all replicas.
func (s *Store) Used() int64 { return s.used.Load() }

// Allocate lets a block be written. Bytes for any other block are accepted and dropped: a writer whose file was deleted
// must hear of that from the NameNode, as in Hadoop.
func (s *Store) Allocate(id uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replicas[id] = &replica{}
}

// lock returns the replica locked. A block that is not allocated gets a deleted one.
func (s *Store) lock(id uint64) *replica {
	s.mu.Lock()
	r := s.replicas[id]
	s.mu.Unlock()
	if r == nil {
		r = &replica{deleted: true}
	}
	r.mu.Lock()
	return r
}

// Finalized reports whether the block was written to its end, with this length.
func (s *Store) Finalized(id uint64, length int64) bool {
	r := s.lock(id)
	defer r.mu.Unlock()
	return r.finalized && r.contents.length == length
}

// Recover cuts off the block's writer, and returns how much it had written.
func (s *Store) Recover(id, generation uint64) int64 {
	r := s.lock(id)
	defer r.mu.Unlock()
	r.writer, r.finalized, r.generation = nil, true, generation
	return r.contents.length
}

// CopyPrefix makes a new block of the start of another.
func (s *Store) CopyPrefix(from, to, generation uint64, length int64) error {
	source, err := s.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	s.Allocate(to)
	target, err := s.Create(to, generation, source.Checksum)
	if err != nil {
		return err
	}
	defer target.Close()
	if _, err := io.CopyN(target, io.NewSectionReader(source, 0, length), length); err != nil {
		return fmt.Errorf("copy block %d: %w", from, err)
	}
	return target.Finalize()
}

// Delete frees a block. Those who are reading it read on.
func (s *Store) Delete(id uint64) {
	r := s.lock(id)
	defer r.mu.Unlock()
	s.mu.Lock()
	delete(s.replicas, id)
	s.mu.Unlock()
	if r.deleted {
		return
	}
	s.inMemory.Add(-r.contents.inMemory)
	s.used.Add(-r.contents.length)
	if r.contents.file != "" {
		_ = os.Remove(r.contents.file) // Windows refuses while it is open; then it goes with the cluster's folder
	}
	r.contents, r.deleted = contents{length: r.contents.length}, true
}

// reserve takes from the budget, if there is enough.
func (s *Store) reserve(n int64) bool {
	if s.inMemory.Add(n) <= s.budget {
		return true
	}
	s.inMemory.Add(-n)
	return false
}
