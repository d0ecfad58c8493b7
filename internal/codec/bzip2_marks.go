package codec

import (
	"fmt"
	"io"
	"slices"
)

type mark struct {
	bit  int64
	last bool // the end mark
}

// markScanner finds marks in a window that slides over the file.
type markScanner struct {
	source io.Reader
	offset int64 // of the window
	window []byte
}

// maxWindow is far above the 2.3 MB that the worst block takes.
const maxWindow = 16 << 20

func (s *markScanner) fill() error {
	if len(s.window) > maxWindow {
		return fmt.Errorf("no bzip2 block begins in the 16 MB after byte %d", s.offset)
	}
	s.window = slices.Grow(s.window, bufferSize)
	n, err := io.ReadAtLeast(s.source, s.window[len(s.window):len(s.window)+bufferSize], 1)
	s.window = s.window[:len(s.window)+n]
	return err
}

func (s *markScanner) forget(before int64) {
	s.window = s.window[:copy(s.window, s.window[before-s.offset:])]
	s.offset = before
}

// peek gives fewer bytes where the file ends, and fails if it ends before offset.
func (s *markScanner) peek(offset int64, length int) ([]byte, error) {
	at := int(offset - s.offset)
	for len(s.window) < at+length {
		if err := s.fill(); err == io.EOF && at <= len(s.window) { //nolint:errorlint // as in explain
			break
		} else if err != nil {
			return nil, needed(err)
		}
	}
	return s.window[at:min(at+length, len(s.window))], nil
}

// find gives the first mark that begins at or after a bit, or io.EOF.
func (s *markScanner) find(from int64) (mark, error) {
	var recent uint64
	for i := int(from/8 - s.offset); ; i++ {
		for i >= len(s.window) {
			if err := s.fill(); err != nil {
				return mark{}, err
			}
		}
		recent = recent<<8 | uint64(s.window[i])
		for spare := 7; spare >= 0; spare-- {
			if bits := recent >> spare & (1<<markBits - 1); bits == blockMark || bits == endMark {
				if bit := (s.offset+int64(i)+1)*8 - int64(spare) - markBits; bit >= from {
					return mark{bit, bits == endMark}, nil
				}
			}
		}
	}
}

func (s *markScanner) copyBits(to *bitString, from, until int64) {
	for from < until {
		count := min(8-from%8, until-from)
		to.append(uint64(s.window[from/8-s.offset]>>(8-from%8-count)), uint(count))
		from += count
	}
}

// bitString collects bits, the most significant first.
type bitString struct {
	whole   []byte
	pending uint64
	count   uint
}

func (b *bitString) reset(prefix string) { b.whole, b.count = append(b.whole[:0], prefix...), 0 }

func (b *bitString) append(bits uint64, count uint) {
	b.pending = b.pending<<count | bits&(1<<count-1)
	for b.count += count; b.count >= 8; b.count -= 8 {
		b.whole = append(b.whole, byte(b.pending>>(b.count-8)))
	}
}

func (b *bitString) padded() []byte {
	b.append(0, -b.count%8)
	return b.whole
}
