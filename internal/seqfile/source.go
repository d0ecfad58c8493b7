package seqfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/bobbin/bobbin/internal/limit"
	"github.com/bobbin/bobbin/internal/writable"
)

// source reads a file's fields and knows its position. After a failure it gives zeros, and err has the first one.
type source struct {
	file     io.ReadSeeker
	buffered *bufio.Reader
	position int64
	size     int64
	maxPart  int64
	err      error
}

func (s *source) fail(err error) {
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // a wrapped one is the file's own failure
		err = errors.New("the SequenceFile is truncated")
	}
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("at byte %d: %w", s.position, err)
	}
}

func (s *source) corrupt() { s.fail(errors.New("File is corrupt!")) }

func (s *source) tooLarge() { s.fail(fmt.Errorf("a record or block is %w", limit.Error(s.maxPart))) }

// read reuses into. A length is held against the file's size before any memory is taken for it.
func (s *source) read(into []byte, length int64) []byte {
	switch {
	case length < 0:
		s.corrupt()
	case length > s.size-s.position:
		s.fail(io.EOF)
	case length > s.maxPart:
		s.tooLarge()
	}
	if s.err != nil {
		return into[:0]
	}
	into = slices.Grow(into[:0], int(length))[:length]
	n, err := io.ReadFull(s.buffered, into)
	s.position += int64(n)
	s.fail(err)
	return into
}

func (s *source) ReadByte() (byte, error) {
	s.position++
	return s.buffered.ReadByte()
}

func (s *source) byte() byte {
	b, err := s.ReadByte()
	s.fail(err)
	return b
}

func (s *source) int() int64 {
	field, err := s.buffered.Peek(4)
	if s.fail(err); s.err != nil {
		return 0
	}
	value := int32(binary.BigEndian.Uint32(field))
	s.skip(4)
	return int64(value)
}

func (s *source) number() int64 {
	n, err := writable.ReadVLong(s)
	s.fail(err)
	return n
}

func (s *source) text() string { return string(s.read(nil, s.number())) }

func (s *source) skip(buffered int) {
	n, _ := s.buffered.Discard(buffered)
	s.position += int64(n)
}

func (s *source) seek(position int64) {
	_, err := s.file.Seek(position, io.SeekStart)
	s.fail(err)
	s.buffered.Reset(s.file)
	s.position = position
}

// startsWith reports whether the next bytes are prefix, and takes none.
func (s *source) startsWith(prefix []byte) bool {
	next, err := s.buffered.Peek(len(prefix))
	s.fail(err)
	return bytes.Equal(next, prefix)
}

// skipTo goes to the next place that holds pattern, or else to the end.
func (s *source) skipTo(pattern []byte) {
	for s.err == nil {
		window, err := s.buffered.Peek(s.buffered.Size())
		if i := bytes.Index(window, pattern); i >= 0 {
			s.skip(i)
			return
		} else if err == io.EOF {
			s.skip(len(window))
			return
		}
		s.fail(err)
		s.skip(max(len(window)-len(pattern), 0))
	}
}
