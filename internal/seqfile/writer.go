package seqfile

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/writable"
)

// Writer writes one SequenceFile.
type Writer struct {
	// BlockSize is how many bytes of keys and values end a block: io.seqfile.compress.blocksize.
	BlockSize int

	out         *bufio.Writer
	compression Compression
	compressor  codec.Writer
	marker      [markerSize]byte
	sinceSync   int
	err         error

	records int // in the block
	parts   [blockParts][]byte
	packed  bytes.Buffer
	scratch []byte
}

// NewWriter starts a file in w.
func NewWriter(w io.Writer, header Header) (*Writer, error) {
	writer := &Writer{BlockSize: 1_000_000, out: bufio.NewWriterSize(w, 64<<10), compression: cmp.Or(header.Compression, None)}
	if header.compressed() {
		c, err := codec.ByClass(header.CodecClass)
		if err != nil {
			return nil, err
		}
		writer.compressor = c.NewWriter(nil)
	} else if writer.compression != None {
		return nil, fmt.Errorf("a SequenceFile's compression is NONE, RECORD or BLOCK, not %s", header.Compression)
	}
	_, _ = rand.Read(writer.marker[:]) // never fails
	writer.write(header.encode())
	writer.write(writer.marker[:])
	return writer, nil
}

// Append adds a record.
func (w *Writer) Append(key, value []byte) error {
	if len(key)+len(value) > maxPartSize/2 {
		return fmt.Errorf("a record of %d bytes is past the limit of 512 MB", len(key)+len(value))
	}
	if w.compression == Block {
		w.appendToBlock(key, value)
		return w.err
	}
	if w.compression == Record {
		value = w.compress(value)
	}
	if w.sinceSync >= syncInterval {
		w.sync()
	}
	w.scratch = binary.BigEndian.AppendUint32(w.scratch[:0], uint32(len(key)+len(value)))
	w.write(binary.BigEndian.AppendUint32(w.scratch, uint32(len(key))))
	w.write(key)
	w.write(value)
	return w.err
}

// Close writes what is held back, and leaves the underlying writer open.
func (w *Writer) Close() error {
	w.writeBlock()
	return cmp.Or(w.err, w.out.Flush())
}

func (w *Writer) appendToBlock(key, value []byte) {
	w.parts[keyLengths] = writable.AppendVLong(w.parts[keyLengths], int64(len(key)))
	w.parts[keys] = append(w.parts[keys], key...)
	w.parts[valueLengths] = writable.AppendVLong(w.parts[valueLengths], int64(len(value)))
	w.parts[values] = append(w.parts[values], value...)
	w.records++
	if max(len(w.parts[keys])+len(w.parts[values]), w.records) >= w.BlockSize {
		w.writeBlock()
	}
}

func (w *Writer) writeBlock() {
	if w.records == 0 {
		return
	}
	w.sync()
	w.writeNumber(w.records)
	for i, part := range w.parts {
		packed := w.compress(part)
		w.writeNumber(len(packed))
		w.write(packed)
		w.parts[i] = part[:0]
	}
	w.records = 0
}

func (w *Writer) compress(plain []byte) []byte {
	w.packed.Reset()
	w.compressor.Reset(&w.packed)
	_, err := w.compressor.Write(plain)
	w.err = cmp.Or(w.err, err, w.compressor.Close())
	return w.packed.Bytes()
}

func (w *Writer) sync() {
	w.write(append([]byte(syncEscape), w.marker[:]...))
	w.sinceSync = 0
}

func (w *Writer) writeNumber(n int) {
	w.scratch = writable.AppendVLong(w.scratch[:0], int64(n))
	w.write(w.scratch)
}

func (w *Writer) write(b []byte) {
	_, err := w.out.Write(b)
	w.sinceSync, w.err = w.sinceSync+len(b), cmp.Or(w.err, err)
}
