package writable

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
)

// Decoder reads values from bytes. After the first failure every read gives a zero value, so check Err once, at the end.
// The slices that it returns share memory with its input.
type Decoder struct {
	rest []byte
	err  error
}

// NewDecoder starts at the first byte of data.
func NewDecoder(data []byte) *Decoder { return &Decoder{rest: data} }

// Err is the first failure: io.ErrUnexpectedEOF when the input ended too soon.
func (d *Decoder) Err() error { return d.err }

// Fail stops the decoder with err, unless it has failed already.
func (d *Decoder) Fail(err error) {
	if d.err == nil {
		d.rest, d.err = nil, err
	}
}

// Len is the number of bytes not yet read.
func (d *Decoder) Len() int { return len(d.rest) }

// Next reads n bytes.
func (d *Decoder) Next(n int) []byte {
	if n < 0 {
		d.Fail(fmt.Errorf("negative length %d", n))
	} else if n > len(d.rest) {
		d.Fail(io.ErrUnexpectedEOF)
	}
	if d.err != nil {
		return nil
	}
	b := d.rest[:n:n]
	d.rest = d.rest[n:]
	return b
}

// Byte reads one byte.
func (d *Decoder) Byte() byte { return byte(d.fixed(1)) }

// Int16 reads a big-endian short.
func (d *Decoder) Int16() int16 { return int16(d.fixed(2)) }

// Int32 reads a big-endian int.
func (d *Decoder) Int32() int32 { return int32(d.fixed(4)) }

// Int64 reads a big-endian long.
func (d *Decoder) Int64() int64 { return int64(d.fixed(8)) }

func (d *Decoder) fixed(width int) uint64 {
	var padded [8]byte
	copy(padded[8-width:], d.Next(width))
	return binary.BigEndian.Uint64(padded[:])
}

// VLong reads a vlong.
func (d *Decoder) VLong() int64 {
	v, following, sign := openVLong(d.Byte())
	if following == 0 {
		return v
	}
	if v = int64(d.fixed(following)); d.err != nil {
		return 0
	}
	return v ^ sign
}

// VInt reads a vlong that must fit in 32 bits.
func (d *Decoder) VInt() int {
	v := d.VLong()
	if v != int64(int32(v)) {
		d.Fail(errors.New("value too long to fit in integer"))
		return 0
	}
	return int(v)
}

// Count reads a vint number of items that each take at least a byte, so it is safe to allocate that many.
func (d *Decoder) Count() int {
	n := d.VInt()
	if n < 0 || n > d.Len() {
		d.Fail(fmt.Errorf("a count of %d with %d bytes left: %w", n, d.Len(), io.ErrUnexpectedEOF))
		return 0
	}
	return n
}

// Bytes reads what AppendBytes wrote.
func (d *Decoder) Bytes() []byte { return d.Next(d.VInt()) }

// Text reads what AppendString wrote.
func (d *Decoder) Text() string { return string(d.Bytes()) }

// UTF reads what AppendUTF wrote.
func (d *Decoder) UTF() string {
	coded := d.Next(int(d.fixed(2)))
	units := make([]uint16, 0, len(coded))
	for len(coded) > 0 {
		lead, size := coded[0], 1
		switch {
		case lead < 0x80:
			units = append(units, uint16(lead))
		case lead>>5 == 0b110 && len(coded) > 1 && coded[1]>>6 == 0b10:
			units, size = append(units, uint16(lead&0x1f)<<6|uint16(coded[1]&0x3f)), 2
		case lead>>4 == 0b1110 && len(coded) > 2 && coded[1]>>6 == 0b10 && coded[2]>>6 == 0b10:
			units, size = append(units, uint16(lead)<<12|uint16(coded[1]&0x3f)<<6|uint16(coded[2]&0x3f)), 3
		default:
			d.Fail(errors.New("malformed modified UTF-8"))
			return ""
		}
		coded = coded[size:]
	}
	return string(utf16.Decode(units))
}
