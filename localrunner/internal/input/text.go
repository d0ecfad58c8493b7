package input

import (
	"bytes"
	"io"
	"math"
	"strings"

	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/lines"
)

// lineReader yields each line after its offset. A split owns the lines that start inside it or right at its end, but
// for its first, which the split before has read.
type lineReader struct {
	lines         *lines.Reader
	position, end int64
	// overhang is how far past the end a line may start when the end falls within a delimiter: the next split does
	// not know that delimiter when it sees half of it.
	overhang int64
	maxLine  int64
	key      []byte
}

func openLines(f *Format, from *source) (fileReader, error) {
	r := &lineReader{position: from.Start, end: from.Start + from.Length, overhang: int64(max(len(f.delimiter)-1, 0)), maxLine: f.maxLine}
	stream, err := r.decompress(f, from)
	if err != nil {
		return nil, err
	}
	r.lines = lines.NewReader(stream, from.buffer)
	if r.lines.Delimiter = f.delimiter; from.Start != 0 {
		r.lines.Keep = 0
		_, size := r.lines.Next()
		r.position += size
	}
	r.lines.Keep = int(min(f.maxLine+int64(len(byteOrderMark)), lines.MaxRecord))
	return r, nil
}

const (
	byteOrderMark = "\xEF\xBB\xBF"
	noEnd         = math.MaxInt64 / 2
)

func (r *lineReader) decompress(f *Format, from *source) (io.Reader, error) {
	format, compressed := codec.ByExtension(from.Path)
	switch {
	case f.lzo && (strings.HasSuffix(from.Path, ".lzo") || strings.HasSuffix(from.Path, ".lzo_deflate")):
		return nil, record.Unsupported("codec", "LZO")
	case !compressed:
		_, err := from.Seek(from.Start, io.SeekStart)
		return from, err
	case format.Splittable:
		blocks, err := codec.NewSplitReader(from, from.Start, r.end)
		r.end = noEnd
		return &blockReader{blocks: blocks, position: from.Start, end: &r.end}, err
	case from.Start != 0:
		return nil, exception.IO.Errorf("Cannot seek in %s compressed stream", exception.Class(format.Class).Short())
	}
	r.end = noEnd
	return format.NewReader(from), nil
}

// blockReader finds where a split ends in the decompressed text: at the first block of a later split.
type blockReader struct {
	blocks   *codec.SplitReader
	position int64
	end      *int64
}

func (r *blockReader) Read(data []byte) (int, error) {
	n, err := r.blocks.Read(data)
	if r.blocks.PastEnd() {
		*r.end = min(*r.end, r.position)
	}
	r.position += int64(n)
	return n, err
}

func (r *lineReader) nextLine() (offset int64, line []byte, ok bool) {
	for r.position <= r.end+r.overhang {
		line, size := r.lines.Next()
		offset, r.position = r.position, r.position+size
		if offset == 0 && bytes.HasPrefix(line, []byte(byteOrderMark)) {
			line, size = line[len(byteOrderMark):], size-int64(len(byteOrderMark))
		}
		if size == 0 {
			break
		}
		if size < r.maxLine {
			return offset, line, true
		}
	}
	return 0, nil, false
}

func (r *lineReader) Next() (key, value []byte, ok bool) {
	offset, line, ok := r.nextLine()
	r.key = record.AppendInteger(r.key[:0], offset)
	return r.key, line, ok
}

func (r *lineReader) types() record.Types { return record.Types{Key: record.Long, Value: record.Text} }
func (r *lineReader) err() error          { return r.lines.Err() }

// keyValueReader cuts each line at its first separator.
type keyValueReader struct {
	fileReader
	separator []byte
}

func openKeyValue(f *Format, from *source) (fileReader, error) {
	reader, err := openLines(f, from)
	return &keyValueReader{reader, []byte{f.separator}}, err
}

func (r *keyValueReader) Next() (key, value []byte, ok bool) {
	_, line, ok := r.fileReader.Next()
	key, value, _ = bytes.Cut(line, r.separator)
	return key, value, ok
}

func (r *keyValueReader) types() record.Types {
	return record.Types{Key: record.Text, Value: record.Text}
}
