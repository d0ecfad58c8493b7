package ordered

import (
	"encoding/binary"
	"math"
	"reflect"
)

type decoder struct {
	rest      []byte
	arena     *Arena
	unescaped *[]byte
}

// decode fills v. Each byte is read through mask, which undoes the inversion of descending fields.
func (d *decoder) decode(s *shape, v reflect.Value, mask byte) bool {
	if s.descending {
		mask = ^mask
	}
	switch s.kind {
	case boolean:
		b, ok := d.byte(mask)
		v.SetBool(b == 1)
		return ok
	case signed, unsigned, float:
		return d.number(s.kind, v, mask)
	case text:
		content, ok := d.text(s.bare, mask)
		v.SetString(d.arena.String(content))
		return ok
	case blob:
		content, ok := d.text(s.bare, mask)
		v.SetBytes(d.arena.Bytes(content))
		return ok
	case list:
		return d.list(s, v, mask)
	default:
		for i := range s.elements(v) {
			if part, element := s.element(v, i); !d.decode(part, element, mask) {
				return false
			}
		}
		return true
	}
}

func (d *decoder) byte(mask byte) (byte, bool) {
	if len(d.rest) == 0 {
		return 0, false
	}
	b := d.rest[0] ^ mask
	d.rest = d.rest[1:]
	return b, true
}

func (d *decoder) number(k kind, v reflect.Value, mask byte) bool {
	if len(d.rest) < 8 {
		return false
	}
	bits := binary.BigEndian.Uint64(d.rest)
	d.rest = d.rest[8:]
	if mask != 0 {
		bits = ^bits
	}
	switch {
	case k == signed:
		v.SetInt(int64(bits ^ signBit))
	case k == unsigned:
		v.SetUint(bits)
	case bits&signBit != 0:
		v.SetFloat(math.Float64frombits(bits ^ signBit))
	default:
		v.SetFloat(math.Float64frombits(^bits))
	}
	return true
}

// text returns bytes that last until the next call.
func (d *decoder) text(bare bool, mask byte) ([]byte, bool) {
	if bare {
		content := d.rest
		d.rest = nil
		return content, true
	}
	*d.unescaped = (*d.unescaped)[:0]
	for {
		b, ok := d.byte(mask)
		if !ok {
			return nil, false
		}
		if b == 0 {
			if next, _ := d.byte(mask); next != zeroByte {
				return *d.unescaped, next == endOfText
			}
		}
		*d.unescaped = append(*d.unescaped, b)
	}
}

func (d *decoder) list(s *shape, v reflect.Value, mask byte) bool {
	v.SetZero()
	for i := 0; ; i++ {
		more, ok := d.byte(mask)
		if more == 0 {
			return ok
		}
		v.Grow(1)
		v.SetLen(i + 1)
		if !d.decode(&s.parts[0], v.Index(i), mask) {
			return false
		}
	}
}
