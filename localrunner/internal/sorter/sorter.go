// Package sorter sorts map output within a fixed amount of memory, and merges it for the reducers.
//
// Records with equal keys come out last first, whatever the amount of memory. Hadoop promises no order for them, and
// gives this one for a handful of records.
package sorter

import (
	"context"
	"hash/maphash"

	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/keys"
)

// Config is what all sorters of a job share.
type Config struct {
	Types       record.Types
	Order       *keys.Order
	Partitioner *keys.Partitioner
	Memory      int                    // bytes for one sorter
	Dir         func() (string, error) // makes the folder for spill files
}

// Combiner reduces one partition of a spill.
type Combiner = func(in record.Groups, out record.Sink) error

// Output is the sorted output of one map task.
type Output struct {
	Segments []Segment // oldest first
	Records  int64     // that were added
	Bytes    int64     // that the added records take as Writables
	Combined int64     // records that the combiner read
	Emitted  int64     // and that it emitted
}

// Sorter serves one task at a time, map or reduce, always with the same memory.
type Sorter struct {
	config Config
	arena  arena
	table  table
	batch  batch
	spool  spool // the output of all its maps
	writer segmentWriter

	combine    Combiner
	grouped    bool
	output     Output
	onRead     func(int)
	compressed []byte // a block that a merge has just read
}

// New makes a sorter, which takes memory and disk only as it needs them.
func New(config Config) *Sorter {
	small := min(config.Memory/16, 1<<20)
	s := &Sorter{config: config, arena: arena{limit: config.Memory - 2*small}, spool: spool{dir: config.Dir, memoryLimit: small}}
	s.table.seed = maphash.MakeSeed()
	s.writer = segmentWriter{
		types: config.Types, blockSize: min(small/4, 32<<10), flushAt: min(small/2, 256<<10), compressFrom: int64(config.Memory),
	}
	return s
}

// Begin starts a map task's output. The combiner may be nil.
func (s *Sorter) Begin(ctx context.Context, combine Combiner) {
	s.combine, s.output = combine, Output{}
	s.grouped = combine != nil && s.config.Order.Bytewise()
	s.writer.begin(ctx, &s.spool)
	s.batch.clear()
	s.clear()
}

func (s *Sorter) clear() {
	s.arena.clear()
	s.table.clear()
}

// Add is a record.Sink.
func (s *Sorter) Add(key, value []byte) error {
	s.output.Records++
	s.output.Bytes += int64(s.config.Types.Key.SerializedSize(key) + s.config.Types.Value.SerializedSize(value))
	if s.grouped {
		return s.addGrouped(key, value)
	}
	return s.keep(key, value, 0)
}

// keep stores a record, and spills first if it must. Only a grouped record needs its key's hash.
func (s *Sorter) keep(key, value []byte, hash uint32) error {
	if stored, err := s.store(key, value, hash); stored || err != nil {
		return err
	}
	if err := s.spill(); err != nil {
		return err
	}
	if stored, err := s.store(key, value, hash); stored || err != nil {
		return err
	}
	return s.spillAlone(key, value)
}

// store reports false if memory is full.
func (s *Sorter) store(key, value []byte, hash uint32) (bool, error) {
	if s.grouped {
		return s.storeGrouped(key, value, hash)
	}
	if !s.arena.reserve(maxHeader + len(key) + len(value)) {
		return false, nil
	}
	return true, s.index(key, s.arena.putRecord(key, value))
}

func (s *Sorter) index(key []byte, at uint32) error {
	partition, err := s.config.Partitioner.Of(key)
	s.arena.putEntry(entry{prefix: s.config.Order.Prefix(key), at: at, partition: uint32(partition)})
	return err
}

// spillAlone writes a record that is larger than the memory. As in Hadoop, the combiner does not see it.
func (s *Sorter) spillAlone(key, value []byte) error {
	partition, err := s.config.Partitioner.Of(key)
	if err != nil {
		return err
	}
	if err := s.writer.put(key, value); err != nil {
		return err
	}
	s.output.Segments = append(s.output.Segments, s.writer.cut(partition))
	return nil
}

func (s *Sorter) spill() error {
	defer s.clear()
	for _, entries := range s.arena.sorted(s.config.Order, s.config.Partitioner.Count) {
		if err := s.writePartition(entries); err != nil {
			return err
		}
		segment := s.writer.cut(int(entries[0].partition))
		if s.combine != nil {
			s.output.Emitted += segment.Records
		}
		if segment.Records > 0 {
			s.output.Segments = append(s.output.Segments, segment)
		}
	}
	return nil
}

func (s *Sorter) writePartition(entries []entry) error {
	records := &entryReader{data: s.arena.data, entries: entries}
	switch {
	case s.combine == nil:
		return record.Each(records, s.writer.put)
	case s.grouped:
		groups := &groupReader{keys: records}
		defer func() { s.output.Combined += groups.values }()
		return s.combine(groups, s.writer.put)
	}
	s.output.Combined += int64(len(entries))
	return s.combine(record.NewGrouper(records), s.writer.put)
}

// Finish ends a map task's output, which can be merged until the sorter is closed.
func (s *Sorter) Finish() (Output, error) {
	if err := s.keepBatch(); err != nil {
		return Output{}, err
	}
	if err := s.spill(); err != nil {
		return Output{}, err
	}
	return s.output, s.writer.flush()
}

// Close frees the sorter's memory and removes its spill file.
func (s *Sorter) Close() {
	s.arena.free()
	s.spool.close()
}
