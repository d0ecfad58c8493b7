package mapreduce

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"sync"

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
	salt     keyDigest

	slots       []combineSlot[V] // about half are used at most
	used        int
	keys        []byte                       // the long ones, encoded
	waiting     [combineBatch]waitingPair[V] // not yet in slots
	waits       int
	waitingKeys []byte // the long ones
	touched     uint32
	flushed     int // pairs
	valueMemory int // that the slots point at
	scratch     []byte
}

type combineSlot[V any] struct {
	digest keyDigest
	end    uint32 // of a long key in keys
	span   uint32 // one more than the key's length; 0 in a free slot
	value  V
}

type waitingPair[V any] struct {
	combineSlot[V] // whose end is in waitingKeys
	hash           uint32
}

// keyDigest is a short key itself, padded with zeros, and the hash of a longer one.
type keyDigest struct{ low, high uint64 }

const (
	shortKey     = 16
	combineBatch = 64
)

func newCombineTable[K, V any](pairs *pairWriter[K, V], combine func(a, b V) V) *combineTable[K, V] {
	return &combineTable[K, V]{
		pairs: pairs, combine: combine, flat: pairs.values.Flat(), slotSize: int(reflect.TypeFor[combineSlot[V]]().Size()),
		seed: maphash.MakeSeed(), salt: keyDigest{rand.Uint64(), rand.Uint64()}, slots: make([]combineSlot[V], 4*combineBatch),
	}
}

// pad reads a short key in two pieces that may overlap, which is quicker than a copy.
func pad(key []byte) keyDigest {
	switch n := uint(len(key)); {
	case n > 8:
		return keyDigest{binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[n-8:]) >> (8 * (16 - n) & 63)}
	case n >= 4:
		return keyDigest{low: uint64(binary.LittleEndian.Uint32(key)) | uint64(binary.LittleEndian.Uint32(key[n-4:]))<<(8*(n-4)&63)}
	case n > 0:
		return keyDigest{low: uint64(key[0]) | uint64(key[n/2])<<(n/2*8&63) | uint64(key[n-1])<<((n-1)*8&63)}
	}
	return keyDigest{}
}

// hash says where the search for a key starts.
func (d keyDigest) hash(salt keyDigest) uint32 {
	high, low := bits.Mul64(d.low^salt.low, d.high^salt.high)
	return uint32(((high ^ low) * 0x9e3779b97f4a7c15) >> 32)
}

func (t *combineTable[K, V]) keyOf(slot *combineSlot[V]) []byte {
	if slot.long() {
		return slot.in(t.keys)
	}
	t.scratch = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(t.scratch[:0], slot.digest.low), slot.digest.high)
	return t.scratch[:slot.span-1]
}

func (t *combineTable[K, V]) add(key K, value V) (err error) {
	if !t.flat { // the caller may go on to change what the value points at
		encoded := t.pairs.values.View(value)
		if value, _, err = t.pairs.values.Decode(encoded); err != nil {
			return err
		}
		t.valueMemory += len(encoded)
	}
	encoded, pair := t.pairs.keys.View(key), &t.waiting[t.waits]
	var digest keyDigest
	if len(encoded) > shortKey {
		t.waitingKeys = append(t.waitingKeys, encoded...)
		digest.low, pair.end = maphash.Bytes(t.seed, encoded), uint32(len(t.waitingKeys))
	} else {
		digest = pad(encoded)
	}
	pair.digest, pair.hash, pair.span, pair.value = digest, digest.hash(t.salt), uint32(len(encoded)+1), value
	if t.waits++; t.waits < combineBatch && len(t.waitingKeys)+t.valueMemory <= combineBudget/2 {
		return nil
	}
	t.mergeWaiting()
	return t.makeRoom()
}

// mergeWaiting first touches all the slots and keys that it will need, so that their cache misses overlap.
func (t *combineTable[K, V]) mergeWaiting() {
	waiting, slots, mask := t.waiting[:t.waits], t.slots, uint32(len(t.slots)-1)
	var touched uint32
	for i := range waiting {
		touched += slots[waiting[i].hash&mask].span
	}
	if keys := t.keys; len(t.waitingKeys) > 0 && len(keys) > 0 {
		for i := range waiting {
			touched += uint32(keys[max(slots[waiting[i].hash&mask].end, 1)-1])
		}
	}
	for i := range waiting {
		pair := &waiting[i]
		for at := pair.hash; ; at++ {
			slot := &slots[at&mask]
			if slot.digest == pair.digest && slot.span == pair.span && (!pair.long() || bytes.Equal(slot.in(t.keys), pair.in(t.waitingKeys))) {
				slot.value = t.combine(slot.value, pair.value)
				break
			}
			if slot.span == 0 {
				t.fill(slot, pair)
				break
			}
		}
	}
	t.touched, t.waits, t.waitingKeys = touched, 0, t.waitingKeys[:0]
}

func (s *combineSlot[V]) long() bool            { return s.span > shortKey+1 }
func (s *combineSlot[V]) in(keys []byte) []byte { return keys[s.end-(s.span-1) : s.end] }

func (t *combineTable[K, V]) fill(slot *combineSlot[V], pair *waitingPair[V]) {
	t.used++
	slot.digest, slot.span, slot.value = pair.digest, pair.span, pair.value
	if !pair.long() {
		return
	}
	key := pair.in(t.waitingKeys)
	if len(key) > cap(t.keys)-len(t.keys) {
		t.keys = append(hugepage.Make[byte](max(len(t.keys), min(8*len(t.keys), combineBudget/2)) + 2*len(key))[:0], t.keys...)
	}
	t.keys = append(t.keys, key...)
	slot.end = uint32(len(t.keys))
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
		i := int(slot.digest.hash(t.salt)) & (len(t.slots) - 1)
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
		if err := t.pairs.writeEncoded(t.keyOf(slot), slot.value); err != nil {
			return err
		}
	}
	clear(t.slots)
	t.flushed += t.used
	t.keys, t.used, t.valueMemory = t.keys[:0], 0, 0
	return nil
}

// spareTable is the memory of an empty table. To take it over spares a map the page faults of growing its own.
type spareTable[V any] struct {
	slots []combineSlot[V]
	keys  []byte
}

func (t *combineTable[K, V]) borrow(spares *sync.Pool) {
	if spare, ok := spares.Get().(*spareTable[V]); ok {
		t.slots, t.keys = spare.slots, spare.keys
	}
}

// flushAndReturn drops a table that was far too large for its map, since each flush reads all of it.
func (t *combineTable[K, V]) flushAndReturn(spares *sync.Pool) error {
	if err := t.flush(); err != nil {
		return err
	}
	if 16*t.flushed >= len(t.slots) {
		spares.Put(&spareTable[V]{t.slots, t.keys})
	}
	return nil
}
