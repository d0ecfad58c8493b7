// Package textfile decodes the files that people save: as a byte order mark says, and else not at all.
package textfile

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNUL is for text that has NUL bytes after decoding.
var ErrNUL = errors.New("it has NUL bytes, as a compressed file has, or UTF-16 without a byte order mark; save it as UTF-8 text")

// NewReader decodes a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode decodes a whole file, and refuses one with NUL bytes.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && bytes.IndexByte(text, 0) >= 0 {
		return nil, ErrNUL
	}
	return text, err
}
