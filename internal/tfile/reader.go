package tfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
)

const readAhead = 1 << 20 // each read may be a request to a DataNode

// Scan calls visit for each record. A value can be read only during its call.
func Scan(file io.ReaderAt, size int64, visit func(key []byte, value io.Reader) error) error {
	s := scanner{file, size}
	index, err := s.blockIndex()
	if err != nil {
		return err
	}
	compression := string(index.sized())
	for count := index.number(); count > 0 && index.err == nil; count-- {
		block := s.open(index.region(), compression)
		if err := errors.Join(index.err, block.err); err != nil {
			return err
		}
		if err := scanBlock(block, visit); err != nil {
			return err
		}
	}
	return index.err
}

type scanner struct {
	file io.ReaderAt
	size int64
}

func (s scanner) blockIndex() (*input, error) {
	tail := make([]byte, tailSize)
	if s.size < int64(tailSize) {
		return nil, errCorrupt
	}
	if _, err := io.ReadFull(io.NewSectionReader(s.file, s.size-int64(tailSize), int64(tailSize)), tail); err != nil {
		return nil, err
	}
	if string(tail[tailSize-len(magic):]) != magic {
		return nil, errCorrupt
	}
	offset := int64(binary.BigEndian.Uint64(tail))
	list := s.open(region{offset: offset, size: s.size - offset}, uncompressed)
	for count := list.number(); count > 0 && list.err == nil; count-- {
		if name, compression, where := string(list.sized()), string(list.sized()), list.region(); name == blockIndexName {
			return s.open(where, compression), list.err
		}
	}
	return nil, errors.Join(errCorrupt, list.err)
}

func (s scanner) open(where region, compression string) *input {
	if where.offset < 0 || where.size < 0 || where.size > s.size-where.offset {
		return &input{err: errCorrupt}
	}
	stored := bufio.NewReaderSize(io.NewSectionReader(s.file, where.offset, where.size), int(min(where.size, readAhead)))
	switch compression {
	case uncompressed:
		return &input{Reader: stored}
	case "gz": // which is DefaultCodec
		plain, err := zlib.NewReader(stored)
		return &input{Reader: bufio.NewReader(io.LimitReader(plain, where.rawSize)), err: err}
	}
	return &input{err: fmt.Errorf("a TFile compressed with %q: %w", compression, errors.ErrUnsupported)}
}

func scanBlock(block *input, visit func(key []byte, value io.Reader) error) error {
	for {
		if _, err := block.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		key, rest := block.sized(), &value{block: block}
		if block.err != nil {
			return block.err
		}
		if err := visit(key, rest); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, rest); err != nil {
			return err
		}
	}
}

// input reads a block. After its first error it gives zero values.
type input struct {
	*bufio.Reader
	err error
}

func (in *input) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	in.err = err
}

func (in *input) number() int64 {
	if in.err != nil {
		return 0
	}
	n, err := readNumber(in)
	in.fail(err)
	return n
}

func (in *input) region() region { return region{in.number(), in.number(), in.number()} }

func (in *input) sized() []byte {
	size := in.number()
	if size < 0 || size > maxKey {
		in.err = fmt.Errorf("%w: a key or name of %d bytes, where the limit is %d", errCorrupt, size, maxKey)
	}
	if in.err != nil {
		return nil
	}
	data := make([]byte, size)
	_, err := io.ReadFull(in, data)
	in.fail(err)
	return data
}

// value joins a record's chunks.
type value struct {
	block *input
	left  uint64
	last  bool
}

func (v *value) Read(p []byte) (int, error) {
	for v.left == 0 && !v.last && v.block.err == nil {
		size := v.block.number()
		v.left, v.last = uint64(max(size, -size)), size >= 0
	}
	switch {
	case v.block.err != nil:
		return 0, v.block.err
	case v.left == 0:
		return 0, io.EOF
	}
	n, err := v.block.Read(p[:min(uint64(len(p)), v.left)])
	v.left -= uint64(n)
	if n == 0 {
		v.block.fail(err)
	}
	return n, v.block.err
}
