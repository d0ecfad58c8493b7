// Package output writes part files as Hadoop's output formats do, and commits them all or not at all.
package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/internal/seqfile"
)

const mapred = "org.apache.hadoop.mapred."

// Format is an output format with its settings.
type Format struct {
	encoder   func(to io.Writer, types record.Types, buffer []byte) (encoder, error) // nil if nothing is written
	extension string
	lazy      bool
}

// encoder turns records into the bytes of a file.
type encoder interface {
	put(key, value []byte) error
	finish() error
}

// ReadFormat reads the job's output format.
func ReadFormat(settings *conf.Reader) (*Format, error) {
	f := &Format{}
	class := settings.Trimmed("mapred.output.format.class", mapred+"TextOutputFormat")
	if f.lazy = class == mapred+"lib.LazyOutputFormat"; f.lazy {
		class = settings.Trimmed("mapreduce.output.lazyoutputformat.outputformat", class)
	}
	var compressor *codec.Codec
	if settings.Bool("mapreduce.output.fileoutputformat.compress", false) {
		named, err := codec.ByClass(settings.Trimmed("mapreduce.output.fileoutputformat.compress.codec", codec.DefaultClass))
		if err != nil {
			return nil, err
		}
		compressor = &named
	}
	switch class {
	case mapred + "TextOutputFormat":
		f.useText(settings, compressor)
	case mapred + "SequenceFileOutputFormat", mapred + "SequenceFileAsBinaryOutputFormat":
		f.useSequence(settings, compressor, class != mapred+"SequenceFileOutputFormat")
	case mapred + "lib.NullOutputFormat":
	default:
		return nil, record.Unsupported("output format", class)
	}
	return f, nil
}

// Writes reports whether the format makes files.
func (f *Format) Writes() bool { return f.encoder != nil }

func (f *Format) useText(settings *conf.Reader, compressor *codec.Codec) {
	separator := []byte(settings.String("mapreduce.output.textoutputformat.separator", "\t"))
	if compressor != nil {
		f.extension = compressor.Extension
	}
	f.encoder = func(to io.Writer, types record.Types, buffer []byte) (encoder, error) {
		e := &textEncoder{to: to, types: types, separator: separator, pending: buffer}
		if compressor != nil {
			e.compressor = compressor.NewWriter(to)
			e.to = e.compressor
		}
		return e, nil
	}
}

func (f *Format) useSequence(settings *conf.Reader, compressor *codec.Codec, binary bool) {
	var header seqfile.Header
	if header.KeyClass, header.ValueClass = JobClasses(settings); binary {
		header.KeyClass = settings.Trimmed("mapreduce.output.seqbinaryoutputformat.key.class", header.KeyClass)
		header.ValueClass = settings.Trimmed("mapreduce.output.seqbinaryoutputformat.value.class", header.ValueClass)
	}
	if compressor != nil {
		const key = "mapreduce.output.fileoutputformat.compress.type"
		header.CodecClass, header.Compression = compressor.Class, seqfile.Compression(settings.String(key, string(seqfile.Record)))
		switch kind := header.Compression; {
		case kind == seqfile.Record && binary:
			settings.Reject(key, errors.New("SequenceFileAsBinaryOutputFormat doesn't support Record Compression"))
		case kind != seqfile.None && kind != seqfile.Record && kind != seqfile.Block:
			settings.Reject(key, errors.New("it is none of NONE, RECORD and BLOCK"))
		}
	}
	blockSize := settings.Int("io.seqfile.compress.blocksize", 1000000)
	f.encoder = func(to io.Writer, types record.Types, _ []byte) (encoder, error) {
		return newSequenceEncoder(to, header, blockSize, types, binary)
	}
}

// JobClasses are the classes that the job declares for the keys and the values of its output.
func JobClasses(settings *conf.Reader) (key, value string) {
	return settings.Trimmed("mapreduce.job.output.key.class", record.Long.Class()),
		settings.Trimmed("mapreduce.job.output.value.class", record.Text.Class())
}

// Part is one task's output file.
type Part struct {
	Records, Bytes int64 // written so far

	create  func() error // nil once the file exists, or if there is to be none
	file    io.WriteCloser
	encoder encoder
}

// Create starts the numbered part in dir. A lazy format puts that off until there is a record.
func (f *Format) Create(ctx context.Context, files *fs.Client, dir fs.Path, number int, types record.Types, buffer []byte) (*Part, error) {
	p := &Part{}
	if !f.Writes() {
		return p, nil
	}
	p.create = func() (err error) {
		p.create = nil
		if p.file, err = files.Create(ctx, dir.Join(fmt.Sprintf("part-%05d%s", number, f.extension)), fs.CreateOptions{}); err != nil {
			return err
		}
		if p.encoder, err = f.encoder((*partWriter)(p), types, buffer); err != nil {
			p.file.Close()
		}
		return err
	}
	if f.lazy {
		return p, nil
	}
	return p, p.create()
}

type partWriter Part

func (w *partWriter) Write(data []byte) (int, error) {
	w.Bytes += int64(len(data))
	return w.file.Write(data)
}

// Put is a record.Sink.
func (p *Part) Put(key, value []byte) error {
	p.Records++
	if p.create != nil {
		if err := p.create(); err != nil {
			return err
		}
	}
	if p.encoder == nil {
		return nil
	}
	return p.encoder.put(key, value)
}

// Exists reports whether a file was made.
func (p *Part) Exists() bool { return p.encoder != nil }

// Close stores the file.
func (p *Part) Close() error {
	if p.encoder == nil {
		return nil
	}
	return cmp.Or(p.encoder.finish(), p.file.Close())
}
