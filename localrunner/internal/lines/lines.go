// Package lines cuts a stream into records as Hadoop's LineReader does, without copying them.
package lines

import (
	"bytes"
	"fmt"
	"io"
	"math"
)

// MaxRecord is the size of the largest record, which in Hadoop is that of a Java array.
const MaxRecord = math.MaxInt32

// Window is the part of a stream that has been read and not yet used.
type Window struct {
	source     io.Reader
	buffer     []byte
	start, end int
	err        error
}

// NewWindow reads source through buffer, which it replaces with a larger one when a record needs that.
func NewWindow(source io.Reader, buffer []byte) *Window {
	return &Window{source: source, buffer: buffer[:cap(buffer)]}
}

// Bytes are valid until the next Fill.
func (w *Window) Bytes() []byte { return w.buffer[w.start:w.end] }

// Discard drops the first n bytes.
func (w *Window) Discard(n int) { w.start += n }

// Fill reads more, and reports whether there was any.
func (w *Window) Fill() bool {
	if w.err != nil {
		return false
	}
	if w.start > 0 {
		w.start, w.end = 0, copy(w.buffer, w.Bytes())
	}
	if w.end == len(w.buffer) {
		if w.end >= MaxRecord {
			w.err = fmt.Errorf("Too many bytes before newline: %d", w.end)
			return false
		}
		grown := make([]byte, min(2*int64(w.end)+1, MaxRecord))
		copy(grown, w.buffer)
		w.buffer = grown
	}
	var n int
	for n == 0 && w.err == nil {
		n, w.err = w.source.Read(w.buffer[w.end:])
	}
	w.end += n
	return n > 0
}

// Need fills the window until it has n bytes, and reports whether it could.
func (w *Window) Need(n int) bool {
	for w.end-w.start < n {
		if !w.Fill() {
			return false
		}
	}
	return true
}

// Err is why reading stopped, unless that was the end of the stream.
func (w *Window) Err() error {
	if w.err == io.EOF { //nolint:errorlint // a wrapped EOF is a truncated file
		return nil
	}
	return w.err
}

// Reader reads lines.
type Reader struct {
	// Delimiter ends a line. If it is empty, LF, CR and CRLF do.
	Delimiter []byte
	// Keep is the size beyond which a line is not worth holding: a longer one may come back without its start.
	Keep int

	window Window
	noCR   int // this many bytes at the window's start hold no CR
}

// NewReader reads source through buffer, which it replaces with a larger one when a line needs that.
func NewReader(source io.Reader, buffer []byte) *Reader {
	return &Reader{Keep: MaxRecord, window: *NewWindow(source, buffer)}
}

// Next returns a line, valid until the next call, and its size with its ending. The size is 0 at the end.
func (r *Reader) Next() (line []byte, size int64) {
	for searched := 0; ; {
		data := r.window.Bytes()
		length, ending := r.find(data, searched)
		if ending > 0 {
			r.discard(length + ending)
			return data[:length], size + int64(length+ending)
		}
		if searched = length; searched > r.Keep {
			r.discard(searched)
			size, searched = size+int64(searched), 0
		}
		if !r.window.Fill() {
			return r.rest(size)
		}
	}
}

// find returns the length of the first line and of its ending. If it has none yet, length is where to search on.
func (r *Reader) find(data []byte, from int) (length, ending int) {
	if len(r.Delimiter) > 0 {
		if i := bytes.Index(data[from:], r.Delimiter); i >= 0 {
			return from + i, len(r.Delimiter)
		}
		return max(from, len(data)-len(r.Delimiter)+1), 0
	}
	if r.noCR < len(data) && data[r.noCR] != '\r' {
		if i := bytes.IndexByte(data[r.noCR:], '\r'); i >= 0 {
			r.noCR += i
		} else {
			r.noCR = len(data)
		}
	}
	if i := bytes.IndexByte(data[from:r.noCR], '\n'); i >= 0 {
		return from + i, 1
	}
	switch {
	case r.noCR >= len(data)-1: // no CR, or one that an LF may follow
		return r.noCR, 0
	case data[r.noCR+1] == '\n':
		return r.noCR, 2
	}
	return r.noCR, 1
}

func (r *Reader) discard(n int) {
	r.window.Discard(n)
	r.noCR = max(r.noCR-n, 0)
}

// rest is the last line of a stream, of which dropped bytes were not kept.
func (r *Reader) rest(dropped int64) (line []byte, size int64) {
	if r.Err() != nil {
		return nil, 0
	}
	line = r.window.Bytes()
	size = dropped + int64(len(line))
	r.discard(len(line))
	if len(r.Delimiter) == 0 {
		line = bytes.TrimSuffix(line, []byte{'\r'})
	}
	return line, size
}

// Err is why reading stopped, unless that was the end of the stream.
func (r *Reader) Err() error { return r.window.Err() }
