package ordered

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"strconv"
	"unsafe"
)

// ErrMalformed is the error for bytes that no value encodes to.
var ErrMalformed = errors.New("malformed key or value")

// A zero byte in a text is followed by one of these. The end sorts first, so a prefix sorts before what extends it.
const (
	endOfText = 0x01
	zeroByte  = 0xff
)

const signBit = 1 << 63

// Codec encodes and decodes values of one type without allocating for each. It is for one goroutine.
type Codec[T any] struct {
	shape     shape
	scratch   T
	value     reflect.Value // of scratch
	arena     Arena
	unescaped []byte
	encoded   []byte
	verbatim  bool // T is a string that is its own encoding
}

// New returns a codec for T. With last, nothing may follow an encoded value, and a string is just its bytes.
func New[T any](last bool) (*Codec[T], error) {
	shape, err := shapeOf(reflect.TypeFor[T](), last, nil)
	if err != nil {
		return nil, err
	}
	c := &Codec[T]{shape: shape, verbatim: shape.kind == text && shape.bare}
	c.value = reflect.ValueOf(&c.scratch).Elem()
	return c, nil
}

// Flat reports whether a copy of a T shares no memory with the original.
func (c *Codec[T]) Flat() bool { return c.shape.flat() }

// Append appends the encoding of value.
func (c *Codec[T]) Append(dst []byte, value T) []byte {
	c.scratch = value
	return c.shape.encode(dst, c.value)
}

// View returns the encoding of value. It lasts until the next call, and must not be changed.
func (c *Codec[T]) View(value T) []byte {
	if c.verbatim {
		s := *(*string)(unsafe.Pointer(&value))
		return unsafe.Slice(unsafe.StringData(s), len(s))
	}
	c.encoded = c.Append(c.encoded[:0], value)
	return c.encoded
}

// Decode reads one value from the start of src, and returns the rest. The value shares no memory with src.
func (c *Codec[T]) Decode(src []byte) (value T, rest []byte, err error) {
	d := decoder{rest: src, arena: &c.arena, unescaped: &c.unescaped}
	if !d.decode(&c.shape, c.value, 0) {
		return value, nil, ErrMalformed
	}
	return c.scratch, d.rest, nil
}

// AppendColumns appends value as text, with a tab before each field or element.
func (c *Codec[T]) AppendColumns(dst []byte, value T) []byte {
	c.scratch = value
	return c.shape.print(dst, c.value)
}

func (s *shape) encode(dst []byte, v reflect.Value) []byte {
	start := len(dst)
	switch s.kind {
	case boolean:
		dst = append(dst, 0)
		if v.Bool() {
			dst[start] = 1
		}
	case signed:
		dst = binary.BigEndian.AppendUint64(dst, uint64(v.Int())^signBit)
	case unsigned:
		dst = binary.BigEndian.AppendUint64(dst, v.Uint())
	case float:
		dst = binary.BigEndian.AppendUint64(dst, sortableFloat(v.Float()))
	case text:
		dst = appendText(dst, v.String(), s.bare)
	case blob:
		dst = appendText(dst, v.Bytes(), s.bare)
	case list:
		for i := range v.Len() {
			dst = s.parts[0].encode(append(dst, 1), v.Index(i))
		}
		dst = append(dst, 0)
	case array, record:
		for i := range s.elements(v) {
			part, element := s.element(v, i)
			dst = part.encode(dst, element)
		}
	}
	if s.descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// sortableFloat gives -0 the bits of 0, since the two are one key to Go.
func sortableFloat(f float64) uint64 {
	if f < 0 {
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit
}

func appendText[S string | []byte](dst []byte, s S, bare bool) []byte {
	if bare {
		return append(dst, s...)
	}
	for i := range len(s) {
		if dst = append(dst, s[i]); s[i] == 0 {
			dst = append(dst, zeroByte)
		}
	}
	return append(dst, 0, endOfText)
}

func (s *shape) print(dst []byte, v reflect.Value) []byte {
	switch s.kind {
	case boolean:
		return strconv.AppendBool(append(dst, '\t'), v.Bool())
	case signed:
		return strconv.AppendInt(append(dst, '\t'), v.Int(), 10)
	case unsigned:
		return strconv.AppendUint(append(dst, '\t'), v.Uint(), 10)
	case float:
		return strconv.AppendFloat(append(dst, '\t'), v.Float(), 'f', -1, v.Type().Bits())
	case text:
		return append(append(dst, '\t'), v.String()...)
	case blob:
		return append(append(dst, '\t'), v.Bytes()...)
	default:
		for i := range s.elements(v) {
			part, element := s.element(v, i)
			dst = part.print(dst, element)
		}
		return dst
	}
}
