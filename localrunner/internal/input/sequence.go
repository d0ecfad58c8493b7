package input

import (
	"cmp"
	"io"

	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/internal/seqfile"
)

// presentation is how a SequenceFile's keys and values reach the mapper.
type presentation int

const (
	asStored presentation = iota
	asText
	asBinary
)

// column converts the keys, or the values, of a SequenceFile.
type column struct {
	presentation
	stored, shown record.Type
	value, text   []byte
}

func newColumn(class string, how presentation) (column, error) {
	if how == asBinary {
		return column{presentation: how, shown: record.Bytes}, nil
	}
	stored, err := record.TypeOf(class)
	if how == asText {
		return column{presentation: how, stored: stored, shown: record.Text}, err
	}
	return column{stored: stored, shown: stored}, err
}

func (c *column) convert(serialized []byte) (_ []byte, err error) {
	if c.presentation == asBinary {
		return serialized, nil
	}
	if c.value, err = c.stored.AppendDeserialized(c.value[:0], serialized); err != nil || c.presentation == asStored {
		return c.value, err
	}
	c.text = c.stored.AppendString(c.text[:0], c.value)
	return c.text, nil
}

type sequenceReader struct {
	file       *seqfile.Reader
	key, value column
	failure    error
}

func sequenceOpener(how presentation) func(*Format, *source) (fileReader, error) {
	return func(_ *Format, from *source) (fileReader, error) {
		size, err := from.size()
		if err != nil {
			return nil, err
		}
		file, err := seqfile.NewReader(from, size)
		if err != nil {
			return nil, err
		}
		file.Split(from.Start, from.Start+from.Length)
		key, keyErr := newColumn(file.KeyClass, how)
		value, valueErr := newColumn(file.ValueClass, how)
		return &sequenceReader{file: file, key: key, value: value}, cmp.Or(keyErr, valueErr)
	}
}

// openEither reads a SequenceFile as one, and any other file as text (AutoInputFormat).
func openEither(f *Format, from *source) (fileReader, error) {
	start := make([]byte, len(seqfile.Magic))
	if _, err := from.ReadAt(start, 0); err == nil && string(start) == seqfile.Magic {
		return sequenceOpener(asStored)(f, from)
	}
	return openLines(f, from)
}

func (r *sequenceReader) Next() (key, value []byte, ok bool) {
	key, value, err := r.file.Next()
	if err == nil {
		key, err = r.key.convert(key)
	}
	if err == nil {
		value, err = r.value.convert(value)
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a truncated file
		r.failure = err
	}
	return key, value, err == nil
}

func (r *sequenceReader) types() record.Types {
	return record.Types{Key: r.key.shown, Value: r.value.shown}
}

func (r *sequenceReader) err() error { return r.failure }
