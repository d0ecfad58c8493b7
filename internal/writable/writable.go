// Package writable codes the values of Hadoop's Writable serialization and of Java's DataOutput.
// Numbers of fixed width are big-endian: append them with encoding/binary.
package writable

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"unicode/utf16"
)

// AppendVLong appends Hadoop's variable-length integer (WritableUtils), which is not protobuf's varint.
// A vint has the same form.
func AppendVLong(dst []byte, v int64) []byte {
	size := VLongSize(v) - 1
	switch {
	case size == 0:
		return append(dst, byte(v))
	case v < 0:
		dst, v = append(dst, byte(-120-size)), ^v
	default:
		dst = append(dst, byte(-112-size))
	}
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(v>>shift))
	}
	return dst
}

// VLongSize is the number of bytes that AppendVLong appends.
func VLongSize(v int64) int {
	if v >= -112 && v <= 127 {
		return 1
	}
	if v < 0 {
		v = ^v
	}
	return 1 + (bits.Len64(uint64(v))+7)/8
}

// ReadVLong reads what AppendVLong wrote. It returns io.EOF only before the first byte.
func ReadVLong(r io.ByteReader) (int64, error) {
	first, err := r.ReadByte()
	if err != nil {
		return 0, err
	}
	v, following, sign := openVLong(first)
	for range following {
		b, err := r.ReadByte()
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return 0, err
		}
		v = v<<8 | int64(b)
	}
	return v ^ sign, nil
}

// openVLong tells from a first byte the value so far, how many bytes follow, and the mask that restores the sign.
func openVLong(first byte) (v int64, following int, sign int64) {
	switch lead := int(int8(first)); {
	case lead >= -112:
		return int64(lead), 0, 0
	case lead >= -120:
		return 0, -112 - lead, 0
	default:
		return 0, -120 - lead, -1
	}
}

// AppendBytes appends a vint length and the bytes, as Text does.
func AppendBytes(dst, b []byte) []byte {
	return append(AppendVLong(dst, int64(len(b))), b...)
}

// AppendString appends a vint length and the text, as Text.writeString does.
func AppendString(dst []byte, s string) []byte {
	return append(AppendVLong(dst, int64(len(s))), s...)
}

// AppendBool appends one byte, 0 or 1.
func AppendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendUTF appends s as DataOutput.writeUTF does: a 2-byte length, then each UTF-16 unit in one to three bytes.
func AppendUTF(dst []byte, s string) ([]byte, error) {
	start := len(dst)
	dst = append(dst, 0, 0)
	for _, unit := range utf16.Encode([]rune(s)) {
		switch {
		case unit != 0 && unit < 0x80:
			dst = append(dst, byte(unit))
		case unit < 0x800:
			dst = append(dst, 0xc0|byte(unit>>6), 0x80|byte(unit&0x3f))
		default:
			dst = append(dst, 0xe0|byte(unit>>12), 0x80|byte(unit>>6&0x3f), 0x80|byte(unit&0x3f))
		}
	}
	size := len(dst) - start - 2
	if size > math.MaxUint16 {
		return dst[:start], fmt.Errorf("encoded string too long: %d bytes", size)
	}
	binary.BigEndian.PutUint16(dst[start:], uint16(size))
	return dst, nil
}
