// Package input reads the records of a split, as Hadoop's input formats do.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/record"
)

const (
	mapred    = "org.apache.hadoop.mapred."
	streaming = "org.apache.hadoop.streaming."
)

// Format is an input format with its settings.
type Format struct {
	// Lines says whether it is TextInputFormat itself, whose keys streaming leaves out.
	Lines bool

	open      func(*Format, *source) (fileReader, error)
	delimiter []byte
	maxLine   int64
	separator byte // of key and value
	lzo       bool // the site has that codec
}

// fileReader reads one range of one file.
type fileReader interface {
	record.Source
	types() record.Types
	err() error
}

// ReadFormat reads the job's input format.
func ReadFormat(settings *conf.Reader) (*Format, error) {
	f := &Format{maxLine: int64(settings.Int("mapreduce.input.linerecordreader.line.maxlength", math.MaxInt32))}
	delimiter := []byte(settings.String("textinputformat.record.delimiter", ""))
	switch class := settings.Trimmed("mapred.input.format.class", mapred+"TextInputFormat"); class {
	case mapred + "TextInputFormat", mapred + "lib.CombineTextInputFormat":
		f.open, f.delimiter, f.Lines = openLines, delimiter, class == mapred+"TextInputFormat"
	case mapred + "lib.NLineInputFormat":
		f.open = openLines
	case mapred + "KeyValueTextInputFormat":
		f.open, f.separator = openKeyValue, readSeparator(settings)
	case mapred + "SequenceFileInputFormat", mapred + "lib.CombineSequenceFileInputFormat":
		f.open = sequenceOpener(asStored)
	case mapred + "SequenceFileAsTextInputFormat":
		f.open = sequenceOpener(asText)
	case mapred + "SequenceFileAsBinaryInputFormat":
		f.open = sequenceOpener(asBinary)
	case streaming + "AutoInputFormat":
		f.open, f.delimiter = openEither, delimiter
	case streaming + "StreamInputFormat":
		if err := f.readRecordReader(settings); err != nil {
			return nil, err
		}
	default:
		return nil, record.Unsupported("input format", class)
	}
	return f, f.readCodecs(settings)
}

// readSeparator keeps only the low byte of the first character, as KeyValueLineRecordReader does.
func readSeparator(settings *conf.Reader) byte {
	const key = "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
	first, size := utf8.DecodeRuneInString(settings.String(key, "\t"))
	if size == 0 {
		settings.Reject(key, errors.New("the separator is empty"))
	}
	return byte(first)
}

// readCodecs refuses a codec whose files would be taken for text. LZO is common in site files, and its files are known.
func (f *Format) readCodecs(settings *conf.Reader) error {
	for _, class := range settings.Strings("io.compression.codecs") {
		if strings.HasPrefix(class, "com.hadoop.compression.lzo.") {
			f.lzo = true
		} else if _, err := codec.ByClass(class); err != nil {
			return err
		}
	}
	return nil
}

// source is an open file, and the range of it to read.
type source struct {
	fs.File
	mapreduce.FileRange
	size   func() (int64, error)
	buffer []byte
	onRead func(int)
}

func (s *source) Read(data []byte) (int, error) {
	n, err := s.File.Read(data)
	s.onRead(n)
	return n, err
}

// Reader is the record.Source of a split.
type Reader struct {
	Types   record.Types
	Records int64 // read so far

	open    func(mapreduce.FileRange) (io.Closer, fileReader, error)
	ranges  []mapreduce.FileRange // the first is being read
	file    io.Closer
	current fileReader // nil at the end
	err     error
}

// Open starts on a split. It reads through buffer, and tells onRead the size of each piece.
func (f *Format) Open(ctx context.Context, files *fs.Client, split mapreduce.Split, buffer []byte, onRead func(int)) (*Reader, error) {
	r := &Reader{ranges: split.Ranges, open: func(part mapreduce.FileRange) (io.Closer, fileReader, error) {
		path, err := fs.ParsePath(part.Path)
		if err != nil {
			return nil, nil, err
		}
		file, err := files.Open(ctx, path)
		if err != nil {
			return nil, nil, err
		}
		size := func() (int64, error) {
			status, err := files.Stat(ctx, path)
			return status.Length, err
		}
		reader, err := f.open(f, &source{file, part, size, buffer, onRead})
		return file, reader, err
	}}
	if r.openRange(); r.current != nil {
		r.Types = r.current.types()
	}
	return r, r.err
}

func (r *Reader) openRange() {
	if len(r.ranges) == 0 {
		return
	}
	var err error
	if r.file, r.current, err = r.open(r.ranges[0]); err != nil {
		r.fail(err)
	}
}

func (r *Reader) fail(err error) {
	r.Close()
	r.err = fmt.Errorf("read %s: %w", r.ranges[0].Path, err)
}

// Next implements record.Source.
func (r *Reader) Next() (key, value []byte, ok bool) {
	for r.current != nil {
		if key, value, ok = r.current.Next(); ok {
			r.Records++
			return key, value, true
		}
		r.nextRange()
	}
	return nil, nil, false
}

func (r *Reader) nextRange() {
	if err := r.current.err(); err != nil {
		r.fail(err)
		return
	}
	r.Close()
	r.ranges = r.ranges[1:]
	if r.openRange(); r.current != nil && r.current.types() != r.Types {
		r.fail(errors.New("wrong key or value class: it differs from that of the split's first file"))
	}
}

// Err is why the records ended early, if they did.
func (r *Reader) Err() error { return r.err }

// Close closes the file that is being read.
func (r *Reader) Close() {
	if r.file != nil {
		r.file.Close()
	}
	r.file, r.current = nil, nil
}
