package tfile

import (
	"bufio"
	"encoding/binary"
	"io"
)

// Writer writes an uncompressed file with one block to each record, so that a reader can skip a value unread.
type Writer struct {
	out    *bufio.Writer // keeps the first error for Close
	offset int64

	records          int64
	blocks, keyIndex []byte
}

// NewWriter starts a file.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriterSize(out, 32<<10)}
	w.put([]byte(magic + version))
	return w
}

func (w *Writer) put(data []byte) region {
	_, _ = w.out.Write(data)
	size := int64(len(data))
	w.offset += size
	return region{w.offset - size, size, size}
}

// Append adds a record, whose value is what writeValue writes.
func (w *Writer) Append(key []byte, writeValue func(io.Writer) error) error {
	start := w.put(appendSized(nil, key)).offset
	if err := writeValue(chunker{w}); err != nil {
		return err
	}
	w.put(appendNumber(nil, 0))
	w.blocks = region{start, w.offset - start, w.offset - start}.append(w.blocks)
	if w.records++; w.records == 1 {
		w.keyIndex = appendSized(nil, appendSized(nil, key))
	}
	w.keyIndex = appendSized(w.keyIndex, appendNumber(appendSized(nil, key), 1))
	return nil
}

type chunker struct{ w *Writer }

func (c chunker) Write(data []byte) (int, error) {
	if len(data) > 0 { // a length of zero would end the value
		c.w.put(appendNumber(nil, -int64(len(data))))
		c.w.put(data)
	}
	_, err := c.w.out.Write(nil)
	return len(data), err
}

// Close writes the indexes. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.records == 0 {
		w.keyIndex = appendNumber(nil, 0)
	}
	list := appendNumber(nil, 3)
	for _, block := range []struct {
		name string
		data []byte
	}{
		{metaName, appendSized(appendNumber([]byte(version), w.records), "")},
		{keyIndexName, w.keyIndex},
		{blockIndexName, append(appendNumber(appendSized(nil, uncompressed), w.records), w.blocks...)},
	} {
		list = w.put(block.data).append(appendSized(appendSized(list, block.name), uncompressed))
	}
	listOffset := w.put(list).offset
	w.put(append(binary.BigEndian.AppendUint64(nil, uint64(listOffset)), version+magic...))
	return w.out.Flush()
}
