package sorter

import (
	"encoding/binary"
	"unsafe"

	"github.com/bobbin/bobbin/internal/hugepage"
)

// A stored record is two uvarints, the lengths of key and value, and then their bytes.
const maxHeader = 2 * binary.MaxVarintLen32

func appendHeader(dst, key, value []byte) []byte {
	if len(key)|len(value) < 0x80 {
		return append(dst, byte(len(key)), byte(len(value)))
	}
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(key))), uint64(len(value)))
}

// bounds returns where the key of the record at the start of data begins, and where key and value end.
func bounds(data []byte) (keyStart, keyEnd, end int) {
	if data[0]|data[1] < 0x80 {
		return 2, 2 + int(data[0]), 2 + int(data[0]) + int(data[1])
	}
	keyLength, n := binary.Uvarint(data)
	valueLength, m := binary.Uvarint(data[n:])
	return n + m, n + m + int(keyLength), n + m + int(keyLength+valueLength)
}

// entry is what the sort moves in place of a record.
type entry struct {
	prefix    uint64
	at        uint32
	partition uint32
}

const entrySize = int(unsafe.Sizeof(entry{}))

// arena is one block of memory without pointers. Records fill it from the bottom and their entries from the top, so the
// limit holds for any mix of sizes. The gap between them stays large enough for a second set of entries.
type arena struct {
	data    []byte
	used    int
	entries int
	limit   int
	release func() // of data; nil if there is none
}

func (a *arena) clear() { a.used, a.entries = 0, 0 }

// reserve makes room for size bytes and one entry, unless that would pass the limit.
func (a *arena) reserve(size int) bool {
	needed := int64(a.used) + int64(size) + int64(2*entrySize*(a.entries+1))
	return needed <= int64(len(a.data)) || a.grow(needed)
}

// grow takes large steps, so that little is copied.
func (a *arena) grow(needed int64) bool {
	size := a.limit &^ (entrySize - 1)
	if needed > int64(size) {
		return false
	}
	for smaller := size / 8 &^ (entrySize - 1); int64(smaller) >= max(needed, 16<<10); smaller = size / 8 &^ (entrySize - 1) {
		size = smaller
	}
	grown, release := hugepage.Lend(size)
	top := entrySize * a.entries
	copy(grown, a.data[:a.used])
	copy(grown[size-top:], a.data[len(a.data)-top:])
	a.free()
	a.data, a.release = grown, release
	return true
}

// free gives the block back. No slice of it may be used afterwards.
func (a *arena) free() {
	if a.release != nil {
		a.release()
	}
	a.data, a.release = nil, nil
}

// take returns the place of size reserved bytes.
func (a *arena) take(size int) uint32 {
	a.used += size
	return uint32(a.used - size)
}

// align lets the next bytes be viewed as numbers. It takes up to maxPadding bytes.
func (a *arena) align() { a.used = (a.used + maxPadding) &^ maxPadding }

const maxPadding = 7

func (a *arena) putRecord(key, value []byte) uint32 {
	return a.take(len(append(append(appendHeader(a.data[a.used:a.used], key, value), key...), value...)))
}

func (a *arena) putEntry(e entry) {
	a.entries++
	*(*entry)(unsafe.Pointer(&a.data[len(a.data)-entrySize*a.entries])) = e
}

// view shows aligned bytes as count values of a type without pointers.
func view[T any](data []byte, at, count int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&data[at])), count)
}

func keyAt(data []byte, at uint32) []byte {
	stored := data[at:]
	start, end, _ := bounds(stored)
	return stored[start:end]
}

// entryReader is the record.Source of sorted entries.
type entryReader struct {
	data    []byte
	entries []entry
	next    int
	touched byte
}

func (r *entryReader) Next() (key, value []byte, ok bool) {
	if r.next == len(r.entries) {
		return nil, nil, false
	}
	// Sorted records lie all over memory. Touching several at once lets their cache misses overlap.
	const batch, cacheLine = 32, 64
	if r.next%batch == 0 {
		for _, e := range r.entries[r.next:min(r.next+batch, len(r.entries))] {
			r.touched += r.data[e.at] + r.data[min(int(e.at)+cacheLine, len(r.data)-1)]
		}
	}
	stored := r.data[r.entries[r.next].at:]
	r.next++
	keyStart, keyEnd, end := bounds(stored)
	return stored[keyStart:keyEnd], stored[keyEnd:end], true
}
