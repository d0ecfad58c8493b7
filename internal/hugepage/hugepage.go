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
