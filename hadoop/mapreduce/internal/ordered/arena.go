package ordered

import "strings"

const chunkSize = 32 << 10

// Arena makes copies that their receiver may keep, with one allocation for many of them. It never reuses memory.
type Arena struct {
	strings strings.Builder
	bytes   []byte
}

// String copies b.
func (a *Arena) String(b []byte) string {
	if a.strings.Cap()-a.strings.Len() < len(b) {
		a.strings.Reset()
		a.strings.Grow(max(chunkSize, len(b)))
	}
	start := a.strings.Len()
	a.strings.Write(b)
	return a.strings.String()[start:]
}

// Bytes copies b.
func (a *Arena) Bytes(b []byte) []byte {
	if len(a.bytes) < len(b) {
		a.bytes = make([]byte, max(chunkSize, len(b)))
	}
	n := copy(a.bytes, b)
	copied := a.bytes[:n:n]
	a.bytes = a.bytes[n:]
	return copied
}
