package pipe

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/lines"
)

// framing is a way to put records on a pipe.
type framing int

const (
	text framing = iota
	keyOnly
	valueOnly
	rawBytes
	typedBytes
)

func readFraming(settings *conf.Reader, key, suffix string) (framing, error) {
	const prefix = "org.apache.hadoop.streaming.io."
	class := settings.Trimmed(key, prefix+"Text"+suffix)
	switch strings.TrimSuffix(class, suffix) {
	case prefix + "Text":
		return text, nil
	case prefix + "KeyOnlyText":
		return keyOnly, nil
	case prefix + "RawBytes":
		return rawBytes, nil
	case prefix + "TypedBytes":
		return typedBytes, nil
	}
	return 0, record.Unsupported("streaming class", class)
}

// inputFraming writes a command's standard input.
type inputFraming struct {
	framing
	separator []byte
}

func readInputFraming(settings *conf.Reader, side string, lines bool) (inputFraming, error) {
	kind, err := readFraming(settings, "stream."+side+".input.writer.class", "InputWriter")
	if kind == text && side == "map" && settings.Bool("stream.map.input.ignoreKey", lines) {
		kind = valueOnly
	}
	return inputFraming{kind, []byte(settings.String("stream."+side+".input.field.separator", "\t"))}, err
}

// write fails if the command stops reading. As in Hadoop, that goes unnoticed for the last buffer.
func (f *inputFraming) write(stdin io.Writer, buffers *lines.Pool, types record.Types, feed func(record.Sink) error) error {
	pending, release := buffers.Get()
	defer release()
	err := feed(func(key, value []byte) (err error) {
		if len(pending) >= lines.BufferSize {
			_, err = stdin.Write(pending)
			pending = pending[:0]
		}
		pending = f.appendRecord(pending, types, key, value)
		return err
	})
	if err != nil {
		return err
	}
	if n, err := stdin.Write(pending); len(pending)-n > lines.BufferSize {
		return err
	}
	return nil
}

func (f *inputFraming) appendRecord(dst []byte, types record.Types, key, value []byte) []byte {
	switch f.framing {
	case valueOnly:
		return append(appendText(dst, types.Value, value), '\n')
	case keyOnly:
		return append(appendText(dst, types.Key, key), '\n')
	case rawBytes:
		return appendRaw(appendRaw(dst, types.Key, key), types.Value, value)
	case typedBytes:
		return types.Value.AppendTyped(types.Key.AppendTyped(dst, key), value)
	}
	return append(appendText(append(appendText(dst, types.Key, key), f.separator...), types.Value, value), '\n')
}

func appendText(dst []byte, t record.Type, value []byte) []byte {
	if t.Binary() {
		return append(dst, value...)
	}
	return t.AppendText(dst, value)
}

func appendRaw(dst []byte, t record.Type, value []byte) []byte {
	if t == record.Bytes || t == record.TypedBytes {
		return t.AppendSerialized(dst, value)
	}
	return t.AppendSerialized(binary.BigEndian.AppendUint32(dst, uint32(t.SerializedSize(value))), value)
}

// outputFraming reads a command's standard output.
type outputFraming struct {
	framing
	separator []byte
	keyFields int
}

func readOutputFraming(settings *conf.Reader, side string) (outputFraming, error) {
	kind, err := readFraming(settings, "stream."+side+".output.reader.class", "OutputReader")
	separator := settings.String("stream."+side+".output.field.separator", "\t")
	return outputFraming{kind, []byte(separator), settings.Int("stream.num."+side+".output.key.fields", 1)}, err
}

func (f *outputFraming) types() record.Types {
	switch f.framing {
	case keyOnly:
		return record.Types{Key: record.Text, Value: record.Null}
	case rawBytes:
		return record.Types{Key: record.Bytes, Value: record.Bytes}
	case typedBytes:
		return record.Types{Key: record.TypedBytes, Value: record.TypedBytes}
	}
	return record.Types{Key: record.Text, Value: record.Text}
}

var errCutShort = errors.New("the command's output ends in the middle of a record")

func (f *outputFraming) read(stdout io.Reader, buffer []byte, out record.Sink) error {
	switch f.framing {
	case rawBytes:
		return readRaw(lines.NewWindow(stdout, buffer), out)
	case typedBytes:
		return readTyped(lines.NewWindow(stdout, buffer), out)
	}
	reader := lines.NewReader(stdout, buffer)
	for line, size := reader.Next(); size > 0; line, size = reader.Next() {
		if err := out(f.cut(line)); err != nil {
			return err
		}
	}
	return reader.Err()
}

// cut ends the key at the separator after its last field. A line with too few is all key.
func (f *outputFraming) cut(line []byte) (key, value []byte) {
	if f.framing == keyOnly {
		return line, nil
	}
	for rest, field := line, 1; ; field++ {
		var i int
		if len(f.separator) == 1 {
			i = bytes.IndexByte(rest, f.separator[0])
		} else {
			i = bytes.Index(rest, f.separator)
		}
		if i < 0 {
			return line, nil
		}
		if value = rest[i+len(f.separator):]; field >= f.keyFields || len(f.separator) == 0 {
			return line[:len(line)-len(rest)+i], value
		}
		rest = value
	}
}

// readRaw takes a key's length that is negative or cut short for the end, as RawBytesOutputReader does.
func readRaw(in *lines.Window, out record.Sink) error {
	length := func(at int) int64 { return int64(int32(binary.BigEndian.Uint32(in.Bytes()[at:]))) }
	has := func(size int64) bool { return in.Need(int(min(size, math.MaxInt32))) && size <= math.MaxInt32 }
	for in.Need(4) && length(0) >= 0 {
		if !has(8 + length(0)) {
			return cmp.Or(in.Err(), errCutShort)
		}
		keyEnd := 4 + int(length(0))
		size := length(keyEnd)
		if size < 0 {
			return fmt.Errorf("raw bytes: bad length %d", size)
		}
		if !has(int64(keyEnd) + 4 + size) {
			return cmp.Or(in.Err(), errCutShort)
		}
		pair := in.Bytes()[:keyEnd+4+int(size)]
		in.Discard(len(pair))
		if err := out(pair[4:keyEnd], pair[keyEnd+4:]); err != nil {
			return err
		}
	}
	return in.Err()
}

func readTyped(in *lines.Window, out record.Sink) error {
	var scanner record.TypedScanner
	endOf := func(start int) (int, error) {
		for {
			if size, err := scanner.Scan(in.Bytes()[start:]); size > 0 || err != nil {
				return start + size, err
			}
			if !in.Fill() {
				return 0, cmp.Or(in.Err(), errCutShort)
			}
		}
	}
	for in.Need(1) && in.Bytes()[0] != record.TypedMarker {
		keyEnd, err := endOf(0)
		if err != nil {
			return err
		}
		end, err := endOf(keyEnd)
		if err != nil {
			return err
		}
		pair := in.Bytes()[:end]
		in.Discard(end)
		if err := out(pair[:keyEnd], pair[keyEnd:]); err != nil {
			return err
		}
	}
	return in.Err()
}
