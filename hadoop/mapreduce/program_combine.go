package mapreduce

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"

	"github.com/bobbin/bobbin/internal/hugepage"
)

// combineBudget is about how much memory a map gives to the pairs that wait for others with their key.
const combineBudget = 16 << 20

// combineTable merges a map's values by key before they leave its process, which spares most of the sort. Its time goes
// to cache misses, so a slot holds a short key and its value together, where a Go map would need three reads.
type combineTable[K, V any] struct {
	pairs    *pairWriter[K, V]
	combine  func(a, b V) V
	flat     bool
	slotSize int
	seed     maphash.Seed
	salt     [2]uint64

	slots       []combineSlot[V] // about half are used at most
	used        int
	keys        []byte           // the long ones, encoded
	waiting     []combineSlot[V] // pairs with short keys that are not yet in slots
	touched     uint32
	valueMemory int // that the slots point at
	scratch     []byte
}

type combineSlot[V any] struct {
	digest keyDigest
	end    uint32 // of a long key in keys
	span   uint32 // one more than the key's length; 0 in a free slot
	value  V
}

// keyDigest is a short key itself, padded with zeros, and the hash of a longer one.
type keyDigest struct{ low, high uint64 }

const (
	shortKey     = 16
	combineBatch = 32
)

func newCombineTable[K, V any](pairs *pairWriter[K, V], combine func(a, b V) V) *combineTable[K, V] {
	return &combineTable[K, V]{
		pairs: pairs, combine: combine, flat: pairs.values.Flat(), slotSize: int(reflect.TypeFor[combineSlot[V]]().Size()),
		seed: maphash.MakeSeed(), salt: [2]uint64{rand.Uint64(), rand.Uint64()}, slots: make([]combineSlot[V], 4*combineBatch),
		scratch: make([]byte, 0, 2*shortKey),
	}
}

// home is where the search for a key starts.
func (t *combineTable[K, V]) home(digest keyDigest) int {
	high, low := bits.Mul64(digest.low^t.salt[0], digest.high^t.salt[1])
	return int(((high^low)*0x9e3779b97f4a7c15)>>33) & (len(t.slots) - 1)
}

func (t *combineTable[K, V]) keyOf(slot *combineSlot[V]) []byte {
	if length := slot.span - 1; length > shortKey {
		return t.keys[slot.end-length : slot.end]
	}
	t.scratch = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(t.scratch[:0], slot.digest.low), slot.digest.high)
	return t.scratch[:slot.span-1]
}

func (t *combineTable[K, V]) add(key K, value V) (err error) {
	if !t.flat { // the caller may go on to change what the value points at
		t.scratch = t.pairs.values.Append(t.scratch[:0], value)
		if value, _, err = t.pairs.values.Decode(t.scratch); err != nil {
			return err
		}
		t.valueMemory += len(t.scratch)
	}
	t.scratch = t.pairs.keys.Append(t.scratch[:0], key)
	pair := combineSlot[V]{span: uint32(len(t.scratch) + 1), value: value}
	if len(t.scratch) > shortKey {
		pair.digest.low = maphash.Bytes(t.seed, t.scratch)
		t.merge(&pair, t.scratch)
		return t.makeRoom()
	}
	padded := append(t.scratch, make([]byte, shortKey)...)
	pair.digest = keyDigest{binary.LittleEndian.Uint64(padded), binary.LittleEndian.Uint64(padded[8:])}
	if t.waiting = append(t.waiting, pair); len(t.waiting) < combineBatch && t.valueMemory <= combineBudget/2 {
		return nil
	}
	t.mergeWaiting()
	return t.makeRoom()
}

// mergeWaiting first touches all the slots that it will need, so that their cache misses overlap.
func (t *combineTable[K, V]) mergeWaiting() {
	for i := range t.waiting {
		t.touched += t.slots[t.home(t.waiting[i].digest)].span
	}
	for i := range t.waiting {
		t.merge(&t.waiting[i], nil)
	}
	t.waiting = t.waiting[:0]
}

// merge takes the key too if it is a long one.
func (t *combineTable[K, V]) merge(pair *combineSlot[V], long []byte) {
	for i := t.home(pair.digest); ; i = (i + 1) & (len(t.slots) - 1) {
		slot := &t.slots[i]
		if slot.digest == pair.digest && slot.span == pair.span && (long == nil || bytes.Equal(t.keyOf(slot), long)) {
			slot.value = t.combine(slot.value, pair.value)
			return
		}
		if slot.span == 0 {
			if len(long) > cap(t.keys)-len(t.keys) {
				t.keys = append(hugepage.Make[byte](min(8*len(t.keys), combineBudget/2) + 2*len(long))[:0], t.keys...)
			}
			t.keys = append(t.keys, long...)
			*slot = *pair
			slot.end = uint32(len(t.keys))
			t.used++
			return
		}
	}
}

func (t *combineTable[K, V]) makeRoom() error {
	switch crowded := 2*t.used >= len(t.slots); {
	case len(t.keys)+t.valueMemory > combineBudget/2, crowded && 2*len(t.slots)*t.slotSize > combineBudget:
		return t.flush()
	case crowded:
		t.grow()
	}
	return nil
}

func (t *combineTable[K, V]) grow() {
	old := t.slots
	size := 2 * len(old)
	if 4*size*t.slotSize <= combineBudget { // large steps leave less memory behind
		size *= 4
	}
	t.slots = hugepage.Make[combineSlot[V]](size)
	for _, slot := range old {
		if slot.span == 0 {
			continue
		}
		i := t.home(slot.digest)
		for t.slots[i].span != 0 {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = slot
	}
}

func (t *combineTable[K, V]) flush() error {
	t.mergeWaiting()
	for i := range t.slots {
		slot := &t.slots[i]
		if slot.span == 0 {
			continue
		}
		key, _, err := t.pairs.keys.Decode(t.keyOf(slot))
		if err != nil {
			return err
		}
		if err := t.pairs.write(key, slot.value); err != nil {
			return err
		}
	}
	clear(t.slots)
	t.keys, t.used, t.valueMemory = t.keys[:0], 0, 0
	return nil
}
