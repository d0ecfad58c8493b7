// Package hugepage makes large tables that are read at random. With small pages, such a table spends much of its time
// on page faults and address translation.
package hugepage

import "unsafe"

const pageSize = 2 << 20

// Make is make([]T, length), in huge pages where the OS gives them on request.
func Make[T any](length int) []T {
	table := make([]T, length)
	if size := length * int(unsafe.Sizeof(table[0])); size >= 2*pageSize {
		start := unsafe.Pointer(&table[0])
		skip := int(-uintptr(start) % pageSize)
		advise(unsafe.Slice((*byte)(start), size)[skip:][:(size-skip)/pageSize*pageSize])
	}
	return table
}

// Lend returns zeroed bytes, and a function after whose call they must not be used. On Linux a large block lies outside
// the heap, where it does not tempt the garbage collector to let as much garbage gather.
func Lend(size int) (block []byte, release func()) {
	if size >= 2*pageSize {
		if pages := mapPages(size); pages != nil {
			return pages, func() { unmapPages(pages) }
		}
	}
	return make([]byte, size), func() {}
}
