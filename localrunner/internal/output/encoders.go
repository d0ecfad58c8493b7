package output

import (
	"io"

	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/internal/seqfile"
	"github.com/bobbin/bobbin/localrunner/internal/lines"
)

// textEncoder writes a line for each record, and leaves out a key or a value that is null.
type textEncoder struct {
	to         io.Writer
	compressor io.WriteCloser // or nil
	types      record.Types
	separator  []byte
	pending    []byte
}

func (e *textEncoder) put(key, value []byte) error {
	line := e.pending
	switch hasKey, hasValue := e.types.Key != record.Null, e.types.Value != record.Null; {
	case hasKey && hasValue:
		line = e.types.Value.AppendText(append(e.types.Key.AppendText(line, key), e.separator...), value)
	case hasKey:
		line = e.types.Key.AppendText(line, key)
	case hasValue:
		line = e.types.Value.AppendText(line, value)
	default:
		return nil
	}
	if e.pending = append(line, '\n'); len(e.pending) < lines.BufferSize {
		return nil
	}
	return e.flush()
}

func (e *textEncoder) flush() error {
	_, err := e.to.Write(e.pending)
	e.pending = e.pending[:0]
	return err
}

func (e *textEncoder) finish() error {
	if err := e.flush(); err != nil || e.compressor == nil {
		return err
	}
	return e.compressor.Close()
}

type sequenceEncoder struct {
	file       *seqfile.Writer
	types      record.Types
	binary     bool  // the records are serialized already
	mismatch   error // what the first record will meet
	key, value []byte
}

func newSequenceEncoder(to io.Writer, header seqfile.Header, blockSize int, types record.Types, binary bool) (encoder, error) {
	file, err := seqfile.NewWriter(to, header)
	if err != nil {
		return nil, err
	}
	file.BlockSize = blockSize
	e := &sequenceEncoder{file: file, types: types, binary: binary}
	if !binary {
		e.mismatch = types.Expect("wrong %s class: %s is not class %s", header.KeyClass, header.ValueClass)
		return e, nil
	}
	for _, t := range []record.Type{types.Value, types.Key} {
		if t != record.Bytes && t != record.TypedBytes {
			e.mismatch = record.CannotCast(t, record.Bytes.Class())
		}
	}
	return e, nil
}

func (e *sequenceEncoder) put(key, value []byte) error {
	switch {
	case e.mismatch != nil:
		return e.mismatch
	case e.binary:
		return e.file.Append(key, value)
	}
	e.key, e.value = e.types.Key.AppendSerialized(e.key[:0], key), e.types.Value.AppendSerialized(e.value[:0], value)
	return e.file.Append(e.key, e.value)
}

func (e *sequenceEncoder) finish() error { return e.file.Close() }
