// Package codec reads and writes the formats of Hadoop's compression codecs. Corrupt or truncated data is an error,
// also where Hadoop would take it for the end of the file.
package codec

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/bobbin/bobbin/internal/exception"
)

const (
	javaPackage = "org.apache.hadoop.io.compress."
	bufferSize  = 64 << 10

	// maxZstdWindow is libzstd's, which Hadoop does not raise. A frame's first bytes claim that much memory.
	maxZstdWindow = 128 << 20

	// DefaultClass is the codec that Hadoop takes when none is named.
	DefaultClass = javaPackage + "DefaultCodec"

	endOfFile exception.Class = "java.io.EOFException"
)

// Codec is one compression format.
type Codec struct {
	Class      string // the Java class
	Extension  string // with the dot
	Splittable bool   // NewSplitReader reads it

	newDecoder func() decoder
	newWriter  func() Writer
}

// Writer compresses. Close ends the compressed stream and leaves the underlying writer open; Reset starts another.
type Writer interface {
	io.WriteCloser
	Reset(io.Writer)
}

// decoder can be used for one stream after another.
type decoder interface {
	io.Reader
	start(*bufio.Reader) error
}

func all() []Codec {
	return []Codec{
		{DefaultClass, ".deflate", false, newZlibDecoder, newZlibWriter},
		{javaPackage + "DeflateCodec", ".deflate", false, newZlibDecoder, newZlibWriter},
		{javaPackage + "GzipCodec", ".gz", false, newGzipDecoder, newGzipWriter},
		{javaPackage + "BZip2Codec", ".bz2", true, newBzip2Decoder, newBzip2Writer},
		{javaPackage + "SnappyCodec", ".snappy", false, newSnappyDecoder, newSnappyWriter},
		{javaPackage + "Lz4Codec", ".lz4", false, newLZ4Decoder, newLZ4Writer},
		{javaPackage + "ZStandardCodec", ".zst", false, newZstdDecoder, newZstdWriter},
	}
}

// ByExtension finds the codec that a file's name calls for, in any letter case, as CompressionCodecFactory does.
func ByExtension(name string) (Codec, bool) {
	name = strings.ToLower(name)
	for _, c := range all() {
		if strings.HasSuffix(name, c.Extension) {
			return c, true
		}
	}
	return Codec{}, false
}

// ByClass finds a codec by its Java class. Any other class gives an error that is errors.ErrUnsupported.
func ByClass(class string) (Codec, error) {
	for _, c := range all() {
		if c.Class == class {
			return c, nil
		}
	}
	return Codec{}, exception.UnsupportedOperation.Errorf("bobbin does not have the compression codec %s", class)
}

// NewWriter compresses into w.
func (c Codec) NewWriter(w io.Writer) Writer {
	writer := c.newWriter()
	writer.Reset(w)
	return writer
}

// NewReader decompresses r. It needs no closing.
func (c Codec) NewReader(r io.Reader) *Reader {
	return &Reader{source: bufio.NewReaderSize(r, bufferSize), decoder: c.newDecoder()}
}

// Reader decompresses one stream, or several that are joined.
type Reader struct {
	source  *bufio.Reader
	decoder decoder
	started bool
	err     error
}

// Reset starts on another stream and keeps the buffers.
func (r *Reader) Reset(source io.Reader) {
	r.source.Reset(source)
	r.started, r.err = false, nil
}

func (r *Reader) Read(b []byte) (n int, err error) {
	if !r.started {
		r.started, r.err = true, explain(r.decoder.start(r.source))
	}
	if r.err == nil {
		n, err = r.decoder.Read(b)
		r.err = explain(err)
	}
	return n, r.err
}

// explain gives truncation Hadoop's words, and an error that no caller mistakes for a short last read.
func explain(err error) error {
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // a wrapped one is the source's own failure
		return endOfFile.Errorf("Unexpected end of input stream")
	}
	return err
}

// needed is for a read that the format does not let end the file.
func needed(err error) error {
	if err == io.EOF { //nolint:errorlint // as in explain
		return io.ErrUnexpectedEOF
	}
	return err
}

type gzipDecoder struct{ gzip.Reader }

func newGzipDecoder() decoder { return new(gzipDecoder) }
func newGzipWriter() Writer   { return gzip.NewWriter(nil) }

func (d *gzipDecoder) start(source *bufio.Reader) error {
	if magic, _ := source.Peek(2); len(magic) == 2 && string(magic) != "\x1f\x8b" {
		return errors.New("not a gzip file")
	}
	return needed(d.Reset(source))
}

// zlibDecoder goes on after the end of a stream, as DecompressorStream does.
type zlibDecoder struct {
	source *bufio.Reader
	stream io.Reader
}

func newZlibDecoder() decoder { return new(zlibDecoder) }
func newZlibWriter() Writer   { return zlib.NewWriter(nil) }

func (d *zlibDecoder) start(source *bufio.Reader) (err error) {
	d.source = source
	if used, ok := d.stream.(zlib.Resetter); ok {
		return needed(used.Reset(source, nil))
	}
	d.stream, err = zlib.NewReader(source)
	return needed(err)
}

func (d *zlibDecoder) Read(b []byte) (n int, err error) {
	for n == 0 && err == nil && len(b) > 0 {
		if n, err = d.stream.Read(b); err == io.EOF { //nolint:errorlint // as in explain
			if _, err = d.source.Peek(1); err == nil {
				err = d.start(d.source)
			}
		}
	}
	return n, err
}

type zstdDecoder struct{ *zstd.Decoder }

// With a concurrency of one, the library starts no goroutine, and the options cannot fail.
func newZstdDecoder() decoder {
	library, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return zstdDecoder{library}
}

func newZstdWriter() Writer {
	library, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	return library
}

func (d zstdDecoder) start(source *bufio.Reader) error { return d.Reset(source) }

type bzip2Writer struct{ *bzip2.Writer }

func newBzip2Writer() Writer {
	library, _ := bzip2.NewWriter(nil, &bzip2.WriterConfig{Level: bzip2.BestCompression}) // fails only for a bad level
	return bzip2Writer{library}
}

func (w bzip2Writer) Reset(to io.Writer) { _ = w.Writer.Reset(to) } // never fails
