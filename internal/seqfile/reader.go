package seqfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/writable"
)

// maxPartSize bounds a record, and each part of a block, packed or not.
const maxPartSize = 1 << 30

// Reader reads the records of a SequenceFile, or of one split of it.
type Reader struct {
	Header

	in   source
	sync []byte // the escape and the file's marker
	end  int64

	stored       []byte
	packed       bytes.Reader
	limited      io.LimitedReader
	decompressor *codec.Reader
	records      int64 // left in the block
	parts        [blockParts]bytes.Buffer
}

// NewReader reads the header of a file that has size bytes and is open at its start.
func NewReader(file io.ReadSeeker, size int64) (*Reader, error) {
	r := &Reader{in: source{file: file, buffered: bufio.NewReaderSize(file, 64<<10), size: size, maxPart: maxPartSize}, end: size}
	magic := r.in.read(nil, min(size, int64(len(Magic))+1))
	switch {
	case r.in.err != nil:
		return nil, r.in.err
	case len(magic) <= len(Magic) || string(magic[:len(Magic)]) != Magic:
		return nil, errors.New("not a SequenceFile")
	case magic[len(Magic)] != version:
		return nil, fmt.Errorf("SequenceFile version %d: %w", magic[len(Magic)], errors.ErrUnsupported)
	}
	if r.readHeader(); r.in.err != nil {
		return nil, r.in.err
	}
	if r.compressed() {
		c, err := codec.ByClass(r.CodecClass)
		if err != nil {
			return nil, err
		}
		r.decompressor = c.NewReader(nil)
	}
	return r, nil
}

func (r *Reader) readHeader() {
	r.KeyClass, r.ValueClass, r.Compression = r.in.text(), r.in.text(), None
	if compressed, inBlocks := r.in.byte() != 0, r.in.byte() != 0; compressed {
		r.Compression, r.CodecClass = Record, r.in.text()
		if inBlocks {
			r.Compression = Block
		}
	}
	for count := r.in.int(); count > 0 && r.in.err == nil; count-- {
		if r.Metadata == nil {
			r.Metadata = map[string]string{}
		}
		key := r.in.text()
		r.Metadata[key] = r.in.text()
	}
	r.sync = append([]byte(syncEscape), r.in.read(nil, markerSize)...)
}

// Split limits the reader, before the first Next, as SequenceFileRecordReader does: to the records from the first sync
// mark at or after start up to the first one at or after end.
func (r *Reader) Split(start, end int64) {
	if start > r.in.position {
		r.in.seek(min(start, r.in.size))
		r.in.skipTo(r.sync)
	}
	if r.end = end; r.in.position >= end {
		r.in.size = r.in.position
	}
}

// Position is how far the file has been read.
func (r *Reader) Position() int64 { return r.in.position }

// Next gives a record, whose bytes last until the next call, or io.EOF.
func (r *Reader) Next() (key, value []byte, err error) {
	for r.records == 0 && r.in.err == nil {
		if r.in.position >= r.in.size {
			return nil, nil, io.EOF
		}
		synced := r.in.startsWith(r.sync[:len(syncEscape)])
		switch {
		case synced && !r.in.startsWith(r.sync), !synced && r.Compression == Block:
			r.in.corrupt()
		case !synced:
			return r.nextRecord()
		case r.in.position >= r.end:
			return nil, nil, io.EOF
		default:
			if r.in.skip(len(r.sync)); r.Compression == Block {
				r.readBlock()
			}
		}
	}
	r.records--
	key, value = r.cut(keyLengths, keys), r.cut(valueLengths, values)
	return key, value, r.in.err
}

func (r *Reader) nextRecord() (key, value []byte, err error) {
	length, keyLength := r.in.int(), r.in.int()
	if keyLength < 0 || keyLength > length {
		r.in.corrupt()
	}
	if r.stored = r.in.read(r.stored, length); r.in.err != nil {
		return nil, nil, r.in.err
	}
	key, value = r.stored[:keyLength:keyLength], r.stored[keyLength:]
	if r.Compression == Record {
		r.decompress(&r.parts[values], value)
		value = r.parts[values].Bytes()
	}
	return key, value, r.in.err
}

func (r *Reader) readBlock() {
	if r.parts[keyLengths].Len() > 0 { // the last block had more records than it said
		r.in.corrupt()
	}
	if r.records = r.in.number(); r.records <= 0 {
		r.in.corrupt()
	}
	for i := range r.parts {
		r.stored = r.in.read(r.stored, r.in.number())
		r.decompress(&r.parts[i], r.stored)
	}
}

// cut takes the next key or value of the block.
func (r *Reader) cut(lengths, data int) []byte {
	length, err := writable.ReadVLong(&r.parts[lengths])
	if err != nil || length < 0 || length > int64(r.parts[data].Len()) {
		r.in.corrupt()
		return nil
	}
	return r.parts[data].Next(int(length))
}

func (r *Reader) decompress(into *bytes.Buffer, packed []byte) {
	// Hadoop stores nothing at all for a NullWritable under some codecs.
	if into.Reset(); len(packed) == 0 || r.in.err != nil {
		return
	}
	r.packed.Reset(packed)
	r.decompressor.Reset(&r.packed)
	r.limited = io.LimitedReader{R: r.decompressor, N: r.in.maxPart + 1}
	_, err := into.ReadFrom(&r.limited)
	if r.in.fail(err); r.limited.N == 0 {
		r.in.tooLarge()
	}
}
