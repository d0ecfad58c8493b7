package sorter

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"unsafe"
)

// A job with a combiner has few keys and many values. So it stores each key once, finds it again by hash, and sorts only
// the distinct keys.

// table is a hash table in the arena. A slot holds half of a key's hash above the place of its record, or 0.
type table struct {
	at, slots int
	seed      maphash.Seed
}

func (t *table) clear() { t.at, t.slots = 0, 0 }

// chain lies just before a key's record and leads to its values, newest first. They are kept in chunks that fill
// backwards, as items that begin with a uvarint: a number above a kind.
type chain struct {
	head    uint32 // the newest value's item
	repeats uint32 // how many more times that value came
	newest  uint32 // that value, if it is short: see packed
	room    uint16 // free bytes before head
	chunk   uint16 // how much room the last chunk had
}

const chainSize = uint32(unsafe.Sizeof(chain{}))

// The kinds of item.
const (
	itemValue  = iota // of that many bytes
	itemRepeat        // the next value came that many more times
	itemJump          // go on at that place, or stop if it is 0
	kindBits   = 2

	maxItem  = binary.MaxVarintLen32
	maxChunk = 512
)

func chainOf(data []byte, record uint32) *chain {
	return (*chain)(unsafe.Pointer(&data[record-chainSize]))
}

func item(data []byte, at uint32) (kind int, number, next uint32) {
	tag, size := uint64(data[at]), 1
	if tag >= 0x80 {
		tag, size = binary.Uvarint(data[at:])
	}
	return int(tag & (1<<kindBits - 1)), uint32(tag >> kindBits), at + uint32(size)
}

func (s *Sorter) storeGrouped(key, value []byte, hash uint32) (bool, error) {
	a, t := &s.arena, &s.table
	if 2*a.entries >= t.slots && !t.grow(a) ||
		!a.reserve(maxPadding+int(chainSize)+maxHeader+len(key)+3*maxItem+len(value)+maxChunk) {
		return false, nil
	}
	slots := view[uint64](a.data, t.at, t.slots)
	i := int(hash) & (len(slots) - 1)
	for ; slots[i] != 0; i = (i + 1) & (len(slots) - 1) {
		if at := uint32(slots[i]); uint32(slots[i]>>32) == hash && bytes.Equal(keyAt(a.data, at), key) {
			chainOf(a.data, at).add(a, value)
			return true, nil
		}
	}
	a.align()
	a.take(int(chainSize))
	at := a.putRecord(key, nil)
	slots[i] = uint64(hash)<<32 | uint64(at)
	values := chainOf(a.data, at)
	*values = chain{}
	values.add(a, value)
	return true, s.index(key, at)
}

func (t *table) grow(a *arena) bool {
	size := max(2*t.slots, 256)
	if !a.reserve(maxPadding + 8*size) {
		return false
	}
	a.align()
	old := view[uint64](a.data, t.at, t.slots)
	t.at, t.slots = int(a.take(8*size)), size
	slots := view[uint64](a.data, t.at, size)
	clear(slots)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := int(slot>>32) & (size - 1)
		for slots[i] != 0 {
			i = (i + 1) & (size - 1)
		}
		slots[i] = slot
	}
	return true
}

// packed holds a value of up to three bytes, such as a count of 1, and is 0 for any other.
func packed(value []byte) uint32 {
	if len(value) > 3 {
		return 0
	}
	bits := uint32(1)
	for _, b := range value {
		bits = bits<<8 | uint32(b)
	}
	return bits
}

func (c *chain) add(a *arena, value []byte) {
	short := packed(value)
	if short != 0 && short == c.newest && c.repeats < math.MaxUint32 {
		c.repeats++
		return
	}
	c.newest = short
	c.push(a, value)
}

func (c *chain) push(a *arena, value []byte) {
	if needed := 2*maxItem + len(value); int(c.room) < needed {
		c.extend(a, needed)
	}
	before := c.head
	if c.repeats > 0 {
		c.prependItem(a.data, itemRepeat, c.repeats)
		c.repeats = 0
	}
	c.head -= uint32(len(value))
	copy(a.data[c.head:], value)
	c.prependItem(a.data, itemValue, uint32(len(value)))
	c.room -= uint16(min(before-c.head, uint32(c.room)))
}

// extend starts a chunk with room for needed bytes, and more if the key has had many values.
func (c *chain) extend(a *arena, needed int) {
	older, size := c.head, max(needed, min(2*int(c.chunk), maxChunk))
	c.head = a.take(size+maxItem) + uint32(size+maxItem)
	c.prependItem(a.data, itemJump, older)
	c.chunk = uint16(min(size, maxChunk))
	c.room = c.chunk
}

func (c *chain) prependItem(data []byte, kind int, number uint32) {
	tag := uint64(number)<<kindBits | uint64(kind)
	if tag < 0x80 {
		c.head--
		data[c.head] = byte(tag)
		return
	}
	var encoded [binary.MaxVarintLen64]byte
	size := binary.PutUvarint(encoded[:], tag)
	c.head -= uint32(size)
	copy(data[c.head:], encoded[:size])
}

// groupReader is the record.Groups of sorted keys with chains.
type groupReader struct {
	keys    *entryReader
	values  int64  // how many were handed out
	next    uint32 // item, or 0
	value   []byte
	again   uint32 // how many more times value is due
	repeats uint32 // of the next value
}

func (r *groupReader) NextKey() ([]byte, bool) {
	key, _, ok := r.keys.Next()
	if ok {
		values := chainOf(r.keys.data, r.keys.entries[r.keys.next-1].at)
		r.next, r.repeats, r.again = values.head, values.repeats, 0
	}
	return key, ok
}

func (r *groupReader) NextValue() ([]byte, bool) {
	if r.again > 0 {
		r.again--
		r.values++
		return r.value, true
	}
	for r.next != 0 {
		switch kind, number, after := item(r.keys.data, r.next); kind {
		case itemJump:
			r.next = number
		case itemRepeat:
			r.next, r.repeats = after, number
		default:
			r.value, r.next = r.keys.data[after:after+number], after+number
			r.again, r.repeats = r.repeats, 0
			r.values++
			return r.value, true
		}
	}
	return nil, false
}
