package sorter

import "hash/maphash"

// batch holds small records on their way to the table. Finding a key misses the cache twice, at its slot and at its
// record, and the misses of a batch can overlap.
type batch struct {
	records []byte
	hashes  []uint32
	touched byte
}

func (b *batch) clear() { b.records, b.hashes = b.records[:0], b.hashes[:0] }

func (s *Sorter) addGrouped(key, value []byte) error {
	const small, full = 256, 32
	b, hash := &s.batch, uint32(maphash.Bytes(s.table.seed, key))
	if len(key)+len(value) > small {
		if err := s.keepBatch(); err != nil {
			return err
		}
		return s.keep(key, value, hash)
	}
	b.records = append(append(appendHeader(b.records, key, value), key...), value...)
	if b.hashes = append(b.hashes, hash); len(b.hashes) < full {
		return nil
	}
	return s.keepBatch()
}

func (s *Sorter) keepBatch() error {
	b := &s.batch
	if s.table.slots > 0 {
		slots := view[uint64](s.arena.data, s.table.at, s.table.slots)
		for _, hash := range b.hashes {
			b.touched += s.arena.data[uint32(slots[int(hash)&(len(slots)-1)])]
		}
	}
	records, hashes := b.records, b.hashes
	b.clear()
	for _, hash := range hashes {
		keyStart, keyEnd, end := bounds(records)
		if err := s.keep(records[keyStart:keyEnd], records[keyEnd:end], hash); err != nil {
			return err
		}
		records = records[end:]
	}
	return nil
}
