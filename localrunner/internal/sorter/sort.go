package sorter

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/bobbin/bobbin/localrunner/internal/keys"
)

// sorted returns the entries of each partition that has any, in order.
func (a *arena) sorted(order *keys.Order, partitions int) [][]entry {
	if a.entries == 0 {
		return nil
	}
	both := view[entry](a.data, len(a.data)-2*entrySize*a.entries, 2*a.entries)
	spare, entries := both[:a.entries], both[a.entries:]
	parts := [][]entry{entries}
	if partitions > 1 {
		parts, spare = byPartition(entries, spare, partitions), entries
	}
	for _, part := range parts {
		a.sortByKey(order, part, spare, 0)
	}
	return parts
}

func byPartition(from, to []entry, partitions int) (parts [][]entry) {
	next := make([]int, partitions)
	for _, e := range from {
		next[e.partition]++
	}
	start := 0
	for partition, count := range next {
		if next[partition] = start; count > 0 {
			parts = append(parts, to[start:start+count])
		}
		start += count
	}
	for _, e := range from {
		to[next[e.partition]] = e
		next[e.partition]++
	}
	return parts
}

// sortByKey sorts by prefix, and then each run of equal prefixes by the next bytes, of which depth are known to be equal.
func (a *arena) sortByKey(order *keys.Order, entries, spare []entry, depth int) {
	const maxDepth = 20 * keys.PrefixBytes // beyond it, comparing whole keys is quicker
	sortByPrefix(entries, spare)
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n].prefix == entries[0].prefix {
			n++
		}
		run := entries[:n]
		entries = entries[n:]
		switch {
		case n == 1 || order.Settles(run[0].prefix):
		case order.Bytewise() && depth < maxDepth:
			for i := range run {
				run[i].prefix = keys.BytePrefix(keyAt(a.data, run[i].at)[depth+keys.PrefixBytes:])
			}
			a.sortByKey(order, run, spare, depth+keys.PrefixBytes)
		default:
			slices.SortFunc(run, func(x, y entry) int {
				return cmp.Or(order.Compare(keyAt(a.data, x.at), keyAt(a.data, y.at)), cmp.Compare(y.at, x.at))
			})
		}
	}
}

// sortByPrefix is a stable radix sort that starts at the highest bit in which the prefixes differ.
func sortByPrefix(entries, spare []entry) {
	if len(entries) <= 40 {
		insertByPrefix(entries)
		return
	}
	var differing uint64
	for _, e := range entries {
		differing |= e.prefix ^ entries[0].prefix
	}
	if differing == 0 {
		return
	}
	shift := uint(max(bits.Len64(differing)-8, 0)) & 63
	var next [256]uint32
	for _, e := range entries {
		next[byte(e.prefix>>shift)]++
	}
	var start uint32
	for digit, count := range &next {
		next[digit], start = start, start+count
	}
	for _, e := range entries {
		digit := byte(e.prefix >> shift)
		spare[next[digit]] = e
		next[digit]++
	}
	copy(entries, spare)
	start = 0
	for _, end := range &next {
		if end-start > 1 {
			sortByPrefix(entries[start:end], spare)
		}
		start = end
	}
}

func insertByPrefix(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].prefix > e.prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
