package record

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bobbin/bobbin/internal/javatext"
)

// The type codes of streaming's typed bytes.
const (
	codeBytes = iota
	codeByte
	codeBool
	codeInt
	codeLong
	codeFloat
	codeDouble
	codeString
	codeVector
	codeList
	codeMap
	codeWritable = 50 // and the first of those that applications may use
	codeLastOwn  = 200
	// TypedMarker ends a list. Where a key should be, it ends the stream.
	TypedMarker = 255
)

const maxTypedDepth = 1000

// scalarOf is the Writable that is serialized as the data of a code, if there is one.
func scalarOf(code byte) (Type, bool) {
	if code < codeByte || code > codeDouble {
		return 0, false
	}
	return [...]Type{codeByte: Byte, codeBool: Boolean, codeInt: Int, codeLong: Long, codeFloat: Float, codeDouble: Double}[code], true
}

// AppendTyped appends the value as typed bytes, as TypedBytesWritableOutput does.
func (t Type) AppendTyped(dst, value []byte) []byte {
	switch t {
	case TypedBytes:
		return append(dst, value...)
	case Bytes:
		return appendSized(append(dst, codeBytes), value)
	case Text:
		return appendSized(append(dst, codeString), javatext.Decoded(value))
	case VInt:
		t = Int
	case VLong:
		t = Long
	}
	for code := byte(codeByte); code <= codeDouble; code++ {
		if scalar, _ := scalarOf(code); scalar == t {
			return t.AppendSerialized(append(dst, code), value)
		}
	}
	return appendSized(append(dst, codeWritable), t.AppendSerialized(appendSized(nil, []byte(t.Class())), value))
}

// TypedScanner finds the end of a typed value that arrives in pieces. The zero value is ready.
type TypedScanner struct {
	at   int
	open []int64 // for each unfinished container, how many items it lacks; negative for a list
}

// Scan returns the size of the value that data starts with, or 0 if it must be called again with more data.
func (s *TypedScanner) Scan(data []byte) (int, error) {
	for s.at < len(data) {
		size, items, err := typedHead(data[s.at:])
		if err != nil || size == 0 || size > len(data)-s.at {
			return 0, err
		}
		if data[s.at] == TypedMarker {
			if len(s.open) == 0 || s.open[len(s.open)-1] > 0 {
				return 0, errors.New("typed bytes: the end of a list stands where a value should")
			}
			s.open = s.open[:len(s.open)-1]
		}
		s.at += size
		if items != 0 {
			if s.open = append(s.open, items); len(s.open) > maxTypedDepth {
				return 0, fmt.Errorf("typed bytes: nested deeper than %d levels", maxTypedDepth)
			}
		} else if s.finishItem() {
			size, s.at = s.at, 0
			return size, nil
		}
	}
	return 0, nil
}

// finishItem closes the containers that are now full, and reports whether none is left.
func (s *TypedScanner) finishItem() bool {
	for last := len(s.open) - 1; last >= 0; last-- {
		if s.open[last]--; s.open[last] != 0 {
			return false
		}
		s.open = s.open[:last]
	}
	return true
}

// typedHead returns the size of a value apart from its items, or 0 if data is too short to tell, and their number.
func typedHead(data []byte) (size int, items int64, err error) {
	code := data[0]
	if scalar, ok := scalarOf(code); ok {
		return 1 + scalar.fixedSize(), 0, nil
	}
	switch {
	case code == TypedMarker:
		return 1, 0, nil
	case code == codeList:
		return 1, -1, nil
	case code > codeMap && code < codeWritable || code > codeLastOwn:
		return 0, 0, fmt.Errorf("typed bytes: unknown type %d", code)
	case len(data) < 5:
		return 0, 0, nil
	}
	length := int64(binary.BigEndian.Uint32(data[1:]))
	switch {
	case length > math.MaxInt32-5:
		return 0, 0, fmt.Errorf("typed bytes: bad length %d", int32(length))
	case code == codeVector:
		return 5, length, nil
	case code == codeMap:
		return 5, 2 * length, nil
	}
	return 5 + int(length), 0, nil
}

// appendTypedText appends the toString of the well-formed value that data starts with, and returns what follows it.
func appendTypedText(dst, data []byte) (text, rest []byte) {
	size, items, _ := typedHead(data)
	code, rest := data[0], data[size:]
	if scalar, ok := scalarOf(code); ok {
		value, _ := scalar.AppendDeserialized(make([]byte, 0, 8), data[1:size])
		return scalar.AppendText(dst, value), rest
	}
	switch code {
	case codeString:
		return append(dst, javatext.Decoded(data[5:size])...), rest
	case codeMap:
		return appendTypedMap(dst, rest, items/2)
	case codeVector, codeList:
		dst = append(dst, '[')
		for i := int64(0); i != items && rest[0] != TypedMarker; i++ {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst, rest = appendTypedText(dst, rest)
		}
		if code == codeList {
			rest = rest[1:]
		}
		return append(dst, ']'), rest
	}
	return hex.AppendEncode(dst, data[5:size]), rest
}

// appendTypedMap prints the entries as a TreeMap does: by key, and of equal keys the last.
func appendTypedMap(dst, data []byte, count int64) (text, rest []byte) {
	type entry struct{ key, text []byte }
	entries := make([]entry, count)
	for i := range entries {
		text, afterKey := appendTypedText(nil, data)
		key := data[:len(data)-len(afterKey)]
		text, data = appendTypedText(append(text, '='), afterKey)
		entries[len(entries)-1-i] = entry{key, text}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return compareTyped(a.key, b.key) })
	dst = append(dst, '{')
	for i, e := range slices.CompactFunc(entries, func(a, b entry) bool { return bytes.Equal(a.key, b.key) }) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(dst, e.text...)
	}
	return append(dst, '}'), data
}

func compareTyped(a, b []byte) int {
	if a[0] != b[0] || a[0] == codeList {
		return cmp.Compare(a[0], b[0])
	}
	if scalar, ok := scalarOf(a[0]); ok {
		x, _ := scalar.AppendDeserialized(nil, a[1:])
		y, _ := scalar.AppendDeserialized(nil, b[1:])
		return bytes.Compare(x, y)
	}
	if a[0] == codeString {
		return javatext.Compare(a[5:], b[5:])
	}
	return bytes.Compare(a[5:], b[5:])
}
