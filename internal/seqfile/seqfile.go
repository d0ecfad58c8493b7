// Package seqfile reads and writes Hadoop's SequenceFile, version 6. Keys and values are the bytes that their Writables
// serialize to.
package seqfile

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/bobbin/bobbin/internal/writable"
)

const (
	// Magic begins every SequenceFile.
	Magic = "SEQ"

	version      = 6
	syncEscape   = "\xff\xff\xff\xff" // in place of a record's length
	markerSize   = 16
	syncInterval = 100 << 10
)

// Compression is what is compressed, under the name that mapreduce.output.fileoutputformat.compress.type has for it.
type Compression string

// The kinds of compression.
const (
	None   Compression = "NONE"
	Record Compression = "RECORD" // each value
	Block  Compression = "BLOCK"  // the keys and the values of many records
)

// Header says what a file holds.
type Header struct {
	KeyClass, ValueClass string
	Compression          Compression // empty means None
	CodecClass           string      // unless Compression is None
	Metadata             map[string]string
}

func (h Header) compressed() bool { return h.Compression == Record || h.Compression == Block }

func (h Header) encode() []byte {
	out := append([]byte(Magic), version)
	out = writable.AppendString(writable.AppendString(out, h.KeyClass), h.ValueClass)
	out = writable.AppendBool(writable.AppendBool(out, h.compressed()), h.Compression == Block)
	if h.compressed() {
		out = writable.AppendString(out, h.CodecClass)
	}
	out = binary.BigEndian.AppendUint32(out, uint32(len(h.Metadata)))
	for _, key := range slices.Sorted(maps.Keys(h.Metadata)) {
		out = writable.AppendString(writable.AppendString(out, key), h.Metadata[key])
	}
	return out
}

// A block has these four parts, each compressed by itself.
const (
	keyLengths = iota
	keys
	valueLengths
	values
	blockParts
)
